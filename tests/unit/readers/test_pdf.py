import pytest
from pypdf.annotations import FreeText, Text
from pypdf.generic import DictionaryObject, NameObject, RectangleObject, TextStringObject

from benchmarks.files.samples import pdf_writer, written
from recollect_api.files.pdf.hyphens import joined_at_hyphens
from tests.reading import lines_of


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def across(*rows):
    cells = (
        at(x, 700 - 12 * n, t)
        for n, row in enumerate(rows)
        for x, t in zip((50, 320), row, strict=True)
    )
    return lines_of("a.pdf", written(pdf_writer("".join(cells))))[0]


def test_columns_that_are_drawn_across_are_read_down_and_a_table_is_not():
    left = ["The cold store was", "inspected on Monday and", "found to be in order."]
    right = ["The kitchen was shut", "for a week because of", "a leak in its roof."]
    assert across(*zip(left, right, strict=True)) == left + right
    table = [(f"Room number {n} upstairs", f"Booked by team {n}") for n in range(4)]
    assert across(*table) == [" ".join(row) for row in table]


@pytest.mark.parametrize(
    ("text", "joined"),
    [
        ("an inspec-\ntion, then", "an inspection,\nthen"),
        ("an inspec-\ftion was", "an inspection\fwas"),
        ("Ana Smith-\nJones left", "Ana Smith-Jones\nleft"),
        ("a well-\nknown fact", "a well-known\nfact"),
        ("to co-\noperate, co-operate", "to co-operate,\nco-operate"),
        ("the data-\nbase: data, base, database", "the database:\ndata, base, database"),
        ("pre-\nand post-war", "pre-\nand post-war"),
        ("pages 10-\n12, x.example/a-\nb", "pages 10-\n12, x.example/a-\nb"),
    ],
)
def test_a_word_that_is_broken_at_a_lines_end_is_joined(text, joined):
    assert joined_at_hyphens(text) == joined


def test_a_footnotes_number_is_not_a_digit_of_a_figure():
    page = at(50, 700, "Total 83,190") + at(106, 704, "2", size=6)
    assert lines_of("a.pdf", written(pdf_writer(page)))[0] == ["Total 83,190^2"]


@pytest.mark.parametrize(
    ("line", "is_struck"),
    [("50 703 m 90 703 l S", True), ("50 702.5 40 .6 re f", True), ("50 698 m 90 698 l S", False)],
)
def test_a_line_through_words_gets_a_warning_and_one_under_them_does_not(line, is_struck):
    _, warnings = lines_of("a.pdf", written(pdf_writer(at(50, 700, "Thirty days") + line)))
    assert ["struck text on page 1" in one for one in warnings] == [True] * is_struck


def test_fields_comments_and_attached_files():
    writer = pdf_writer(at(70, 700, "Peanuts") + at(70, 680, "Shellfish"))
    for y, kind, value in ((698, "/Btn", "/Yes"), (678, "/Btn", "/Off"), (300, "/Tx", "Bergen")):
        fields = {
            "/Subtype": NameObject("/Widget"),
            "/FT": NameObject(kind),
            "/T": TextStringObject("City"),
        }
        fields["/V"] = (NameObject if kind == "/Btn" else TextStringObject)(value)
        fields["/Rect"] = RectangleObject((50, y, 62, y + 12))
        writer.add_annotation(0, DictionaryObject({NameObject(k): v for k, v in fields.items()}))
    writer.add_annotation(0, FreeText(text="Signed", rect=(0, 0, 9, 9)))
    writer.add_annotation(0, Text(text="Ask again", rect=(0, 0, 9, 9)))
    writer.add_attachment("a.txt", b"More")
    assert lines_of("a.pdf", written(writer)) == (
        ["[x] Peanuts", "[ ] Shellfish", "City: Bergen", "Signed", "Comment: Ask again"],
        ["left out: attached files (1)"],
    )
