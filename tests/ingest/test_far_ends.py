"""A fact is found wherever in a file it stands, and however the file was saved."""

import json

import pytest

import data
from ingest import add_documents
from qa import Answerer, Index
from tests.scripted import saying

FLEET = (data.HANDBOOK / "fleet.csv").read_text(encoding="utf-8")
ROWS = "Part,Bin\n" + "".join(f"Bolt M{n},A{n}\n" for n in range(499)) + "Brass whistle,Z77\n"
RECORD = json.dumps({f"setting_{n}": n for n in range(300)} | {"harbour_master": "Ilka Moravec"})
CAPTAIN = ("Who is the captain of the Puffin?", "Owen Hale")


@pytest.mark.parametrize(
    ("name", "content", "question", "wanted"),
    [
        ("parts.csv", ROWS.encode(), "Which bin holds the brass whistle?", "Z77"),
        ("one-line.json", RECORD.encode(), "Who is the harbour master?", "Ilka Moravec"),
        ("full.txt", ("今天的天气很好。" * 29 + "渡轮的船长是王明。").encode(), "渡轮的船长是谁？", "王明"),
        ("odd.json", rb'{"note": "\ud800 The harbour master is Ilka Moravec."}', "Who is the harbour master?", "Ilka"),
        ("excel.csv", FLEET.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"), *CAPTAIN),
        ("titled.csv", ("Our fleet,,,,,\n,,,,,\n" + FLEET.replace("\n", "\n\n")).encode(), *CAPTAIN),
        ("unicode.tsv", FLEET.replace(",", "\t").encode("utf-16"), *CAPTAIN),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_the_fact_is_found(tmp_path, name, content, question, wanted):
    (tmp_path / name).write_bytes(content)
    add_documents(index := Index(tmp_path / "index"), tmp_path / name)
    assert wanted in Answerer(index, saying(""), caution=0, evidence="span").ask(question).text
