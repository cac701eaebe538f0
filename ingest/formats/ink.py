"""Measures the ink in the picture of one level line of text."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Picture = NDArray[np.uint8]
_Mask = NDArray[np.bool_]
_LOWEST = 16
"""In pixels. In a lower line, a strike cannot be told from the letters."""


def length(picture: Picture) -> float:
    """How far its letters reach, in heights of the line. Spaces, dots and rules do not count."""
    top, bottom = _extents(_ink(_contrast(picture)))
    return float(np.count_nonzero(bottom - top > len(picture) / 5) / len(picture))


def current_parts(picture: Picture) -> list[Picture]:
    """The picture, or its parts on either side of the straight lines that run through the middle of its letters."""
    contrast, height = _contrast(picture), len(picture)
    ink = _ink(contrast)
    struck = np.zeros(ink.shape[1], bool)
    for row in range(round(0.35 * height), round(0.68 * height)) if height >= _LOWEST else ():
        for start, end in _runs(ink[row] | ink[row + 1], 0.9 * height):
            if _is_strike(ink[:, start:end], row + 0.5) and _is_ridge(contrast[:, start:end], row):
                struck[max(start - 1, 0) : end + 1] = True
    if not struck.any():
        return [picture]
    parts = ((start, end) for start, end in _runs(~struck, 1) if ink[:, start:end].sum() > height / 3)
    return [np.ascontiguousarray(picture[:, start:end]) for start, end in parts]


def _is_strike(ink: _Mask, row: float) -> bool:
    """It has letters above and below it, and bridges the gaps between them. Serifs that touch do only the latter."""
    top, bottom = _extents(ink)
    is_letter = bottom - top > len(ink) / 4
    is_bridge = (bottom - top < len(ink) / 7) & (abs((top + bottom) / 2 - row) < len(ink) / 12)
    if is_letter.mean() < 0.3 or len(list(_runs(is_bridge, 1))) < max(2, 0.8 * ink.shape[1] / len(ink)):
        return False
    upper, lower = np.percentile(top[is_letter], 40), np.percentile(bottom[is_letter], 60)
    return bool(0.25 < (row - upper) / (lower - upper) < 0.75)


def _is_ridge(contrast: NDArray[np.float64], row: int) -> bool:
    """Whether clean paper lies just above and below much of it. Blurred letters run together without that."""
    reach = max(len(contrast) // 10, 2)
    beside = np.maximum(contrast[row - reach], contrast[row + 1 + reach])
    return bool((contrast[row : row + 2].max(axis=0) > 4 * beside).mean() > 0.25)


def _contrast(picture: Picture) -> NDArray[np.float64]:
    """How far each pixel is from the paper, which is what the edges mostly are, light or dark."""
    grey = picture.mean(axis=2)
    paper = np.median(np.concatenate((grey[0], grey[-1], grey[:, 0], grey[:, -1])))
    contrast: NDArray[np.float64] = np.abs(grey - paper)
    return contrast


def _ink(contrast: NDArray[np.float64]) -> _Mask:
    return contrast > max(float(np.percentile(contrast, 99)) / 2, 25)


def _extents(ink: _Mask) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and last row with ink in each column, or 0 and 0."""
    return ink.argmax(axis=0), (len(ink) - 1 - ink[::-1].argmax(axis=0)) * ink.any(axis=0)


def _runs(mask: _Mask, shortest: float) -> Iterator[tuple[int, int]]:
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
    return ((start, end) for start, end in edges[edges[:, 1] - edges[:, 0] >= shortest].tolist())
