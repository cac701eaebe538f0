"""Mail: the headers that people read, the body, and the attachments that are in a known format."""

import email
import email.policy
import mailbox
import tempfile
from contextlib import closing
from contextvars import ContextVar
from email.message import MIMEPart
from pathlib import Path

from ingest import limits
from ingest.content import Content
from ingest.formats import reading
from ingest.formats.characters import decode, one_line
from ingest.formats.markup import parse_html, write_markup
from ingest.formats.writer import Writer
from qa.errors import ReadError

_HEADERS = ("From", "To", "Cc", "Date")
_depth = ContextVar("depth", default=0)


def read(path: Path) -> Content:
    writer = Writer()
    if path.suffix.lower() == ".mbox":
        with closing(mailbox.mbox(path, create=False)) as box:
            if not len(box):
                raise ReadError("it is not really a mailbox")
            for number, key in enumerate(box.iterkeys(), 1):
                writer.place = f"message {number}"
                writer.include(_message(box.get_bytes(key)))
                limits.on_page.get()()
        return writer.content()
    return _message(path.read_bytes())


def _message(data: bytes) -> Content:
    message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), policy=email.policy.default)
    if not message.keys():
        raise ReadError("it is not really a mail message")
    writer = Writer()
    writer.heading(str(message.get("Subject", "")))
    writer.paragraph("\n".join(f"{name}: {message[name]}" for name in _HEADERS if message[name]))
    _write_part(writer, message)
    return writer.content()


def _write_part(writer: Writer, part: MIMEPart) -> None:
    kind = part.get_content_type()
    if kind == "message/rfc822":
        _write_attachment(writer, "message.eml", part.get_content().as_bytes())
    elif kind == "multipart/alternative" and (body := part.get_body(("html", "plain"))):
        _write_part(writer, body)
        for inner in part.walk():  # Some programs put attachments within the HTML alternative.
            if inner.get_filename() and inner is not body:
                _write_part(writer, inner)
    elif part.is_multipart():
        for inner in part.iter_parts():
            _write_part(writer, inner)
    elif name := part.get_filename():
        if part.is_attachment() or part.get_content_maintype() != "image":  # Not the logos in a signature.
            _write_attachment(writer, one_line(name), _payload(part))
    elif kind == "text/html":
        write_markup(writer, parse_html(_text(part)))
    elif kind == "text/plain":
        for paragraph in _text(part).replace("\r\n", "\n").split("\n\n"):
            writer.paragraph(paragraph)


def _payload(part: MIMEPart) -> bytes:
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _text(part: MIMEPart) -> str:
    return str(part.get_content()) if part.get_content_charset() else decode(_payload(part))


def _write_attachment(writer: Writer, name: str, data: bytes) -> None:
    """An attachment that cannot be read is named in the text with the reason, and the message is still read."""
    writer.place = f"attachment {name}"
    token = _depth.set(_depth.get() + 1)
    try:
        if _depth.get() > limits.ATTACHMENT_NESTING:
            raise ReadError("it is nested too deeply")
        # The sender chose the name, so only a known ending of it reaches the disk.
        ending = Path(name).suffix if reading.supports(Path(name)) else ""
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, f"attachment{ending}")
            copy.write_bytes(data)
            content = reading.read(copy)
        writer.heading(f"Attachment: {name}", 2)
        writer.include(content)
    except ReadError as error:
        writer.paragraph(f"Attachment {name} is not read: {error}")
    finally:
        _depth.reset(token)
        writer.place = None
