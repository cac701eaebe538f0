"""Free generation in tokens a second, from the first token on, against transformers in bfloat16 and llama.cpp."""

import time
from argparse import Namespace
from collections.abc import Iterable, Sequence

from benchmarks.llama import llama_server
from benchmarks.sets import Sets, show
from qa import LanguageModel

_PROMPTS = ("Write a story about a lighthouse keeper.", "Explain how vaccines work.")
_TOKENS = 64


def _rate(runs: Iterable[Sequence[float]]) -> float:
    tokens, seconds = map(sum, zip(*((len(times) - 1, times[-1] - times[0]) for times in runs), strict=True))
    return float(tokens / seconds)


def _rate_of(model: LanguageModel) -> float:
    return _rate([time.perf_counter() for _ in model.generating(each, max_tokens=_TOKENS)] for each in _PROMPTS)


def run(sets: Sets, arguments: Namespace) -> None:
    ours, theirs = _rate_of(LanguageModel.load()), {}
    if arguments.gguf:
        with llama_server(arguments.gguf) as url:
            theirs["llama.cpp"] = _rate_of(LanguageModel.load(server=url))

    from benchmarks.stock import Generator

    generator = Generator("bfloat16")
    theirs["transformers"] = _rate(generator.reply(each, _TOKENS).times for each in _PROMPTS)
    for name, rate in theirs.items():
        show(f"generation, {name}", {"candor": ours, "theirs": rate, "times_faster": ours / rate})
