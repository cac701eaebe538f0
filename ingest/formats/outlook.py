"""Outlook's .msg files: OLE storages with a stream for each property, as [MS-OXMSG] describes them."""

import datetime
import struct
from collections.abc import Iterator
from email.utils import format_datetime
from functools import partial
from pathlib import Path
from typing import Any

import compressed_rtf
import olefile

from ingest.content import Content
from ingest.formats import rtf
from ingest.formats.characters import cleaned, decode
from ingest.formats.enclosing import EnclosingWriter
from ingest.formats.mail import write_headers, write_plain
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.office.rtf_groups import Group, Word, parse_groups
from qa.errors import ReadError

_SUBJECT, _SENT, _SENDER, _DISPLAY_TO, _DISPLAY_CC = 0x0037, 0x0039, 0x0C1A, 0x0E04, 0x0E03
_SENDER_ADDRESSES, _ADDRESSES = (0x5D01, 0x0C1F), (0x39FE, 0x3003)
_BODY, _RTF, _HTML = 0x1000, 0x1009, 0x1013
_NAME, _RECIPIENT_TYPE = 0x3001, 0x0C15
_DATA, _SHORT_FILE_NAME, _FILE_NAME, _ATTACHMENT_FLAGS, _HIDDEN = 0x3701, 0x3704, 0x3707, 0x3714, 0x7FFE
_CODE_PAGE, _HTML_CODE_PAGE = 0x3FFD, 0x3FDE
_IN_BODY = 4
_PROPERTIES = "__properties_version1.0"
_CHARSETS = {65001: "utf-8", 20127: "us-ascii", 20866: "koi8-r", 21866: "koi8-u", 51932: "euc-jp", 51949: "euc-kr"}
_CHARSETS |= {28590 + part: f"iso-8859-{part}" for part in range(1, 16)}
_RTF_TABLES = ("fonttbl", "colortbl", "stylesheet", "pntext")
_RTF_TEXT = {"par": "\n", "line": "\n", "tab": "\t", "lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"}
_RTF_TEXT |= {"endash": "–", "emdash": "—", "bullet": "•"}


class _Storage:
    """A message, a recipient or an attachment. `header` is how many bytes precede its list of properties."""

    def __init__(self, file: olefile.OleFileIO[str], entry: Any, path: str, header: int, charset: str = "") -> None:
        self._file, self._entry, self._path = file, entry, path
        listed = self._stream(_PROPERTIES)[header:]
        self._numbers = {tag: value for _, tag, value in struct.iter_unpack("<HH4xQ", listed[: len(listed) // 16 * 16])}
        self.charset = _charset(self.number(_CODE_PAGE)) or charset
        self.is_message = _PROPERTIES in entry.kids_dict

    def number(self, tag: int, bits: int = 32) -> int:
        return int(self._numbers.get(tag, 0) & (1 << bits) - 1)

    def data(self, tag: int, kind: str = "0102") -> bytes:
        return self._stream(f"__substg1.0_{tag:04X}{kind}")

    def text(self, tag: int) -> str:
        wide = self.data(tag, "001F").decode("utf-16-le", "replace")
        return cleaned(wide) or decode(self.data(tag, "001E").rstrip(b"\0"), self.charset)

    def inner(self, prefix: str, header: int = 8) -> Iterator[_Storage]:
        for entry in self._entry.kids:
            if entry.entry_type == olefile.STGTY_STORAGE and entry.name.startswith(prefix):
                yield _Storage(self._file, entry, f"{self._path}{entry.name}/", header, self.charset)

    def _stream(self, name: str) -> bytes:
        return bytes(self._file.openstream(self._path + name).read()) if name.lower() in self._entry.kids_dict else b""


def read(path: Path) -> Content:
    with path.open("rb") as source:
        if source.read(len(olefile.MAGIC)) == olefile.MAGIC:
            with olefile.OleFileIO(source, raise_defects=olefile.DEFECT_INCORRECT) as file:  # Or a cut one loses text.
                if file.root and file.exists(_PROPERTIES):
                    return _message(_Storage(file, file.root, "", 32))
    raise ReadError("it is not really an Outlook message")


def _message(message: _Storage) -> Content:
    writer = EnclosingWriter()
    recipients = [(one.number(_RECIPIENT_TYPE, 4), _person(one, _NAME, _ADDRESSES)) for one in message.inner("__recip")]
    headers = {"From": _person(message, _SENDER, _SENDER_ADDRESSES)}
    for name, kind, shown in (("To", 1, _DISPLAY_TO), ("Cc", 2, _DISPLAY_CC)):
        headers[name] = ", ".join(person for own, person in recipients if own == kind) or message.text(shown)
    if 0 < (ticks := message.number(_SENT, 64)) < 2**61:
        epoch = datetime.datetime(1601, 1, 1, tzinfo=datetime.UTC)
        headers["Date"] = format_datetime(epoch + datetime.timedelta(microseconds=ticks // 10))
    write_headers(writer, message.text(_SUBJECT), headers)
    _write_body(writer, message)
    for attachment in message.inner("__attach"):
        name = attachment.text(_FILE_NAME) or attachment.text(_SHORT_FILE_NAME) or attachment.text(_NAME) or "unnamed"
        enclosed = next(attachment.inner(f"__substg1.0_{_DATA:04X}", 24), None)
        if enclosed and enclosed.is_message:
            writer.enclose("attachment", name, partial(_message, enclosed))
        elif not (attachment.number(_HIDDEN, 8) or attachment.number(_ATTACHMENT_FLAGS) & _IN_BODY):  # Such as a logo.
            writer.enclose_file("attachment", name, partial(attachment.data, _DATA))
    return writer.content()


def _person(storage: _Storage, name_tag: int, address_tags: tuple[int, ...]) -> str:
    """Within Exchange an address is a directory path, which tells a reader nothing."""
    name, address = (
        storage.text(name_tag),
        next((text for tag in address_tags if "@" in (text := storage.text(tag))), ""),
    )
    return f"{name} <{address}>" if name and address and name != address else name or address


def _write_body(writer: EnclosingWriter, message: _Storage) -> None:
    """From the richest form, since the plain one shows struck-out text as current."""
    markup = message.text(_HTML) or decode(message.data(_HTML), _charset(message.number(_HTML_CODE_PAGE)))
    rich = compressed_rtf.decompress(packed) if not markup and (packed := message.data(_RTF)) else b""
    if markup or b"\\fromhtml" in rich[:200]:
        write_markup(writer, parse_html(markup or "".join(_wrapped_html(parse_groups(rich)))))
    elif (plain := message.text(_BODY)) and (not rich or b"\\fromtext" in rich[:200]):
        write_plain(writer, plain)
    elif rich:
        writer.include(rtf.parse(rich))


def _wrapped_html(group: Group, for_rtf: bool = False) -> Iterator[str]:
    """The HTML that Outlook keeps within RTF, as [MS-OXRTFEX] describes it."""
    for item in group.items:
        if isinstance(item, Group):
            if item.name == "htmltag" or not (item.optional or item.name in _RTF_TABLES):
                yield from _wrapped_html(item, for_rtf and item.name != "htmltag")
        elif isinstance(item, Word) and item.name == "htmlrtf":
            for_rtf = item.value != 0
        elif not for_rtf:
            yield item if isinstance(item, str) else _RTF_TEXT.get(item.name, "")


def _charset(code_page: int) -> str:
    return _CHARSETS.get(code_page, f"cp{code_page}") if code_page else ""
