"""Makes folders of files, and looks into reports and indexes."""

import io
import os
import signal
import subprocess
import sys

from ingest import add_upload
from ingest.formats import read
from ingest.isolation import IsolatedReader

_KILLED = """
import io, os, pkgutil, signal, sys
from ingest import *
from qa import Index
from qa.models.encoders import Embedder
from tests.scripted import hashing_embedder

embedder = hashing_embedder()
Embedder.load = lambda name: embedder
path, code, place, calls = sys.argv[1:]
owner, _, name = place.rpartition(".")
owner, left = pkgutil.resolve_name(owner), iter(range(int(calls)))
original = getattr(owner, name)

def dying(*arguments, **options):
    if next(left, None) is None:
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments, **options)

setattr(owner, name, dying)
exec(code)
"""


def read_in_this_process(monkeypatch):
    """Saves starting a child process for each ingest."""
    monkeypatch.setattr(IsolatedReader, "read", lambda self, path: read(path))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def upload(index, name, text):
    return add_upload(index, name, io.BytesIO(text.encode()))


def names(report):
    """The outcomes that occurred, with bare file names."""
    listed = {kind: [getattr(each, "document", each) for each in found] for kind, found in vars(report).items()}
    return {kind: sorted(os.path.split(each)[1] for each in found) for kind, found in listed.items() if found}


def texts(index):
    return {each.document: index.store.text(each.document) for each in index.documents()}


def by_keyword(index, query):
    return [index.store.passage_holding(each, None).document for each in index.store.search_keywords(query, 9)]


def holding(folder, word):
    """The files in which the word can be found. Another process looks, as closing a file drops SQLite's locks on it."""
    look = "import pathlib, sys; print(*(f.name for f in pathlib.Path(sys.argv[1]).rglob('*') if f.is_file() and "
    look += "sys.argv[2].encode() in f.read_bytes()))"
    return subprocess.check_output([sys.executable, "-c", look, folder, word], text=True).split()


def killed(path, code, at, after_calls=0):
    """Runs `code`, which knows the index's `path`, in a process that is killed as it calls the function `at`."""
    process = subprocess.run([sys.executable, "-c", _KILLED, path, code, at, str(after_calls)], check=False)
    assert process.returncode == -signal.SIGKILL
