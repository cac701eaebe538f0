"""Times Candor beside its baselines: `python -m benchmarks.speed EVAL_FOLDER [PART...]`.

Run it while nothing else does. On a CPU without bfloat16 instructions the stock stack reads a prompt several times
more slowly than it need, and `--dtype float32` is the fairer match.
"""

from importlib import import_module
from pathlib import Path

from benchmarks.sets import Sets, add_preset, parser_for

PARTS = ("answers", "ingest", "cold", "generation", "batch", "million")


def main() -> None:
    add_preset(parser := parser_for(__doc__))
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--count", type=int, default=25, help="questions from the start of each core set")
    parser.add_argument("--asked", type=int, default=15, help="questions from each asked set")
    parser.add_argument("--batch", type=int, default=200, help="questions in the batch")
    parser.add_argument("--dtype", default="bfloat16", help="of the stock stack's generator")
    parser.add_argument("--pdfs", type=Path, help="a folder with PDFs")
    parser.add_argument("--gguf", type=Path, help="the generator at Q8_0, for llama-server on PATH")
    arguments = parser.parse_args()
    for part in arguments.parts:
        import_module(f"benchmarks.speed.{part}").run(Sets(arguments.folder, arguments.work), arguments)


if __name__ == "__main__":
    main()
