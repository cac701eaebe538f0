"""Scores the readers on a folder of files against the `expected.jsonl` in it.

    python -m benchmarks.files FOLDER

Each line of that file has a `file` and what to `expect`: "refuse" for a locked file, else its `phrases`, each a
`text` and perhaps a `page`, and the page furniture that is `absent`. Only text within blocks counts as read.
"""

import argparse
import json
import time
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ingest.content import Content
from ingest.isolation import IsolatedReader
from qa.errors import ReadError

TARGETS = {"phrases read": 0.97, "furniture gone": 1.0, "locked files refused": 1.0}


def main() -> int:
    parser = argparse.ArgumentParser(description="Scores the readers on a folder with an expected.jsonl.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="*", metavar="GLOB", help="score just the files whose names match")
    arguments = parser.parse_args()
    cases = [json.loads(line) for line in (arguments.folder / "expected.jsonl").read_text("utf-8").splitlines()]
    cases = [case for case in cases if Path(case["file"]).match(arguments.only)]
    passed: Counter[str] = Counter()
    total: Counter[str] = Counter()
    started = time.perf_counter()
    with IsolatedReader() as reader:
        for case in cases:
            for measure, subject, good in checks(reader, arguments.folder, case):
                total[measure] += 1
                passed[measure] += good
                if not good:
                    print(f"{case['file']}: not among the {measure}: {subject}")
    for measure, count in total.items():
        print(f"{measure}: {passed[measure]} of {count} ({passed[measure] / count:.1%})")
    print(f"{len(cases)} files in {time.perf_counter() - started:.1f} s")
    return int(any(passed[measure] < target * total[measure] for measure, target in TARGETS.items()))


def checks(reader: IsolatedReader, folder: Path, case: dict[str, Any]) -> Iterator[tuple[str, str, bool]]:
    """Yields each check's measure, what it looked for, and whether it passed."""
    try:
        content, reason = reader.read(folder / case["file"]), ""
    except ReadError as error:
        content, reason = Content("", ()), str(error)
    if case["expect"] == "refuse":
        yield "locked files refused", reason or "it was read", "needs a password" in reason
    for phrase in case.get("phrases", ()):
        found = squeezed(phrase["text"]) in indexed(content, phrase.get("page"))
        yield "phrases read", reason or phrase["text"], found
    for text in case.get("absent", ()):
        yield "furniture gone", reason or text, not reason and squeezed(text) not in indexed(content, None)


def indexed(content: Content, page: int | None) -> str:
    """The text of the blocks on a page, or of all, followed by their rows' column names."""
    blocks = [block for block in content.blocks if page in (None, block.page)]
    names = dict.fromkeys(name for block in blocks for name, _ in block.cells)
    return squeezed("".join(content.text[block.start : block.end] for block in blocks) + "|".join(names))


def squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).split())


if __name__ == "__main__":
    raise SystemExit(main())
