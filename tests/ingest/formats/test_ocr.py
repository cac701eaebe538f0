import shutil
import subprocess
from pathlib import Path

import matplotlib
import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from ingest.formats import ink
from qa.errors import ReadError

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
RUSSIAN = ["Договор аренды заключён на один год.", "Плата составляет 750 рублей в месяц."]
HEBREW = ["חוזה השכירות נחתם לשנה אחת", "התשלום יבוצע בתחילת כל חודש"]
ENGLISH = ["The lease runs for one year from March.", "Payment is due on the fifth of each month."]


def font(name="DejaVuSans", size=28):
    return ImageFont.truetype(FONTS / f"{name}.ttf", size)


def scan(lines):
    page = Image.new("L", (760, 740), "white")
    for index, line in enumerate(lines):
        ImageDraw.Draw(page).text((40, 300 + 44 * index), line, font=font(), anchor="ls")
    return page


@pytest.fixture
def without_tesseract(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("lines", [RUSSIAN, HEBREW], ids=["Russian", "Hebrew"])
def test_a_scan_in_an_unknown_script_is_refused(reading, tmp_path, without_tesseract, lines):
    scan(lines).save(tmp_path / "a.png")
    with pytest.raises(ReadError, match="where Tesseract and its language are installed"):
        reading("a.png")


def test_the_unknown_script_on_a_page_is_reported_and_the_rest_is_read(reading, pdf, tmp_path, without_tesseract):
    scan(ENGLISH + RUSSIAN).save(tmp_path / "scan.pdf", resolution=288)
    with (
        pypdfium2.PdfDocument(pdf([(72, 200, "Typeset.")])) as mixed,
        pypdfium2.PdfDocument(tmp_path / "scan.pdf") as page,
    ):
        mixed.import_pages(page)
        mixed.save(tmp_path / "mixed.pdf")
    result = reading("mixed.pdf")
    assert result.text.split() == " ".join(["Typeset.", *ENGLISH]).split()
    assert [problem.partition(":")[0] for problem in result.problems] == ["text on page 2 is not read"]


def has_russian():
    listing = ["tesseract", "--list-langs"]
    return shutil.which("tesseract") and "rus" in subprocess.run(listing, capture_output=True, text=True).stdout.split()


@pytest.mark.skipif(not has_russian(), reason="needs Tesseract with Russian")
def test_tesseract_reads_the_script_where_it_is_installed(reading, tmp_path):
    scan(ENGLISH + RUSSIAN).save(tmp_path / "a.png")
    result = reading("a.png")
    assert result.text.replace("ё", "е").split() == " ".join(ENGLISH + RUSSIAN).replace("ё", "е").split()
    assert not result.problems


def test_struck_out_text_on_a_scan_is_left_out(reading, tmp_path):
    page = scan(["The rent is 900 750 euros a month."])
    start, end = (40 + font().getlength(text) for text in ("The rent is ", "The rent is 900"))
    ImageDraw.Draw(page).line((start, 292, end, 292), width=2)
    page.save(tmp_path / "a.png")
    assert reading("a.png").text == "The rent is 750 euros a month."


@pytest.mark.parametrize("name", ["DejaVuSerif", "DejaVuSerif-Bold", "DejaVuSansMono", "STIXGeneral", "cmtt10"])
@pytest.mark.parametrize("blur", [0, 1, 2])
def test_letters_dashes_and_underlines_are_not_taken_for_strikes(name, blur):
    line = Image.new("RGB", (1100, 40), "white")
    draw = ImageDraw.Draw(line)
    draw.text((5, 28), "minimum seventeen HEFFE ---- 4-4-4 t+t=e 888 effete", "black", font(name), anchor="ls")
    draw.line((5, 31, 300, 31), "black", 2)
    picture = np.asarray(line.filter(ImageFilter.GaussianBlur(blur)))
    assert [part.shape for part in ink.current_parts(picture)] == [picture.shape]
