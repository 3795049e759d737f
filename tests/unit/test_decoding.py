import pytest

from recollect.errors import InvalidInput
from recollect.text.decoding import decode

TEXT = "Zoë says “no” to crème brûlée.\nIt costs 5 €.\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_saved_forms_read_alike(encoding, ending):
    assert decode(TEXT.replace("\n", ending).encode(encoding)) == TEXT


def test_another_script_in_a_legacy_encoding():
    text = "Паром отходит в полдень, и опаздывать на него никак нельзя, потому что он последний."
    assert decode(text.encode("cp1251")) == text


@pytest.mark.parametrize(
    ("content", "names"),
    [(b"%PDF-1.7\nplain", "not a text file"), (TEXT.encode() + b"\xff", "not valid utf-8 at byte")],
)
def test_what_cannot_be_read_is_refused(content, names):
    with pytest.raises(InvalidInput, match=names):
        decode(content)
