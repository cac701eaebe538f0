"""Markdown, as CommonMark with tables. The blocks point into the source."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, takewhile
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from ingest.content import Block, Content
from ingest.formats.characters import cleaned, decode
from ingest.formats.edits import Edit, edited, removed, shifted
from ingest.formats.lines import Lines
from ingest.formats.table import Row, table_blocks
from ingest.formats.writer import Writer
from qa.text import trimmed

# Blocks are all that is needed, and inline parsing is most of the time.
_PARSER = MarkdownIt("commonmark").enable("table").disable("inline")
_FRONT_MATTER = re.compile(r"---\n(?=[\w-]+:)(?:.*\n){1,100}?(?:---|\.\.\.)$", re.MULTILINE)
_IN_PARAGRAPH = r"(?!\n[ \t>]*(?:\n|[-*+|#][ \t]|\d+[.)][ \t])|\0)"
_VERBATIM = rf"""\\. | ^[ \t>]*+(?P<fence>`{{3,}}+|~{{3,}}+).*?(?:(?P=fence)|\Z)
    | (?P<ticks>`++)(?:{_IN_PARAGRAPH}.)+?(?<!`)(?P=ticks)(?!`)"""
_FLAGS = re.VERBOSE | re.MULTILINE | re.DOTALL | re.IGNORECASE
_MARKUP = re.compile(
    rf"""{_VERBATIM}
    | (?P<struck>~~(?!\s)(?:{_IN_PARAGRAPH}(?!~~).)++(?<!\s)~~ | <!--(?:(?!<!--).)*?-->
      | ^\[(?://|comment)\]:[ ](?:\#|<>)[ ][^\n]*
      | (?<![^\s(|])~(?=[\w$€£¥])[^~\n|\0]++(?<=[\w.%€])~(?![^\s.,;)|]))
    | <(?P<tag>del|s|strike|sup|sub|(?:span|div|p|font|a|li|t[dr])
      (?=\s[^<>]*(?:hidden|none|strike|line-through|opacity|font-size)))
      (?:\s[^<>]*)?>(?P<inner>(?>(?!<(?P=tag)\b).|<(?P=tag)\b[^<]*+</(?P=tag)>)*?)</(?P=tag)>""",
    _FLAGS,
)
"""Escapes and code, which stay as they are, and then what may not."""
_TABLE_TAG = re.compile(rf"{_VERBATIM} | (?P<opens><table\b) | (?P<closes></table\s*>)", _FLAGS)
_LINE_END = re.compile(r"[ \t]*(?:\n|\Z)")
_ONLY_MARKS = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])(?: +\[[ xX]\])?)?[ \t*_]*")


def read(path: Path) -> Content:
    return parse(decode(path.read_bytes()))


def parse(text: str) -> Content:
    """Every line that is not blank lies in a block, bar a table's header. A heading's block leaves out its marks.

    The text is the source, but for what is struck out, hidden, raised or lowered, lists numbered "1." throughout,
    and tables in HTML.
    """
    lines = Lines(cleaned(text))
    source = lines.text
    if front := _FRONT_MATTER.match(source):  # CommonMark takes it for a heading.
        source = "\n" * front.group().count("\n") + source[front.end() :]
    tokens = _PARSER.parse(source)
    tops = [index for index, token in enumerate(tokens) if token.level == 0 and token.map]
    blocks: list[Block] = []
    done = 0
    for index, following in pairwise([*tops, len(tokens)]):
        first, last = tokens[index].map or (done, done)
        blocks += (Block(*lines.span(*run)) for run in lines.runs(done, first))
        blocks += (block for block in _blocks(tokens[index:following], lines, first, last) if block.start < block.end)
        done = last
    blocks += (Block(*lines.span(*run)) for run in lines.runs(done))
    return _with_html_tables(edited(Content(lines.text, tuple(blocks)), _edits, _renumbered(tokens, lines)))


def _with_html_tables(content: Content) -> Content:
    """A table that lays out code or headings stays as it is written, and so does one that is quoted."""
    if "</table" not in content.text.lower():
        return content
    from ingest.formats.markup import parse_html, write_markup

    writer, done = Writer(), 0
    for start, end in _table_spans(content.text):
        table = _between(content, start, end)
        is_markup = re.search(r"(?i)<t[dh]\b", table.text) and not re.search(r"\n> *<", table.text)
        if is_markup and all(block.kind == "paragraph" for block in table.blocks):
            writer.include(_between(content, done, start))
            write_markup(writer, parse_html(table.text))
            done = end
    writer.include(_between(content, done, len(content.text)))
    return writer.content() if done else content


def _table_spans(text: str) -> list[tuple[int, int]]:
    """Those of the outermost tables."""
    opened: list[int] = []
    spans: list[tuple[int, int]] = []
    for tag in _TABLE_TAG.finditer(text):
        if tag["opens"]:
            opened.append(tag.start())
        elif tag["closes"] and opened:
            start = opened.pop()
            while spans and spans[-1][0] > start:
                spans.pop()
            spans.append((start, tag.end()))
    return spans


def _between(content: Content, start: int, end: int) -> Content:
    start, end = trimmed(content.text, start, end)
    blocks = content.blocks[bisect_right(content.blocks, start, key=lambda block: block.end) :]
    return Content(
        content.text[start:end],
        tuple(
            replace(block, start=max(block.start - start, 0), end=min(block.end, end) - start)
            for block in takewhile(lambda block: max(block.start, start) < end, blocks)
        ),
    )


def _edits(text: str) -> Iterator[Edit]:
    for found in _MARKUP.finditer(text) if any(mark in text for mark in ("~", "<", "]: #")) else ():
        tag = (found["tag"] or "").lower()
        if tag in ("sup", "sub"):
            if not re.search(r"[<\[\0]", found["inner"]):
                yield shifted(text, *found.span(), found["inner"], "super" if tag == "sup" else "sub")
        elif found["struck"] or tag in ("del", "s", "strike") or (tag and _is_unseen(found)):
            start, rest = text.rfind("\n", 0, found.start()) + 1, _LINE_END.match(text, found.end())
            if tag == "td":  # It keeps its column.
                yield Edit(*found.span("inner"))
            elif rest and _ONLY_MARKS.fullmatch(text, start, found.start()):
                yield Edit(start, rest.end())
            else:
                yield removed(text, *found.span())


def _is_unseen(element: re.Match[str]) -> bool:
    from ingest.formats.markup import parse_html

    return bool(element["inner"].strip()) and not parse_html(element[0]).text_content().strip()


def _renumbered(tokens: list[Token], lines: Lines) -> Iterator[Edit]:
    """Authors give every item one number, and leave the counting to Markdown."""
    lists: dict[int, list[Token]] = {}
    for token in tokens:
        if token.type == "list_item_open" and token.info:
            lists.setdefault(token.level - 1, []).append(token)
        elif token.type == "ordered_list_close":
            items = lists.pop(token.level)
            for count, item in enumerate(items if len({item.info for item in items}) == 1 else ()):
                if count and item.map and (at := lines.text.find(item.info, lines.span(*item.map)[0])) >= 0:
                    yield Edit(at, at + len(item.info), str(int(item.info) + count))


def _blocks(tokens: list[Token], lines: Lines, first: int, last: int) -> Iterator[Block]:
    start, end = lines.span(first, last)
    match tokens[0].type:
        case "heading_open" if title := tokens[1].content.strip():
            found = lines.text.find(title, start, end)
            # An underline stays in the block, so that its line is not lost.
            if found >= 0 and last - first == 1:
                start, end = found, found + len(title)
            yield Block(start, end, "heading", int(tokens[0].tag[1]))
        case "fence" | "code_block":
            yield Block(start, end, "code")
        case "table_open":
            yield from _table(tokens, lines, first, last)
        case _:
            yield Block(start, end)


def _table(tokens: list[Token], lines: Lines, first: int, last: int) -> list[Block]:
    rows: list[Row] = []
    cells: list[str] = []
    for token in tokens:
        if token.type == "tr_open" and token.map:
            cells = []
            rows.append(Row(cells, *lines.span(*token.map), len(rows) + 1))
        elif token.type == "inline":
            cells.append(re.sub(r"^(\*\*|__|`)([^*`]+)\1$", r"\2", token.content).strip())
    blocks = table_blocks(rows, headed=any(rows[0].cells))
    blocks += (Block(row.start, row.end) for row in rows[1:] if not any(row.cells))
    return sorted(blocks, key=lambda block: block.start) or [Block(*lines.span(first, last))]
