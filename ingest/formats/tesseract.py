"""Reads lines of text with the Tesseract program, in the scripts that the built-in OCR does not know."""

import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from PIL import Image, ImageOps, ImageStat

from ingest import limits

_SCRIPTS = {
    "\u0400-\u052f": "rus ukr bul srp bel mkd kaz kir mon tgk tat uzb_cyrl Cyrillic",
    "\u0600-\u06ff": "ara fas urd pus uig snd Arabic",
    "\u0590-\u05ff": "heb yid Hebrew",
    "\u0900-\u097f": "hin mar nep san Devanagari",
    "\uac00-\ud7af": "kor Hangul",
    "\u0e00-\u0e7f": "tha Thai",
    "\u0370-\u03ff": "ell Greek",
    "à-ưẠ-ỹ": "vie Vietnamese",
    "\u0530-\u058f": "hye Armenian",
    "\u10a0-\u10ff": "kat Georgian",
    "\u0980-\u09ff": "ben Bengali",
    "\u0b80-\u0bff": "tam Tamil",
}
"""A script's letters, and Tesseract's names for the languages that are written in them."""
_CONFIDENT = 0.7
"""Lines in another script, or upside down, score less."""
_OWN_LETTERS, _OWN_ACCENTS = 0.5, 0.15
"""With a smaller share of the letters, it is English that reads the lines, not the language on trial."""
_SURE = 0.88
_HEIGHT, _OTHER_HEIGHTS = 64, (48, 32)
"""In pixels. A line that Tesseract garbles at one height, figures and all, it often reads at another."""
_DIRECTION_MARKS = re.compile("[\u200e\u200f]")


def languages_of(lines: Sequence[Image.Image]) -> str:
    """The installed languages of the script that the lines are in, as `read` takes them, or "" if there are none."""
    installed = _run("--list-langs").split() if lines else []
    scores = {"": _CONFIDENT}
    for letters, names in _SCRIPTS.items():
        if own := [name for name in installed if name.rpartition("/")[2] in names.split()]:
            languages = "+".join(
                [*sorted(own, key=lambda name: names.index(name.rpartition("/")[2]))[:4], *({"eng"} & {*installed})]
            )
            results = _read_at(_HEIGHT, lines, languages)
            text = "".join(text for text, _ in results)
            share = _OWN_ACCENTS if "vie" in names else _OWN_LETTERS
            if len(re.findall(f"[{letters}]", text)) > max(2, share * sum(map(str.isalpha, text))):
                scores[languages] = fmean(score for _, score in results)
            if scores.get(languages, 0) > 0.9:
                break
    return max(scores, key=scores.__getitem__)


def read(lines: Sequence[Image.Image], languages: str) -> list[tuple[str, float]]:
    """Each line's text, with a score from 0 to 1. Where Tesseract fails, there is no text."""
    results = _read_at(_HEIGHT, lines, languages)
    unsure = [index for index, (text, score) in enumerate(results) if score < _SURE and not text.isascii()]
    for height in _OTHER_HEIGHTS if unsure else ():
        # English is left out now, as it takes a hard word for one of its own.
        again = _read_at(height, [lines[index] for index in unsure], languages.removesuffix("+eng"))
        for index, result in zip(unsure, again, strict=True):
            results[index] = max(results[index], result, key=lambda each: each[1])
    return results


def _read_at(height: int, lines: Sequence[Image.Image], languages: str) -> list[tuple[str, float]]:
    pages = [ImageOps.expand(_scaled(line, height), height // 4, int(ImageStat.Stat(line).median[0])) for line in lines]
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "lines.tif"), Path(folder, "read")
        pages[0].save(source, save_all=True, append_images=pages[1:], dpi=(300, 300))
        # Without this, Korean and Thai get a space after each syllable. With it, Arabic and Hebrew lose some.
        spaces = bool(re.search("kor|tha|Hangul|Thai", languages))
        settings = (f"preserve_interword_spaces={spaces:d}", "tessedit_create_txt=1", "tessedit_create_tsv=1")
        _run(
            str(source),
            str(output),
            "-l",
            languages,
            "--psm",
            "7",
            *(part for each in settings for part in ("-c", each)),
        )
        files = (output.with_suffix(ending) for ending in (".txt", ".tsv"))
        text, table = (file.read_text("utf-8", "replace") if file.exists() else "" for file in files)
    limits.on_page.get()()
    scores: defaultdict[int, list[float]] = defaultdict(list)
    for row in (line.split("\t") for line in table.split("\n")):
        if row[0] == "5":  # A word.
            scores[int(row[1]) - 1] += [float(row[10]) / 100] * len(row[11].strip())
    texts = dict(enumerate(" ".join(page.split()) for page in _DIRECTION_MARKS.sub("", text).split("\f")))
    return [(texts.get(index, ""), fmean(scores[index] or [0])) for index in range(len(lines))]


def _scaled(line: Image.Image, height: int) -> Image.Image:
    return line.resize((max(line.width * height // line.height, 1), height), Image.Resampling.LANCZOS)


def _run(*arguments: str) -> str:
    """Tesseract's own threads slow it down many times over when other files are read beside it."""
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    command = ["tesseract", *arguments]
    try:
        done = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=environment,
            timeout=limits.SECONDS / 2,
            check=False,
        )
    except OSError, subprocess.TimeoutExpired:
        return ""
    return done.stdout.decode(errors="replace")
