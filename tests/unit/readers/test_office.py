"""Word documents, decks, workbooks and notebooks."""

import io
import json
import zipfile
from datetime import date, datetime, timedelta

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.styles import Font

from benchmarks.files.samples import (
    archive,
    docx,
    ods,
    paragraph,
    pptx,
    relations,
    saved,
    shape,
    slide,
)
from recollect.errors import InvalidInput, TooLarge
from tests.reading import document, lines_of, sources

CHART = """<chartSpace xmlns="c"><chart><title><p><t>Sales</t></p></title><ser><tx><v>Tea</v></tx>
<cat><pt idx="0"><v>May</v></pt></cat><val><pt idx="0"><v>4.4000000000000004</v></pt></val></ser>
</chart></chartSpace>"""


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def item(text, level=0, number=1):
    place = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
    return f"<w:p><w:pPr>{place}</w:pPr>{run(text)}</w:p>"


def changed(content, members):
    with zipfile.ZipFile(io.BytesIO(content)) as packed:
        return archive({name: packed.read(name) for name in packed.namelist()} | members)


def test_word_numbers_count_on_restart_and_follow_styles():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text) in enumerate(
            [("upperRoman", "§ %1"), ("lowerLetter", "%1(%2)"), ("bullet", "☒")]
        )
    )
    again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{id_}"><w:abstractNumId w:val="0"/>{more}</w:num>'
        for id_, more in ((1, ""), (2, again))
    )
    styles = """<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/>
        <w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>"""
    blocks = [item("A"), item("B", 1), item("C", 1), item("D", 2), paragraph("E", "Heading1")]
    content = docx(*blocks, item("F", 1), item("G", 0, 2), numbering=numbering, styles=styles)
    assert [line.strip() for line in lines_of("a.docx", content)[0] if line.strip() != "-"] == [
        *("§ I A", "I(a) B", "I(b) C", "- [x] D", "# § II E", "II(a) F", "§ IX G")
    ]


def test_word_shows_fields_equations_and_charts_and_not_what_is_struck_or_hidden():
    def math(text):
        return f"<m:r><m:t>{text}</m:t></m:r>"

    choices = (
        '<w:ddList><w:result w:val="1"/><w:listEntry w:val="S"/><w:listEntry w:val="M"/></w:ddList>'
    )
    graphic = '<w:drawing><graphicData><chart id="c"/></graphicData></w:drawing>'
    paragraphs = [
        run("Was ") + run("30", "<w:dstrike/>") + run("45", '<w:rStyle w:val="Gone"/>') + run("60"),
        run("Seen", '<w:strike w:val="0"/>') + run("secret", "<w:vanish/>"),
        run("Size ")
        + f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{choices}</w:ffData></w:fldChar></w:r>'
        '<w:r><w:fldChar w:fldCharType="end"/></w:r>',
        run("Name:") + f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>"
        f"<w:sdtContent>{run('Click here')}</w:sdtContent></w:sdt>",
        f"<m:oMath><m:f><m:num>{math('a+1')}</m:num><m:den>{math('2b')}</m:den></m:f></m:oMath>",
        f"<w:fldSimple>{run('Page 4')}</w:fldSimple><w:r>{graphic}</w:r>",
        f"<w:novelty>{run('Lost')}</w:novelty>",
    ]
    styles = '<w:style w:type="character" w:styleId="Gone"><w:rPr><w:strike/></w:rPr></w:style>'
    content = docx(*(f"<w:p>{one}</w:p>" for one in paragraphs), styles=styles)
    parts = {"word/c.xml": CHART, "word/_rels/document.xml.rels": relations(c="c.xml")}
    assert lines_of("a.docx", changed(content, parts)) == (
        ["Was 60", "Seen", "Size M", "Name:", "(a+1)/(2b)", "Page 4", "Sales", "Tea: May: 4.4"],
        [
            *("left out: struck passages (2)", "left out: hidden passages (1)"),
            "left out: letters in parts that cannot be read (4)",
        ],
    )


def test_a_deck_has_a_page_for_each_slide():
    step = '<p><pPr><buAutoNum type="alphaLcPeriod"/></pPr><r><t>{}</t></r></p>'
    struck = '<p><r><rPr strike="sngStrike"/><t>30</t></r><r><t>60 days</t></r></p>'
    rows = "".join(
        f"<tr>{f'<tc><txBody><p><r><t>{one}</t></r></p></txBody></tc>' * 2}</tr>" for one in "AB"
    )
    frame = "<graphicFrame><graphic><graphicData>{}</graphicData></graphic></graphicFrame>"
    content = pptx(
        slide(
            shape(step.format("Pack"), step.format("Go")),
            shape("Plan", role="title"),
            shape("7", role="sldNum"),
        ),
        slide(shape("Backup"), attributes='show="0"'),
        slide(
            f"<grpSp>{shape(struck)}</grpSp>",
            frame.format(f'<tbl><tblPr firstRow="1"/>{rows}</tbl>'),
            frame.format('<chart id="c"/>'),
        ),
        others={
            "ppt/slides/_rels/2.xml.rels": relations(c="../c.xml", notesSlide="../n.xml"),
            "ppt/c.xml": CHART,
            "ppt/n.xml": slide(shape("Say hello.")),
        },
    )
    (source,), report = sources("a.pptx", content)
    assert [page.strip() for page in source["text"].split("\f")] == [
        *("# Plan\n\na. Pack\nb. Go", ""),
        "60 days\n\nA: B; A: B\n\nSales\nTea: May: 4.4\n\nNotes:\nSay hello.",
    ]
    assert source["title"] == "Plan"
    assert report.warnings == ["left out: hidden slides (1)", "left out: struck passages (1)"]


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize(
    ("value", "format_", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.025, "0%", "3%"),
        (-1234.5, '"$"#,##0.00_);[Red]("$"#,##0.00)', "-$1234.50"),
        (1234.5, "#,##0.00\\ [$€-407]", "1234.50 €"),
        (420, "00000", "00420"),
        (1.5e9, "0.00E+00", "1500000000"),
        (date(2026, 3, 2), "mm-dd-yy", "2026-03-02"),
        (datetime(2026, 3, 2, 9, 30), "m/d/yy h:mm", "2026-03-02 09:30"),  # noqa: DTZ001
        (timedelta(hours=26), "[h]:mm:ss", "26:00:00"),
        (True, "General", "TRUE"),
    ],
)
def test_a_cell_reads_as_its_format_shows_it(value, format_, shown):
    book = book_of(["Item", "Value"], ["Tea", value])
    book.active["B2"].number_format = format_
    assert document("a.xlsx", saved(book))["text"] == f"# Sheet\nItem: Tea; Value: {shown}"


def test_a_workbook_names_each_value_by_its_own_table_and_says_what_it_left_out():
    book = book_of(
        *(["Budget"], ["Team", "Item", "Cost"], ["Ops", "Tea", 5], [None, "Rent", 900]),
        *(["Lab", "Ink", "=C3*2"], ["Lab", "Pens", 3], [], ["Who", "Days"], ["Ana", 2]),
    )
    sheet = book.active
    sheet.merge_cells("A3:A4")
    sheet["B6"].font, sheet["C4"].comment = Font(strike=True), Comment("Rises in May", "Ana")
    sheet["B3"] = CellRichText(TextBlock(InlineFont(strike=True), "Coffee"), "Tea")
    book.create_sheet("Old").append(["Secret"])
    book["Old"].sheet_state = "hidden"
    text, warnings = lines_of("a.xlsx", saved(book))
    assert text == [
        *("# Sheet", "Budget", "Team: Ops; Item: Tea; Cost: 5", "Team: Ops; Item: Rent; Cost: 900"),
        *("Team: Lab; Item: Ink", "Team: Lab; Cost: 3", "Who: Ana; Days: 2"),
        "Comment on C4: Rises in May",
    ]
    assert warnings == [
        *("left out: struck passages (2)", "left out: hidden sheets (1)"),
        "left out: formulas with no saved result; open the file and save it again (1)",
    ]


def test_an_ods_sheet_with_repeats_merges_and_dates():
    def cell(text="", attributes=""):
        return f"<table-cell {attributes}>{text and f'<p>{text}</p>'}</table-cell>"

    rows = [
        cell("Team") + cell("Due") + cell("Share") + cell("", 'number-columns-repeated="16000"'),
        cell("Ops", 'number-rows-spanned="2"')
        + cell("03/02/26", 'date-value="2026-03-02"')
        + cell("5%"),
        "<covered-table-cell/>" + cell("a<s/>b") + cell('<span style-name="S">1</span>2'),
    ]
    table = "".join(f"<table-row>{row}</table-row>" for row in rows)
    table += f'<table-row number-rows-repeated="1048000">{cell()}</table-row>'
    struck = '<style name="S"><text-properties text-line-through-style="solid"/></style>'
    assert lines_of("a.ods", ods(f'<table name="Plan">{table}</table>', styles=struck)) == (
        ["# Plan", "Team: Ops; Due: 2026-03-02; Share: 5%", "Team: Ops; Due: a b; Share: 2"],
        ["left out: struck passages (1)"],
    )


def test_a_notebook_gives_outputs_but_no_encoded_data():
    picture = "![](data:image/png;base64," + "QUJD" * 100 + ")"
    outputs = [
        {"output_type": "stream", "text": ["\x1b[31m4\x1b[0m\n", "x" * 6000]},
        {"data": {"image/png": "QUJD", "text/plain": "<Figure>"}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'a'", "traceback": ["long"]},
    ]
    cells = [{"cell_type": "markdown", "source": f"Churn\n===\n{picture}"}]
    cells += [{"cell_type": "code", "source": ["2 + 2"], "outputs": outputs}]
    (source,), report = sources("a.ipynb", json.dumps({"cells": cells}))
    assert [line[:30] for line in source["text"].split("\n") if line.strip("`")] == [
        *("# Churn", "![](data:image/png;base64,)", "2 + 2", "4", "x" * 30, "KeyError: 'a'")
    ]
    assert (report.left_out, len(report.warnings)) == ({"pictures": 2}, 1)


FULL = '<table-cell number-columns-repeated="{}"><p>x</p></table-cell>'


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("a.xlsx", lambda: archive({"xl/a.xml": " " * 129 * 2**20}), "more than 128 MiB"),
        ("a.xlsx", lambda: saved(book_of([None] * 1000 + ["far"])), "1,000 columns"),
        ("a.xlsx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "is encrypted"),
        ("a.xlsx", lambda: docx(paragraph("Text")), "not a XLSX"),
        ("a.pptx", lambda: pptx(slide(" " * 33 * 2**20)), "more than 32 MiB"),
        ("a.pptx", lambda: docx(paragraph("Text")), "not a PPTX"),
        (
            "a.ods",
            lambda: ods(f"<table><table-row>{FULL.format(9999)}</table-row></table>"),
            "1,000 columns",
        ),
        (
            "a.ods",
            lambda: ods(
                f'<table><table-row number-rows-repeated="9999">{FULL.format(999)}'
                "</table-row></table>"
            ),
            "2,000,000 values",
        ),
        ("a.ipynb", lambda: "{}", "not a notebook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_past_a_limit_is_refused_with_it(name, make, cause):
    with pytest.raises((InvalidInput, TooLarge), match=cause):
        sources(name, make())
