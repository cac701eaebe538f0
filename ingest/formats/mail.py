"""Mail: the headers that people read, the body, and the attachments that are in a known format."""

import email
import mimetypes
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from contextlib import suppress
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.policy import Compat32
from functools import partial
from pathlib import Path

from ingest.content import Content
from ingest.formats.characters import decode, one_line
from ingest.formats.enclosing import EnclosingWriter
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.reading import supports
from ingest.formats.writer import Writer
from qa.errors import ReadError

_HEADERS = ("From", "To", "Cc", "Date")
_ENCODED_WORD = r"=\?[^?\s]+\?[BbQq]\?[^?]*\?="
_ENCODED_WORDS = re.compile(rf"{_ENCODED_WORD}(?:\s*{_ENCODED_WORD})*")
_SEPARATOR = re.compile(rb"^From (?:.*\d\d:\d\d:\d\d.*\n|.*\n(?=[\w-]+:))", re.MULTILINE)
"""`mailbox` takes any line that opens with "From " for one, and not every program escapes those in a message."""
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?![>\n])", re.MULTILINE)


class _Policy(Compat32):
    """Leaves headers unparsed. The newer policies raise on odd addresses, and know charsets only by Python's names."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        return value if value.isascii() else decode(value.encode("utf-8", "surrogateescape"))


def read(path: Path) -> Content:
    if path.suffix.lower() != ".mbox":
        return _parse(path.read_bytes())
    writer = EnclosingWriter()
    before, *messages = _SEPARATOR.split(path.read_bytes().removeprefix(BOM_UTF8))
    if not messages:
        raise ReadError("it is not really a mailbox")
    for number, data in enumerate([before, *messages] if before.strip() else messages, 1):
        writer.enclose("message", str(number), partial(_parse, _ESCAPED_FROM.sub(b"", data)), headed=False)
    return writer.content()


def write_headers(writer: Writer, subject: str, headers: Mapping[str, str]) -> None:
    writer.heading(subject)
    writer.paragraph("\n".join(f"{name}: {one_line(value)}" for name, value in headers.items() if value.strip()))


def write_plain(writer: Writer, text: str) -> None:
    for paragraph in re.split(r"\n\s*\n", text):
        writer.paragraph(paragraph)


def _parse(data: bytes) -> Content:
    return _message(email.message_from_bytes(data.removeprefix(BOM_UTF8).lstrip(), policy=_Policy()))


def _message(message: Message) -> Content:
    if not message.keys():
        raise ReadError("it is not really a mail message")
    writer = EnclosingWriter()
    headers = {name: _words(", ".join(message.get_all(name, []))) for name in _HEADERS}
    write_headers(writer, _words(message.get("Subject", "")), headers)
    _write_part(writer, message)
    return writer.content()


def _write_part(writer: EnclosingWriter, part: Message) -> None:
    kind, inner = part.get_content_type(), _inner(part)
    if kind in ("message/rfc822", "message/global") and inner:
        writer.enclose("attachment", _name(part) or "message.eml", partial(_message, inner[0]))
    elif kind == "multipart/alternative" and inner:
        body = max(inner, key=_richness)
        _write_part(writer, body)
        for other in (each for one in inner if one is not body for each in one.walk() if each.get_filename()):
            _write_part(writer, other)
    elif inner:
        for each in inner:
            _write_part(writer, each)
    elif name := _name(part):
        if part.get_content_disposition() == "attachment" or not kind.startswith("image/"):  # Not a signature's logo.
            writer.enclose_file("attachment", name, partial(_file, part))
    elif kind == "text/html":
        write_markup(writer, parse_html(_text(part)))
    elif kind == "text/plain" or kind.startswith("multipart/"):  # The latter has lost its boundaries.
        write_plain(writer, _text(part))


def _inner(part: Message) -> list[Message]:
    parts = part.get_payload() if part.is_multipart() else []
    return [each for each in parts if isinstance(each, Message)]


def _richness(part: Message) -> int:
    """HTML keeps the tables and the struck-out text that its plain twin loses."""
    ranks = {"text/html": 2, "text/plain": 1}
    return max(ranks.get(each.get_content_type(), 0) * bool(_payload(each).strip()) for each in part.walk())


def _name(part: Message) -> str:
    """Nothing for the message's own text. A file whose name does not tell its format is named for its type."""
    kind, name = part.get_content_type(), one_line(_words(part.get_filename("")))
    ending = mimetypes.guess_extension(kind)
    if not ending or kind in ("text/plain", "text/html") or part.is_multipart() or supports(Path(name)):
        return name
    return f"{name or 'unnamed'}{ending}" if not name or supports(Path(name + ending)) else name


def _payload(part: Message) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _file(part: Message) -> bytes:
    """A text file's charset is known only here. Many programs label every such file as ASCII."""
    data, label = _payload(part), part.get_content_charset("us-ascii")
    is_labelled = part.get_content_maintype() == "text" and label != "us-ascii" and not data.isascii()
    return decode(data, label).encode("utf-8-sig") if is_labelled and not data.startswith((b"PK", b"%PDF")) else data


def _text(part: Message) -> str:
    data, label = _payload(part), part.get_content_charset("")
    if label == "us-ascii":  # What many programs call whatever they send.
        with suppress(UnicodeError):
            data.decode()
            label = "utf-8"
    text = decode(data if label else data.replace(b"\0", b""), label)
    if str(part.get_param("format")).lower() != "flowed":
        return text
    return _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)


def _words(header: str) -> str:
    def decoded(match: re.Match[str]) -> str:
        try:
            return "".join(decode(data, (label or "").partition("*")[0]) for data, label in decode_header(match[0]))
        except HeaderParseError, ReadError:
            return match[0]

    return _ENCODED_WORDS.sub(decoded, header)
