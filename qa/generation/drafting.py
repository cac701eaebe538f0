"""Guesses the next tokens by copying from the evidence, so that one pass of the model can confirm several."""

from collections.abc import Sequence

_DRAFTED = (3, 7, 7, 7, 11, 11, 11, 15)
"""Tokens, by the length of the match. A wrong one costs about a seventh of what a right one saves."""


def draft(written: Sequence[int], sources: Sequence[Sequence[int]]) -> list[int]:
    """What follows the longest match of the end of `written` in the sources, or earlier in itself.

    Longer matches earn longer drafts. Before anything is written, the guess is the start of the first source.
    """
    if not written:
        return list(sources[0][:4]) if sources else []
    best: list[int] = []
    longest = 0
    for source in (*sources, written):
        # A model repeats its own phrases too, but one token in common is then too weak a sign to pay for a draft.
        longest = max(longest, int(source is written))
        for end in range(1, len(source)):
            limit = min(end, len(written), len(_DRAFTED))
            length = 0
            while length < limit and source[end - 1 - length] == written[-1 - length]:
                length += 1
            if length > longest:
                longest, best = length, list(source[end : end + _DRAFTED[length - 1]])
    return best
