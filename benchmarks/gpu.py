"""The generator on a GPU, against transformers: `python -m benchmarks.gpu [MODEL]`."""

import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks.sets import show
from qa import LanguageModel, Sampling
from qa.config import GENERATOR
from qa.generation.decoding import CachedDecoder
from qa.models import hub
from qa.models.prepare import torch_device
from qa.models.torch_decoder import WORKERS, TorchDecoder, Weights

_PROMPT = "Write a story about a lighthouse keeper, who"
_TOKENS = 128


def logit_errors(name: str, exact: Any, usual: Any) -> dict[str, float]:
    """Against float32, as a share of its logits' spread, over a long pass and then short ones."""
    ids = np.random.default_rng(0).integers(1000, 20_000, 600).tolist()
    decoder = CachedDecoder(TorchDecoder(Weights(hub.fetch(name), torch_device())))
    steps = [(500, 1), *((end, 1) for end in range(501, 521)), *((end, 5) for end in range(525, 601, 5))]
    found = {"candor": np.concatenate([decoder.logits(ids[:end], last) for end, last in steps])}
    with torch.inference_mode():
        given = torch.tensor([ids], device=torch_device())
        wanted, found["transformers"] = (each(given).logits[0, 499:].float().cpu().numpy() for each in (exact, usual))
    return {side: float((logits - wanted).std() / wanted.std()) for side, logits in found.items()}


def _rate(write: Callable[[], int]) -> float:
    def once() -> float:
        started = time.perf_counter()
        return write() / (time.perf_counter() - started)

    once()
    return median(once() for _ in range(3))


def main(name: str = GENERATOR) -> None:
    load: Any = partial(transformers.AutoModelForCausalLM.from_pretrained, hub.fetch(name))
    usual, tokenizer = load(dtype="auto").to(torch_device()), transformers.AutoTokenizer.from_pretrained(name)
    show("error in the logits", logit_errors(name, load(dtype=torch.float32).to(torch_device()), usual))
    workers = [LanguageModel(each) for each in LanguageModel.load(name).backend.workers()]

    def ours(callers: int) -> int:
        def write(number: int) -> int:
            # Sampling keeps a model from repeating itself, which drafts would make cheap.
            sampling = Sampling(1, seed=number)
            return len(workers[number].generate(_PROMPT, sampling=sampling, max_tokens=_TOKENS, raw=True).tokens)

        with ThreadPoolExecutor(callers) as pool:
            return sum(pool.map(write, range(callers)))

    def theirs(callers: int) -> int:
        inputs = tokenizer([_PROMPT] * callers, return_tensors="pt").to(torch_device())
        usual.generate(**inputs, do_sample=True, top_k=40, top_p=0.95, max_new_tokens=_TOKENS, min_new_tokens=_TOKENS)
        return callers * _TOKENS

    for callers in (1, WORKERS):
        own, other = _rate(partial(ours, callers)), _rate(partial(theirs, callers))
        show(f"tokens a second, {callers} at once", {"candor": own, "generate": other, "times_faster": own / other})


if __name__ == "__main__":
    main(*sys.argv[1:2])
