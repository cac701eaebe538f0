"""PowerPoint presentations: each slide's title, text, tables, charts, comments and speaker's notes."""

from collections.abc import Iterator
from pathlib import Path

from ingest.content import Content
from ingest.formats.container import open_container
from ingest.formats.elements import Element, attribute, name, outermost
from ingest.formats.flow import Comment, Part, as_line
from ingest.formats.office.deck import Slide, deck_content
from ingest.formats.office.graphics import graphic_parts, text_parts
from ingest.formats.office.package import Member
from qa.errors import ReadError

_FURNITURE = ("sldNum", "ftr", "dt", "hdr")
_TITLES = ("title", "ctrTitle")


def read(path: Path) -> Content:
    with open_container(path) as archive:
        main = Member(archive).by_kind("officeDocument")
        if main is None or name(main.root) != "presentation":
            raise ReadError(f"it is not really a {path.suffix} file")
        authors = {
            author.get("id", ""): author.get("name", "")
            for kind in ("commentAuthors", "authors")
            if (member := main.by_kind(kind))
            for author in member.root
        }
        return deck_content(_slide(main, entry, authors) for entry in main.root.iterfind("{*}sldIdLst/{*}sldId"))


def _slide(main: Member, entry: Element, authors: dict[str, str]) -> Slide:
    member = main.by_id(next((value for key, value in entry.items() if key.endswith("}id")), ""))
    if member is None:
        raise ReadError("it is damaged: a slide is missing")
    slide = Slide(hidden=member.root.get("show") in ("0", "false"))
    layout = member.by_kind("slideLayout")
    for shape in _shapes(member.root):
        holder = _placeholder(shape)
        if name(shape) == "graphicFrame":
            for graphic in outermost(shape, "tbl", "chart", "relIds"):
                slide.body += graphic_parts(graphic, member)
        elif (kind := attribute(holder, "type")) == "ftr":
            slide.footer += text_parts(shape.find("{*}txBody"))
        elif kind not in _FURNITURE:
            parts = text_parts(shape.find("{*}txBody"), list(_list_styles(holder, layout)))
            (slide.title if kind in _TITLES and not slide.title else slide.body).extend(parts)
    if comments := member.by_kind("comments"):
        slide.body += _comments(comments.root, authors)
    if notes := member.by_kind("notesSlide"):
        for shape in _shapes(notes.root):
            if attribute(_placeholder(shape), "type") not in _FURNITURE:
                slide.notes += text_parts(shape.find("{*}txBody"))
    return slide


def _shapes(group: Element) -> Iterator[Element]:
    """The shapes that are not hidden, out of their groups."""
    for shape in outermost(group, "sp", "graphicFrame", "grpSp"):
        if attribute(shape.find("*/{*}cNvPr"), "hidden") not in ("1", "true"):
            yield from _shapes(shape) if name(shape) == "grpSp" else [shape]


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _list_styles(holder: Element | None, layout: Member | None) -> Iterator[Element | None]:
    """A placeholder takes its bullets, numbers and strikes from its layout, and then from the master."""
    if holder is None or layout is None:
        return
    yield _list_style(layout, "idx", holder.get("idx", "0"))
    if master := layout.by_kind("slideMaster"):
        kind = "title" if holder.get("type") in _TITLES else "body"
        yield _list_style(master, "type", kind)
        yield master.root.find(f"{{*}}txStyles/{{*}}{kind}Style")


def _list_style(member: Member, key: str, value: str) -> Element | None:
    for holder in member.root.iter("{*}ph"):
        if holder.get(key, "0") == value:
            return next((shape.find("{*}txBody/{*}lstStyle") for shape in holder.iterancestors("{*}sp")), None)
    return None


def _comments(root: Element, authors: dict[str, str]) -> Iterator[Part]:
    for remark in root.iterfind("{*}cm"):
        for each in (remark, *remark.iter("{*}reply")):
            text = each.findtext("{*}text") or as_line(text_parts(each.find("{*}txBody")))
            yield Comment(text, authors.get(each.get("authorId", ""), ""))
