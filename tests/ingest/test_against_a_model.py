"""Any run of adds, edits, moves, removals and reopenings leaves the index equal to a plain dictionary."""

import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from ingest import add_documents
from qa import Index
from tests.folders import read_in_this_process

NAMES = st.sampled_from(["a.txt", "b.txt", "sub/a.txt", "sub/c.md"])
WORDS = ["otter", "owl", "newt", "crab"]


class Collection(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp()).resolve()
        self.docs = self.root / "docs"
        (self.docs / "sub").mkdir(parents=True)
        self.index, self.onlooker = Index(self.root / "index"), Index(self.root / "index")
        self.files, self.indexed = {}, {}

    def teardown(self):
        shutil.rmtree(self.root)

    @rule(name=NAMES, word=st.sampled_from(WORDS))
    def add_or_edit(self, name, word):
        self.files[str(self.docs / name)] = f"The {word} lives here."
        (self.docs / name).write_text(f"The {word} lives here.")

    @rule(old=NAMES, new=NAMES)
    def move(self, old, new):
        if (self.docs / old).exists():
            (self.docs / old).replace(self.docs / new)
            self.files[str(self.docs / new)] = self.files.pop(str(self.docs / old))

    @rule(name=NAMES)
    def delete(self, name):
        (self.docs / name).unlink(missing_ok=True)
        self.files.pop(str(self.docs / name), None)

    @rule(name=NAMES)
    def remove(self, name):
        if self.indexed.pop(str(self.docs / name), None):
            self.index.remove(str(self.docs / name))

    @rule()
    def ingest(self):
        add_documents(self.index, self.docs)
        self.indexed = dict(self.files) or self.indexed

    @rule()
    def reopen(self):
        self.index = Index(self.index.path)

    @invariant()
    def holds_and_finds_what_the_model_does(self):
        for index in (self.index, self.onlooker):
            assert {each.document: index.store.text(each.document) for each in index.documents()} == self.indexed
            passages = index.candidates("lives", 10)
            assert sorted(each.text for each in passages) == sorted(set(self.indexed.values()))
            assert all(self.indexed[each.document] == each.text for each in passages)
            assert len(index.nearest("lives", 10)) == len(passages)
            for word in WORDS:
                assert len(index.store.search_keywords(word, 10)) == any(word in text for text in self.indexed.values())


def test_the_index_follows_a_plain_model(embedder, monkeypatch):
    read_in_this_process(monkeypatch)
    run_state_machine_as_test(Collection, settings=settings(max_examples=30, stateful_step_count=25))
