"""One lease and one presentation, in OpenDocument and as LibreOffice saves them in the formats of Office 97."""

import gzip
from contextlib import suppress
from pathlib import Path
from random import Random

import pytest

from qa.errors import ReadError

SAMPLES = Path(__file__).with_name("samples")
LEASE = [
    "Part I Terms",
    "1. Rent is 750 €.",
    "1.1 It starts in April.",
    "[Comment by Ann: Too soon.]",
    "Müller may store 10^4 μg.",
    "Boxed.",
    "2. Keys:",
    "2.1 Two are issued.",
]


def binary(name):
    return gzip.decompress((SAMPLES / f"{name}.gz").read_bytes())


@pytest.fixture
def sample(reading, archive):
    def run(name):
        stem, ending = name.split(".")
        if not ending.startswith("od"):
            return reading(name, binary(name))
        source = (SAMPLES / f"{stem}.f{ending}").read_bytes()
        return reading(archive(name, {"content.xml": source, "styles.xml": source}))

    return run


@pytest.mark.parametrize(
    ("name", "note"), [("lease.odt", "(a) One is spare. [Brass.]"), ("lease.doc", "(a) One is spare.[1]")]
)
def test_a_lease_reads_as_it_is_shown(sample, name, note):
    result = sample(name)
    assert result.texts()[:11] == [*LEASE, note, "Part II Extras", "☒ Power ☐ Water, paid yearly."]
    assert result.texts("heading") == ["Part I Terms", "Part II Extras"]
    assert result.records[1] == {"Item": "Berth", "Price Net": "20", "Price Gross": "24"}
    assert "Brass." in result.text
    assert result.texts(place="footer") == ["Ref. 7"]


@pytest.mark.parametrize("name", ["budget.odp", "budget.ppt"])
def test_a_presentation_reads_as_it_is_shown(sample, name):
    result = sample(name)
    first = ["Budget", "1. Lay 10^4 tiles\n2. Pay 5 €", "Grouped.", "[Comment by Ann: Too many.]"]
    assert (result.texts(place="slide 1"), result.texts("heading")) == (first, ["Budget"])
    assert result.texts(place="slide 1, notes") == ["Thank Bo."]
    assert result.records == [{"Site": "Quay", "Cost Plan": "40", "Cost Actual": "44"}]
    assert result.rows[0].place == "slide 2, hidden"


def test_deleted_text_that_is_left_in_its_place_is_not_read(reading, archive):
    marks = '<text:change-start text:change-id="c1"/>May<text:change-end text:change-id="c1"/>'
    source = (SAMPLES / "lease.fodt").read_text("utf-8").replace('<text:change text:change-id="c1"/>', marks)
    assert reading(archive("a.odt", {"content.xml": source})).texts()[: len(LEASE)] == LEASE


@pytest.mark.parametrize(
    "data",
    [
        r"{\rtf1 Rent is {\strike 900}750.}",
        "<html><p>Rent is <s>900</s>750.",
        "MIME-Version: 1.0\nContent-Type: text/html\n\n<html><p>Rent is <s>900</s>750.",
    ],
)
def test_other_formats_that_word_opens_are_read_under_its_name(reading, data):
    assert reading("a.doc", data).text == "Rent is 750."


@pytest.mark.parametrize(
    ("name", "mark", "at", "changed", "reason"),
    [
        ("lease.doc", b"\xec\xa5", 11, b"\x13", "needs a password"),
        ("lease.doc", b"\xec\xa5", 2, b"\x65\0", "Word 95 or earlier"),
        ("budget.ppt", b"\x5f\xc0\x91\xe3", 0, b"\xdf\xc4\xd1\xf3", "needs a password"),
    ],
)
def test_a_locked_or_older_file_is_refused_with_the_reason(reading, name, mark, at, changed, reason):
    data = bytearray(binary(name))
    start = data.index(mark) + at
    data[start : start + len(changed)] = changed
    with pytest.raises(ReadError, match=reason):
        reading(name, bytes(data))


@pytest.mark.parametrize(("name", "other"), [("lease.doc", "a.ppt"), ("budget.ppt", "a.doc")])
def test_one_format_under_the_others_name_is_refused(reading, name, other):
    with pytest.raises(ReadError, match="not really a"):
        reading(other, binary(name))


@pytest.mark.parametrize("name", ["lease.doc", "budget.ppt"])
def test_a_file_that_is_cut_short_is_refused_or_read_whole(reading, name):
    data, outcomes = binary(name), set()
    for length in Random(0).sample(range(1, len(data)), 25):
        with suppress(ReadError):
            outcomes.add(reading(name, data[:length]).text)
    assert outcomes <= {reading(name, data).text}
