import pytest

from tests.folders import read_in_this_process


@pytest.fixture(autouse=True)
def quick_reading(monkeypatch):
    read_in_this_process(monkeypatch)
