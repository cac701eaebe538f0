import pytest

from qa.errors import ReadError

SPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
}
DECLARED = " ".join(f'xmlns:{prefix}="{space}"' for prefix, space in SPACES.items())
STRUCK = "<w:strike/>"


@pytest.fixture
def word(reading, archive):
    """Reads a DOCX file of these blocks and other parts, each of which the document relates to under its name."""

    def run(*blocks, files=(), **parts):
        members = {f"word/{name}.xml": f"<w:{name} {DECLARED}>{xml}</w:{name}>" for name, xml in parts.items()}
        members |= {f"word/{name}": data for name, data in dict(files).items()}
        relations = "".join(f'<Relationship Id="{name[5:]}" Target="/{name}"/>' for name in members)
        members["word/_rels/document.xml.rels"] = f"<Relationships>{relations}</Relationships>"
        members["word/document.xml"] = f"<w:document {DECLARED}><w:body>{''.join(blocks)}</w:body></w:document>"
        return reading(archive("a.docx", members))

    return run


def tag(name, *inner, **attributes):
    given = "".join(f' w:{key}="{value}"' for key, value in attributes.items())
    return f"<w:{name}{given}>{''.join(inner)}</w:{name}>"


def run(text, *look):
    return tag("r", tag("rPr", *look), tag("t", text))


def paragraph(*runs, look=""):
    return tag("p", tag("pPr", look), *(each if each.startswith("<") else run(each) for each in runs))


def listed(key, depth=0):
    return tag("numPr", tag("ilvl", val=depth), tag("numId", val=key))


def level(depth, template, style="decimal", *more):
    return tag("lvl", tag("start", val=1), tag("numFmt", val=style), tag("lvlText", val=template), *more, ilvl=depth)


def numbering(*levels):
    return tag("abstractNum", *levels, abstractNumId=0) + tag("num", tag("abstractNumId", val=0), numId=1)


def field(code, *result, data=""):
    begin, separate, end = (
        tag("r", tag("fldChar", inner, fldCharType=kind))
        for kind, inner in (("begin", tag("ffData", data)), ("separate", ""), ("end", ""))
    )
    code = code if code.startswith("<") else tag("r", tag("instrText", code))
    return begin + code + (separate + "".join(map(run, result)) if result else "") + end


def cell(content, *settings):
    return tag("tc", tag("tcPr", *settings), content if content.startswith("<") else paragraph(content))


def table(*rows):
    return tag("tbl", *(tag("tr", *(c if c.startswith(("<w:tc>", "<w:trPr")) else cell(c) for c in r)) for r in rows))


@pytest.mark.parametrize(
    "old",
    [
        run("900", STRUCK),
        run("900", "<w:dstrike/>"),
        run("900", "<w:vanish/>"),
        run("900", tag("rStyle", val="Derived")),
        tag("del", tag("r", tag("delText", "900"))),
        tag("moveFrom", run("900")),
        tag("hyperlink", tag("ins", tag("del", run("900")))),
    ],
)
def test_text_that_is_struck_out_deleted_or_hidden_is_left_out(word, old):
    styles = tag("style", tag("rPr", STRUCK), styleId="Gone") + tag(
        "style", tag("basedOn", val="Gone"), styleId="Derived"
    )
    assert word(paragraph("Rent is ", old, tag("ins", run("750")), "."), styles=styles).text == "Rent is 750."


def test_a_run_can_undo_its_paragraph_styles_strike_and_a_former_strike_does_not_count(word):
    result = word(
        paragraph("No ", run("Dogs.", tag("strike", val=0)), look=tag("pStyle", val="Void")),
        paragraph(run("Cats.", tag("rPrChange", tag("rPr", STRUCK)))),
        styles=tag("style", tag("rPr", STRUCK), styleId="Void"),
    )
    assert result.texts() == ["Dogs.", "Cats."]


def test_clauses_count_on_across_other_paragraphs_and_past_struck_but_not_deleted_ones(word):
    levels = (
        level(0, "Article %1", "upperRoman"),
        level(1, "%1.%2", "decimal", "<w:isLgl/>"),
        level(2, "(%3)", "lowerLetter"),
    )
    result = word(
        paragraph("Rent", look=tag("pStyle", val="Heading1")),
        paragraph("It is due.", look=listed(1, 1)),
        paragraph("An aside."),
        paragraph(run("Struck.", STRUCK), look=listed(1, 1)),
        paragraph(tag("del", run("Deleted.")), look=listed(1, 1) + tag("rPr", "<w:del/>")),
        paragraph("It rises:", look=listed(1, 1)),
        paragraph("yearly", look=listed(1, 2)),
        paragraph("Annex", look=tag("pStyle", val="Heading1") + listed(0)),
        paragraph("Keys", look=tag("pStyle", val="Heading1")),
        paragraph("Two.", look=listed(1, 1)),
        numbering=numbering(*levels),
        styles=tag("style", tag("name", val="heading 1"), tag("pPr", listed(1)), styleId="Heading1"),
    )
    assert result.texts("heading") == ["Article I Rent", "Annex", "Article II Keys"]
    assert result.texts("paragraph") == ["1.1 It is due.", "An aside.", "1.3 It rises:", "(a) yearly", "2.1 Two."]


def test_a_bold_line_is_a_heading_unless_it_states_something(word):
    result = word(*(paragraph(run(text, "<w:b/>")) for text in ("Payment", "Total due: 1,464", "Pay by card.")))
    assert result.texts("heading") == ["Payment"]


def test_a_list_restarts_only_where_it_is_told_to(word):
    base = tag("abstractNumId", val=0)
    more = tag("num", base, numId=2) + tag(
        "num", base, tag("lvlOverride", tag("startOverride", val=7), ilvl=0), numId=3
    )
    result = word(
        *(paragraph("x", look=listed(key)) for key in (1, 2, 3, 3)), numbering=numbering(level(0, "%1.")) + more
    )
    assert result.text == "1. x\n2. x\n7. x\n8. x"


def test_fields_give_what_they_show_and_never_their_code(word):
    nested = tag("r", tag("instrText", "IF ")) + field("MERGEFIELD Sum", "12")
    choices = tag("ddList", tag("result", val=1), tag("listEntry", val="cash"), tag("listEntry", val="card"))
    result = word(
        paragraph(tag("fldSimple", run("Acme"), instr="DOCPROPERTY Client"), " pays ", field(nested, "late")),
        paragraph("by ", field("FORMDROPDOWN", data=choices), ", 5 ", field('SYMBOL 109 \\f "Symbol"'), "g."),
    )
    assert result.texts() == ["Acme pays late", "by card, 5 μg."]


def test_a_field_that_never_ends_does_not_hide_the_rest(word):
    assert word(paragraph(tag("r", tag("fldChar", fldCharType="begin"))), paragraph("Kept.")).text == "Kept."


def test_every_kind_of_check_box_shows_its_state(word):
    def control(state):
        box = f'<w14:checkbox><w14:checked w14:val="{state}"/></w14:checkbox>'
        return tag("sdt", tag("sdtPr", box), tag("sdtContent", run("x")))

    def form(state):
        return field("FORMCHECKBOX", data=tag("checkBox", tag("default", val=1), tag("checked", val=state)))

    def symbol(state):
        return tag("r", tag("sym", font="Wingdings", char="F0FE" if state else "F0A8"))

    result = word(*(paragraph(box(0), " Fish ", box(1), " Soup") for box in (control, form, symbol)))
    assert result.texts() == ["☐ Fish ☒ Soup"] * 3


def test_equations_and_superscripts_stand_in_their_sentence(word):
    raised = tag("vertAlign", val="superscript")
    formula = "<m:oMath><m:r><m:t>h=2.4</m:t></m:r></m:oMath>"
    old = tag("r", tag("object", '<OLEObject ProgID="Equation.3"/>'))
    result = word(paragraph("When ", formula, ", 10", run("1", raised), run("2", raised), " fit ", old, "."))
    assert result.text == "When h=2.4, 10^12 fit [equation]."


def test_a_comment_is_marked_and_stays_out_of_a_cells_value(word):
    first, second = (tag("r", tag("commentReference", id=key)) for key in (0, 1))
    comments = tag("comment", paragraph("June."), id=0, author="Ann") + tag("comment", paragraph("Or 4."), id=1)
    result = word(
        paragraph("In May", first, "."), table(["Item", "Price"], ["Tea", paragraph("3", second)]), comments=comments
    )
    assert result.texts("paragraph") == ["In May.", "[Comment by Ann: June.]", "[Comment on “Tea | 3”: Or 4.]"]
    assert result.records == [{"Item": "Tea", "Price": "3"}]


def test_a_note_goes_with_the_struck_out_words_that_call_it(word):
    calls = (tag("r", tag("rPr", look), tag("footnoteReference", id=key)) for key, look in ((1, STRUCK), (2, "")))
    notes = tag("footnote", paragraph("Old."), id=1) + tag("footnote", paragraph("New."), id=2)
    assert word(paragraph("Daily.", *calls), footnotes=notes).texts() == ["Daily.[2]", "2. New."]


def test_notes_are_numbered_as_their_section_says_and_a_typed_mark_takes_no_number(word):
    def call(key, **more):
        return tag("r", tag("footnoteReference", id=key, **more))

    first = tag("sectPr", tag("footnotePr", tag("numStart", val=7)))
    last = tag("sectPr", tag("footnotePr", tag("numFmt", val="lowerLetter"), tag("numRestart", val="eachSect")))
    result = word(
        paragraph("One", call(1), call(2, customMarkFollows=1), "*", tag("del", call(3)), call(4), look=first),
        paragraph("Two", call(5)),
        last,
        footnotes="".join(tag("footnote", paragraph(text), id=key) for key, text in enumerate(["A", "*B", *"CDE"], 1)),
    )
    assert result.text.split() == ["One[7]*[8]", "Two[a]", "7.", "A", "*B", "8.", "D", "a.", "E"]


def test_grouped_text_boxes_are_read_once_though_stored_twice(word):
    boxes = "".join(f"<shape>{tag('txbxContent', paragraph(text))}</shape>" for text in ("One.", "Two."))
    forms = f"<mc:Choice>{tag('drawing', boxes)}</mc:Choice><mc:Fallback>{tag('pict', boxes)}</mc:Fallback>"
    assert word(paragraph(tag("r", f"<mc:AlternateContent>{forms}</mc:AlternateContent>"))).texts() == ["One.", "Two."]


def test_values_stay_under_their_columns_in_merged_late_deleted_and_nested_rows(word):
    inner = table(["Size", "Cups"], ["S", "1"])
    result = word(
        table(
            ["Item", "Net", "Gross"],
            [cell("Tea", tag("vMerge", val="restart")), "3", "4"],
            [cell("", tag("vMerge")), cell("5", tag("gridSpan", val=2))],
            [tag("trPr", "<w:del/>"), "Oar", "1", "2"],
            [tag("trPr", tag("gridBefore", val=2)), "9"],
            [paragraph("Pot") + inner, "7", "8"],
        )
    )
    assert result.records == [
        {"Item": "Tea", "Net": "3", "Gross": "4"},
        {"Item": "Tea", "Net": "5", "Gross": "5"},
        {"Gross": "9"},
        {"Item": "Pot", "Net": "7", "Gross": "8"},
        {"Size": "S", "Cups": "1"},
    ]


@pytest.mark.parametrize("spans", [(2, 1, 1, 2), (1, 3, 1, 3)])
def test_edges_that_do_not_line_up_make_no_columns(word, spans):
    cells = [
        cell(text, tag("gridSpan", val=span)) for text, span in zip(("Item", "Net", "Tea", "3"), spans, strict=True)
    ]
    assert [row.cells for row in word(table(cells[:2], cells[2:])).rows] == [(("Item", "Tea"), ("Net", "3"))]


def test_margins_lose_only_page_numbers_and_what_no_page_shows(word):
    result = word(
        paragraph("Body."),
        tag("sectPr", '<w:headerReference w:type="first" r:id="header1.xml"/>'),
        header1=paragraph("Former name"),
        header2=paragraph("Ref. ", run("6", STRUCK), "7 | Seite ", field("PAGE", "1"), " von ", field("NUMPAGES", "2")),
        footer1=paragraph("0113 496 0000"),
    )
    assert result.texts() == ["Body.", "Ref. 7", "0113 496 0000"]


def test_a_document_that_another_imports_is_read_in_its_place(word):
    result = word(
        paragraph("Before."),
        '<w:altChunk r:id="part.html"/>',
        paragraph("After."),
        files={"part.html": "<p>Rent is <s>900</s>750.</p>"},
    )
    assert result.texts() == ["Before.", "Rent is 750.", "After."]


def test_a_part_is_found_whatever_the_case_of_its_name(reading, archive):
    relation = '<Relationships><Relationship Type="x/officeDocument" Target="word/main.xml"/></Relationships>'
    main = f"<w:document {DECLARED}><w:body>{paragraph('Found.')}</w:body></w:document>"
    assert reading(archive("a.docx", {"_rels/.rels": relation, "Word/Main.xml": main})).text == "Found."


def test_a_workbook_under_a_documents_name_is_refused(reading, archive):
    relation = '<Relationships><Relationship Type="x/officeDocument" Target="xl/workbook.xml"/></Relationships>'
    with pytest.raises(ReadError, match=r"not really a \.docx file"):
        reading(archive("a.docx", {"_rels/.rels": relation, "xl/workbook.xml": "<workbook/>"}))


def test_a_field_that_only_stores_a_value_shows_none(word):
    assert word(paragraph(field("SET rent 900", "900"), field("REF fee", "750"))).text == "750"


def test_only_an_entry_of_the_contents_is_left_out_and_not_other_text_in_its_style(word):
    look = tag("pStyle", val="toc 1")
    assert word(paragraph("Rent\t4", look=look), paragraph("Dogs are barred.", look=look)).text == "Dogs are barred."


def test_a_number_that_has_a_cell_to_itself_is_read(word):
    number, lists = paragraph(look=listed(1)), numbering(level(0, "%1."))
    items = table(["No.", "Item", "Cost"], [number, "Oar", "3"], [paragraph(run("Old", STRUCK), look=listed(1)), "Peg"])
    result = word(items, table([number, paragraph("Rent is due.") + paragraph("So is tax.")]), numbering=lists)
    assert result.records == [{"No.": "1.", "Item": "Oar", "Cost": "3"}, {"Item": "Peg"}]
    assert result.texts("paragraph") == ["3. Rent is due.", "So is tax."]


def test_a_drop_cap_stays_with_its_word(word):
    assert word(paragraph("W", look=tag("framePr", dropCap="drop")), paragraph("hereas")).text == "Whereas"


@pytest.mark.parametrize(
    ("code", "text"),
    [(r"EQ \f(1,2)", "2 1/2"), (r"EQ \* jc2 \o\ad(\s\up 9(とう),東)", "2東"), (r"EQ \r(3)", "2[equation]")],
)
def test_a_fraction_or_a_glossed_word_in_a_field_is_read(word, code, text):
    assert word(paragraph("2", field(code))).text == text


def test_text_that_was_lowered_by_hand_is_a_subscript(word):
    assert word(paragraph("101", run("2", tag("position", val=-6)), run("x", tag("position", val=-1)))).text == "101_2x"


def test_a_label_with_a_word_in_it_is_a_heading_by_itself(word):
    lists = numbering(level(0, "Schedule %1", "upperLetter"), level(1, "%2."))
    result = word(paragraph(look=listed(1)), paragraph(look=listed(1, 1)), paragraph("Rates."), numbering=lists)
    assert (result.texts(), result.texts("heading")) == (["Schedule A", "Rates."], ["Schedule A"])


def test_word_art_is_read(word):
    assert word(paragraph(tag("r", tag("pict", '<shape><textpath string="Half price"/></shape>')))).text == "Half price"


@pytest.mark.parametrize(
    ("font", "codes", "text"),
    [("Symbol", "6D A0 B3 F2", "μ€≥∫"), ("Wingdings", "4A FC FE", "☺✓☒"), ("Wingdings 2", "54 A3", "☒☐")],
)
def test_a_symbol_is_the_character_that_its_font_draws(word, font, codes, text):
    assert word(paragraph(*(tag("r", tag("sym", font=font, char=f"F0{code}")) for code in codes.split()))).text == text
