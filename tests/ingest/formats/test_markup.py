from email.message import EmailMessage

import pytest

from qa.errors import ReadError


def test_html_keeps_headings_lists_and_code_and_drops_what_is_not_shown(reading):
    result = reading(
        "a.html",
        "<title>Guide</title><nav>Home</nav><script>x()</script><h2>Set\nup</h2>Loose <b>words</b><p hidden>No</p>"
        "<ol start=3><li>Open<ul><li>wide</ul><li>Wait 10<sup>3</sup> s</ol><pre>a\n  b</pre><footer>Legal</footer>",
    )
    assert result.texts() == ["Guide", "Set up", "Loose words", "3. Open\n  - wide\n4. Wait 10^3 s", "a\n  b"]
    assert result.texts("heading") == ["Guide", "Set up"]


def test_a_site_loses_its_unmarked_menus_but_not_its_table(reading):
    menu = "".join(f"<li><a href=/{n}>Menu entry {n}</a>" for n in range(20))
    prose = "".join(
        f"<p>The ferry number {n} crosses the harbour every hour, unless a storm is near.</p>" for n in range(6)
    )
    table = "<table><tr><th>Ferry<th>Seats<tr><td>Ada<td>90</table>"
    result = reading("a.html", f"<div><ul>{menu}</ul></div><div><h1>Ferries</h1>{prose}{table}</div><div>Imprint</div>")
    assert "Menu entry" not in result.text
    assert "Imprint" not in result.text
    assert (len(result.texts("paragraph")), result.records) == (6, [{"Ferry": "Ada", "Seats": "90"}])


def test_spanning_cells_name_every_column_and_row_that_they_cover(reading):
    result = reading(
        "a.html",
        "<table><caption>Runners</caption><tr><th rowspan=2>Club<th colspan=2>2019<tr><th>Men<th>Women"
        "<tr><td rowspan=2>Ulm<td>4<td>5<tr><td>6<td>7</table>",
    )
    assert result.records[1] == {"Club": "Ulm", "2019 Men": "6", "2019 Women": "7"}
    assert result.rows[1].caption == "Runners"


def book(**more):
    items = "".join(f'<item id="{n}" href="{n}%20x.xhtml" media-type="application/xhtml+xml"/>' for n in "ab")
    page = '<?xml version="1.0" encoding="utf-8"?><html><head><title/></head><body><p>{}</p></body></html>'.format
    return {
        "META-INF/container.xml": '<container><rootfile full-path="book/p.opf"/></container>',
        "book/p.opf": f'<package>{items}<itemref idref="b"/><itemref idref="a"/></package>',
        "book/a x.xhtml": page("Second."),
        "book/b x.xhtml": page("First."),
        **more,
    }


def test_a_book_is_read_in_the_order_of_its_spine(reading, archive):
    assert reading(archive("a.epub", book())).texts() == ["First.", "Second."]


def test_a_books_own_style_sheet_strikes_text_out(reading, archive):
    styled = {
        "book/a x.xhtml": '<link rel="stylesheet" href="../a.css"/><p><span class="c1">900</span>750</p>',
        "a.css": ".c1 { text-decoration: line-through }",
    }
    assert reading(archive("a.epub", book(**styled))).texts() == ["First.", "750"]


def test_a_copy_protected_book_is_refused(reading, archive):
    lock = {"META-INF/encryption.xml": '<e><CipherReference URI="book/a%20x.xhtml"/></e>'}
    with pytest.raises(ReadError, match="needs a password"):
        reading(archive("a.epub", book(**lock)))


def message(subject="Café prices"):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = subject, "Ann <ann@example.com>"
    mail.set_content("See the list.")
    return mail


def test_mail_is_read_once_with_its_attachments_and_survives_a_bad_one(reading):
    mail = message()
    mail.add_alternative("<p>See the <b>list</b>.</p>", subtype="html")
    mail.add_attachment("Item,Price\nTea,3\n", subtype="csv", filename="../list.csv")
    mail.add_attachment(b"junk", "application", "pdf", filename="bad.pdf")
    result = reading("a.eml", mail.as_bytes())
    assert result.texts(place=None) == ["Café prices", "From: Ann <ann@example.com>", "See the list."]
    assert result.texts(place="attachment ../list.csv, row 2") == ["Tea,3"]
    assert "bad.pdf is not read: it is damaged" in result.text


def test_mail_within_mail_stops_at_the_limit(reading):
    mail = message("Innermost")
    for _ in range(7):
        mail, inner = message(), mail
        mail.add_attachment(inner)
    result = reading("a.eml", mail.as_bytes())
    assert "Innermost" not in result.text
    assert "nested too deeply" in result.text


def test_a_mailbox_cites_each_message(reading):
    box = b"".join(b"From ann Mon Jan  1 00:00:00 2024\n" + message(name).as_bytes() + b"\n" for name in "AB")
    assert reading("a.mbox", box).texts("heading", place="message 2") == ["B"]
