import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from ingest import isolation
from ingest.formats import read
from ingest.isolation import IsolatedReader
from qa.errors import ReadError

# The real child, around a parser that misbehaves as the file's name tells it to.
FAULTY = """
import os, re, sys, time
sys.path[:] = sys.argv[1:]
from ingest import isolation, limits
real = isolation.read
def read(path):
    print("noise", flush=True)
    if path.stem == "crash":
        os._exit(9)
    if path.stem == "hang":
        path.with_suffix(".started").touch()
        re.match("(a+)+b", "a" * 99)
    if path.stem == "greedy":
        hoard = b"x" * 400_000_000
        time.sleep(60)
    if path.stem == "long":
        for _ in range(6):
            time.sleep(0.2)
            limits.on_page.get()()
    return real(path)
isolation.read = read
isolation.serve()
"""


@pytest.fixture
def good(tmp_path):
    path = tmp_path / "größe.csv"
    path.write_text("Menu\nItem,Price\nKäse\u2028,3\n", "utf-8")
    return path


@pytest.fixture
def faulty(monkeypatch):
    monkeypatch.setattr(isolation, "_SERVE", FAULTY)


def children():
    return set(psutil.Process().children(recursive=True))


def test_one_child_reads_as_this_process_does_and_ends_with_the_reader(good):
    before = children()
    with IsolatedReader() as reader:
        assert children() == before
        assert reader.read(good) == read(good)
        started = children()
        with pytest.raises(ReadError, match="cannot be opened"):
            reader.read(good.with_name("missing.txt"))
        assert children() == started
    assert children() == before


def test_threads_each_get_their_own_file(tmp_path):
    paths = [tmp_path / f"{number}.txt" for number in range(20)]
    for path in paths:
        path.write_text(path.stem)
    with IsolatedReader() as reader, ThreadPoolExecutor(4) as pool:
        assert [content.text for content in pool.map(reader.read, paths)] == [path.stem for path in paths]


@pytest.mark.usefixtures("faulty")
@pytest.mark.parametrize(("name", "reason"), [("crash", "crashed"), ("hang", "0.5 seconds"), ("greedy", "300 MB")])
def test_a_bad_file_fails_alone_with_its_reason(good, name, reason):
    with IsolatedReader(seconds=0.5 if name == "hang" else 30, memory_bytes=300_000_000) as reader:
        with pytest.raises(ReadError, match=reason):
            reader.read(good.with_stem(name))
        assert reader.read(good) == read(good)


@pytest.mark.usefixtures("faulty")
def test_the_time_limit_starts_again_with_each_page(good):
    with IsolatedReader(seconds=0.8) as reader:
        assert reader.read(good.rename(good.with_stem("long"))).blocks


def test_a_stuck_child_dies_with_its_killed_parent_which_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from pathlib import Path\nfrom ingest import isolation\n"
        f"isolation._SERVE = {FAULTY!r}\nisolation.IsolatedReader().read(Path('hang.txt'))\n"
    )
    with subprocess.Popen([sys.executable, script], cwd=tmp_path) as parent:
        try:
            assert soon((tmp_path / "hang.started").exists)
            family = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert family
    assert soon(lambda: not any(map(is_running, family)))


def soon(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
