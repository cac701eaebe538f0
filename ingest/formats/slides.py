"""PowerPoint presentations: each slide's title, text, tables, charts, comments and speaker's notes."""

from collections.abc import Iterator
from pathlib import Path

from ingest.content import Content
from ingest.formats.container import open_container
from ingest.formats.elements import Element, attribute, integer, name, outermost
from ingest.formats.flow import Comment, Part, as_line
from ingest.formats.office.deck import Slide, deck_content
from ingest.formats.office.graphics import graphic_parts, text_parts
from ingest.formats.office.package import Member
from ingest.formats.office.shapes import Box, Shape, arranged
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
    slide.body = arranged(_body(member.root, member, slide))
    if comments := member.by_kind("comments"):
        slide.body += _comments(comments.root, authors)
    if notes := member.by_kind("notesSlide"):
        body = arranged(_body(notes.root, notes, page := Slide()))
        slide.notes = page.title + body
    return slide


def _body(group: Element, member: Member, slide: Slide) -> Iterator[Shape]:
    """A group is one shape. The title and the footer go to the slide."""
    for shape in outermost(group, "sp", "graphicFrame", "grpSp"):
        if attribute(shape.find("*/{*}cNvPr"), "hidden") in ("1", "true"):
            continue
        holder = _placeholder(shape)
        kind, inherited = attribute(holder, "type"), list(_inherited(holder, member))
        box = next(filter(None, map(_box, (shape, *inherited))), ())
        if name(shape) == "grpSp":
            yield Shape(box, arranged(_body(shape, member, slide)))
        elif name(shape) == "graphicFrame":
            graphics = outermost(shape, "tbl", "chart", "relIds")
            yield Shape(box, [part for graphic in graphics for part in graphic_parts(graphic, member)])
        elif kind == "ftr":
            slide.footer += text_parts(shape.find("{*}txBody"))
        elif kind not in _FURNITURE:
            styles = [each.find("{*}txBody/{*}lstStyle") if name(each) == "sp" else each for each in inherited]
            parts = text_parts(shape.find("{*}txBody"), styles)
            if kind in _TITLES and not slide.title:
                slide.title = parts
            else:
                yield Shape(box, parts)


def _box(shape: Element) -> Box:
    for frame in (*shape.iterfind("{*}xfrm[{*}off]"), *shape.iterfind("*/{*}xfrm[{*}off]")):
        corner, size = frame.find("{*}off"), frame.find("{*}ext")
        left, top = integer(corner, "x"), integer(corner, "y")
        return left, top, left + integer(size, "cx"), top + integer(size, "cy")
    return ()


def _placeholder(shape: Element) -> Element | None:
    return shape.find("*/{*}nvPr/{*}ph")


def _inherited(holder: Element | None, slide: Member) -> Iterator[Element]:
    """A placeholder takes its position, bullets and strikes from its layout's, the master's and the master's style."""
    if holder is None or (layout := slide.by_kind("slideLayout")) is None:
        return
    yield from _template(layout, "idx", holder.get("idx", "0"))
    if master := layout.by_kind("slideMaster"):
        kind = "title" if holder.get("type") in _TITLES else "body"
        yield from _template(master, "type", kind)
        yield from master.root.iterfind(f"{{*}}txStyles/{{*}}{kind}Style")


def _template(member: Member, key: str, value: str) -> Iterator[Element]:
    for holder in member.root.iter("{*}ph"):
        if holder.get(key, "0") == value:
            return holder.iterancestors("{*}sp")
    return iter(())


def _comments(root: Element, authors: dict[str, str]) -> Iterator[Part]:
    for remark in root.iterfind("{*}cm"):
        for each in (remark, *remark.iter("{*}reply")):
            text = each.findtext("{*}text") or as_line(text_parts(each.find("{*}txBody")))
            yield Comment(text, authors.get(each.get("authorId", ""), ""))
