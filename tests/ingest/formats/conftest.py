"""Makes small files, and checks every Content that is read from them against its contract."""

import zipfile

import pytest

from ingest.formats import read


class Reading:
    """A Content, in the terms that the tests speak."""

    def __init__(self, content):
        self.text, self.blocks, self.problems = content.text, content.blocks, content.problems
        self.text.encode()
        assert "\0" not in self.text
        assert "\r" not in self.text
        end = 0
        for block in self.blocks:
            assert end <= block.start < block.end <= len(self.text)
            end = block.end

    def texts(self, kind=None, **fields):
        blocks = (block for block in self.blocks if kind in (None, block.kind))
        chosen = (block for block in blocks if all(getattr(block, name) == value for name, value in fields.items()))
        return [self.text[block.start : block.end] for block in chosen]

    @property
    def rows(self):
        return [block for block in self.blocks if block.kind == "row"]

    @property
    def records(self):
        return [dict(row.cells) for row in self.rows]


@pytest.fixture(scope="session")
def checked():
    return Reading


@pytest.fixture
def reading(tmp_path):
    """Reads a file of the given name and contents, or one that is already saved under that name."""

    def run(name, data=None):
        path = tmp_path / name
        if data is not None:
            path.write_bytes(data.encode() if isinstance(data, str) else data)
        return Reading(read(path))

    return run


@pytest.fixture
def archive(tmp_path):
    def write(name, members):
        with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as file:
            for member, text in members.items():
                file.writestr(member, text)
        return name

    return write


@pytest.fixture
def pdf(tmp_path):
    """Writes a PDF whose pages are lists of (x, y from the top, text) or (x, y, text, size, font)."""

    def draw(x, y, text, size=10, font="Helvetica"):
        escaped = text.replace("(", r"\(").replace(")", r"\)")
        return f"BT /{font} {size} Tf {x} {792 - y} Td ({escaped}) Tj ET\n"

    def write(*pages, page_entries="", catalog_entries="", trailer_entries="", prefix="", extra=()):
        fonts = "".join(
            f"/{name}<</Type/Font/Subtype/Type1/BaseFont/{name}/Encoding/WinAnsiEncoding>>"
            for name in ("Helvetica", "Helvetica-Bold", "Courier")
        )
        first = 3 + len(extra)
        kids = " ".join(f"{first + 2 * index} 0 R" for index in range(len(pages)))
        objects = [
            f"<</Type/Catalog/Pages 2 0 R{catalog_entries}>>",
            f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>",
            *extra,
        ]
        for page in pages:
            stream = prefix + "".join(draw(*line) for line in page)
            objects += (
                f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<<{fonts}>>>>"
                f"/Contents {len(objects) + 2} 0 R{page_entries}>>",
                f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
            )
        body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, item in enumerate(objects, 1):
            table += f"{len(body):010} 00000 n \n"
            body += f"{number} 0 obj\n{item}\nendobj\n"
        trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer_entries}>>\nstartxref\n{len(body)}\n%%EOF"
        path = tmp_path / "made.pdf"
        path.write_bytes((body + table + trailer).encode("cp1252"))
        return path

    return write
