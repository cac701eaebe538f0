"""What each preset costs, beside the stock stack with FLAN-T5-base: `python -m benchmarks.presets EVAL_FOLDER`.

Their accuracy comes from `benchmarks.quality`. Each preset runs in a process of its own, for its memory.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from multiprocessing import get_context
from statistics import median

import psutil

from benchmarks.sets import CORE, FOREIGN, Sets, parser_for, show
from benchmarks.speed.answers import stock_times, timed
from qa import Answerer
from qa.config import PRESETS
from qa.models import hub


def costs(sets: Sets, name: str, count: int) -> dict[str, float]:
    preset, seconds = PRESETS[name], []
    for each in FOREIGN if name == "multilingual" else CORE:
        (answerer := Answerer(sets.index(each, preset=name), preset=name)).warm_up()
        seconds += [timed(answerer, row)[1] for row in sets.rows(each)[0][:count]]
    memory = psutil.Process().memory_info().rss
    models = {*astuple(preset.models), preset.embedder}
    download = sum(file.stat().st_size for model in models for file in hub.fetch(model).rglob("*") if file.is_file())
    return {"median_seconds": median(seconds), "memory_gb": memory / 1e9, "download_gb": download / 1e9}


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--count", type=int, default=25, help="questions from the start of each set")
    parser.add_argument("--dtype", default="bfloat16", help="of FLAN-T5")
    arguments = parser.parse_args()
    sets = Sets(arguments.folder, arguments.work)
    for name in PRESETS:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            show(name, pool.submit(costs, sets, name, arguments.count).result())

    times = [
        e for name in CORE for e in stock_times(sets, name, arguments.count, arguments.dtype, "google/flan-t5-base")
    ]
    show("stock with FLAN-T5-base", {"median_seconds": median(whole for _, whole in times)})


if __name__ == "__main__":
    main()
