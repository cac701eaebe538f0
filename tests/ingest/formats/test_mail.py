import contextlib
import struct
from email.message import EmailMessage

import compressed_rtf
import pytest

from qa.errors import ReadError


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("iso-8859-1", b"It\x92s \x80500", "It’s €500"),
        ("us-ascii", b"\x80500", "€500"),
        ("windows-874", "ราคา".encode("cp874"), "ราคา"),
        ("gb2312", "朱镕基".encode("gbk"), "朱镕基"),
        ("ks_c_5601-1987", "똠방".encode("cp949"), "똠방"),
        ("utf-7", b"+IKw-500", "€500"),
        ("no-such-charset", "Grüße €".encode(), "Grüße €"),
    ],
)
def test_a_charset_label_means_what_it_does_on_the_web(reading, label, data, text):
    subject = f"=?{label}?Q?{''.join(f'={byte:02X}' for byte in data)}?="
    head = f"Subject: Re: {subject}\nContent-Type: text/plain; charset={label}\n\n"
    assert reading("a.eml", head.encode() + data).texts() == [f"Re: {text}", text]


def test_odd_headers_are_read_as_they_are(reading):
    result = reading("a.eml", 'Subject: Grüße aus C:\\users\nFrom: "Ann <\nTo: a@[, :;@\nDate: soon\n\nTe\0xt.')
    assert result.texts() == ["Grüße aus C:\\users", 'From: "Ann <\nTo: a@[, :;@\nDate: soon', "Text."]


def test_flowed_lines_are_joined(reading):
    result = reading("a.eml", "Content-Type: text/plain; format=flowed; delsp=yes\n\nIt costs 12 \n00 yen.\n-- \nAnn")
    assert result.texts() == ["It costs 1200 yen.\n--\nAnn"]


def test_one_odd_message_fails_alone_and_is_reported(reading):
    messages = [b"Subject: A\n\n>From here on.", b"Subject: B\n\n" + bytes(range(9)) * 50, b"Subject: C\n\nLast."]
    result = reading("a.mbox", b"".join(b"From ann Mon Jan  1 00:00:00 2024\n" + one + b"\n\n" for one in messages))
    assert (result.texts(place="message 1"), result.texts(place="message 3")) == (
        ["A", "From here on."],
        ["C", "Last."],
    )
    assert [problem.partition(":")[0] for problem in result.problems] == ["message 2 is not read"]


def test_a_mailbox_is_split_only_where_a_message_begins(reading):
    opening = "From ann Mon Jan  1 00:00:00 2024\r\n"
    text = f"\ufeff{opening}Subject: A\r\n\r\nFrom May it is 750.\r\n\r\nFrom \r\nSubject: B\r\n\r\nLast."
    assert reading("a.mbox", text).texts() == ["A", "From May it is 750.", "B", "Last."]


def test_utf_8_that_is_labelled_as_ascii_is_read(reading):
    assert reading("a.eml", "Content-Type: text/plain; charset=us-ascii\n\n€500").texts() == ["€500"]


def test_an_attachment_whose_name_has_no_ending_is_read_by_its_type(reading, pdf):
    mail = EmailMessage()
    mail.add_attachment(pdf([(72, 200, "Pay 80.")]).read_bytes(), "application", "pdf", filename="Invoice no. 7")
    assert reading("a.eml", mail.as_bytes()).texts(place="attachment Invoice no. 7.pdf, page 1") == ["Pay 80."]


def test_an_attachment_keeps_its_charset_and_a_bad_one_is_reported(reading):
    mail = EmailMessage()
    mail.set_content("See these.")
    mail.add_attachment("Łódź", charset="iso-8859-2", filename="town.txt")
    mail.add_attachment(b"junk", "application", "pdf")
    result = reading("a.eml", mail.as_bytes())
    assert result.texts("paragraph", place="attachment town.txt") == ["Łódź"]
    assert result.problems[0].startswith("attachment unnamed.pdf is not read: it is damaged")


def compound_file(root):
    """An OLE file of nested dicts of bytes, each of which is small enough for the mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_table = [], bytearray(), []

    def chain(table, count):
        table += [*range(len(table) + 1, len(table) + count), end][:count]
        return len(table) - count if count else end

    def add(name, value):
        entry = {"name": name.encode("utf-16-le"), "kind": 1, "next": free, "child": free, "start": end, "size": 0}
        entries.append(entry)
        if isinstance(value, bytes):
            entry |= {"kind": 2, "start": chain(small_table, -(-len(value) // 64)), "size": len(value)}
            small.extend(value + bytes(-len(value) % 64))
            return entry
        for item in value.items():
            index, child = len(entries), add(*item)
            child["next"], entry["child"] = entry["child"], index
        return entry

    def sectors(data):
        return data + b"\0" * (-len(data) % 512)

    top, table = add("Root Entry", root), [0xFFFFFFFD]
    small_map = sectors(struct.pack(f"<{len(small_table)}I", *small_table))
    top |= {"kind": 5, "start": chain(table, len(sectors(small)) // 512), "size": len(small)}
    fields = (
        (e["name"], len(e["name"]) + 2, e["kind"], 1, free, e["next"], e["child"], e["start"], e["size"])
        for e in entries
    )
    directory = sectors(b"".join(struct.pack("<64sHBB3I36xIQ", *each) for each in fields))
    map_at, directory_at = chain(table, len(small_map) // 512), chain(table, len(directory) // 512)
    layout = (0, 1, directory_at, 0, 4096, map_at, len(small_map) // 512, end, 0, 0)
    header = struct.pack("<8s16x5H6x10I", bytes.fromhex("d0cf11e0a1b11ae1"), 62, 3, 0xFFFE, 9, 6, *layout)
    allocation = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(512, b"\xff") + allocation.ljust(512, b"\xff") + sectors(bytes(small)) + small_map + directory


def storage(header, properties, **inner):
    """Numbers go into the list of properties. Bytes are binary, and a bytearray is text in the message's code page."""
    kinds = {str: "001F", bytes: "0102", bytearray: "001E", dict: "000D"}
    numbers = (struct.pack("<HH4xQ", 3, tag, value) for tag, value in properties.items() if isinstance(value, int))
    streams = {"__properties_version1.0": bytes(header) + b"".join(numbers)}
    for tag, value in properties.items():
        if not isinstance(value, int):
            data = value.encode("utf-16-le") if isinstance(value, str) else value
            streams[f"__substg1.0_{tag:04X}{kinds[type(value)]}"] = data if isinstance(data, dict) else bytes(data)
    for kind, items in inner.items():
        streams |= {f"__{kind}_version1.0_#{index:08X}": storage(8, item) for index, item in enumerate(items)}
    return streams


def test_an_outlook_message_is_read_with_its_attachments(reading):
    forwarded = storage(24, {0x37: "Earlier", 0x1000: bytearray(b"It was \x80900.\0")})
    message = storage(
        32,
        {0x37: "Rent", 0xC1A: "Ann", 0x5D01: "ann@example.com", 0x39: 133540272 * 10**9, 0x3FFD: 28591, 0x1000: "Hi."},
        recip=[{0x3001: "Bo", 0x3003: "/O=FIRM/CN=BO", 0xC15: 1}, {0x3001: "Cy", 0x39FE: "cy@example.com", 0xC15: 2}],
        attach=[
            {0x3707: "list.csv", 0x3701: b"Item,Price\nTea,3\n"},
            {0x3707: "bad.pdf", 0x3701: b"junk"},
            {0x3707: "logo.png", 0x3701: b"junk", 0x7FFE: 1},
            {0x3001: "Earlier", 0x3701: forwarded},
        ],
    )
    result = reading("a.msg", compound_file(message))
    headers = "From: Ann <ann@example.com>\nTo: Bo\nCc: Cy <cy@example.com>\nDate: Mon, 04 Mar 2024 12:00:00 +0000"
    assert result.texts(place=None) == ["Rent", headers, "Hi."]
    assert result.texts(place="attachment list.csv, row 2") == ["Tea,3"]
    assert result.texts("paragraph", place="attachment Earlier") == ["It was €900."]
    assert [problem.partition(":")[0] for problem in result.problems] == ["attachment bad.pdf is not read"]


WRAPPED = (
    rb"{\rtf1\ansi\ansicpg1252\fromhtml1{\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf {\b not HTML\htmlrtf0 "
    rb"Pay \'80750 \u8594? now\htmlrtf }\htmlrtf0 {\*\htmltag72 </p>}}"
)


@pytest.mark.parametrize(
    "body",
    [
        {0x1013: "<p>Pay €750 → now</p>".encode(), 0x3FDE: 65001},
        {0x1009: compressed_rtf.compress(WRAPPED)},
        {0x1009: compressed_rtf.compress(rb"{\rtf1\ansi\ansicpg1252 Pay \'80750 \u8594? now\par}")},
    ],
    ids=["HTML", "HTML in RTF", "RTF"],
)
def test_an_outlook_body_is_read_from_its_richest_form(reading, body):
    assert reading("a.msg", compound_file(storage(32, body | {0x1000: "Pay 900750"}))).texts() == ["Pay €750 → now"]


def test_another_ole_file_is_not_taken_for_a_message(reading):
    with pytest.raises(ReadError, match="not really an Outlook message"):
        reading("a.msg", compound_file({"Workbook": b"cells"}))


def test_a_message_that_is_cut_short_is_refused_or_read_whole(reading):
    data = compound_file(
        storage(32, {0x37: "Rent", 0x1000: "Pay now. " * 100}, attach=[{0x3707: "a.txt", 0x3701: b"A."}])
    )
    whole = reading("a.msg", data).text
    for length in range(300, len(data), 300):
        with contextlib.suppress(ReadError):
            assert reading("a.msg", data[:length]).text == whole
