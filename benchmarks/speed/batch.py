"""`ask --batch` as a whole process, against the same questions put one at a time to one answerer in a script."""

import json
import sys
from argparse import Namespace

from benchmarks.processes import CANDOR, seconds_of
from benchmarks.sets import Sets, show

_ONE_AT_A_TIME = """import json, sys, qa
answerer = qa.Answerer(qa.Index(sys.argv[1]), preset=sys.argv[3])
for line in open(sys.argv[2], encoding="utf-8"):
    print(answerer.ask(json.loads(line)["question"]))"""


def run(sets: Sets, arguments: Namespace) -> None:
    rows, file = [row for part in sets.rows("wiki") for row in part][: arguments.batch], sets.work / "batch.jsonl"
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    index = sets.index("wiki").path
    batch = seconds_of(*CANDOR, "ask", "--batch", file, "--json", "--index", index, "--preset", arguments.preset)
    single = seconds_of(sys.executable, "-c", _ONE_AT_A_TIME, index, file, arguments.preset)
    show("batch", {"questions": len(rows), "batch": batch, "one_at_a_time": single, "times_faster": single / batch})
