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


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Паром отходит в полдень, и опаздывать на него никак нельзя."),
        ("cp1251", "id,name,city,amount\n1,Иван,Москва,100200\n2,Ольга,Казань,300400\n"),
        ("cp1250", "Spotkanie odbędzie się w środę w Łodzi, proszę przynieść książki."),
        ("cp1254", "Toplantı çarşamba günü İstanbul'da yapılacak, lütfen geç kalmayın."),
        ("cp932", "名前,年齢,住所\n佐藤太郎,30,東京\n"),
        ("cp1252", "word " * 100_000 + "café\n"),
        ("cp1252", "Zoë pays 5 €."),
        ("utf-8", "\x1b[31mred\x1b[0m"),
    ],
    ids=lambda value: value[:8].encode("ascii", "ignore").decode(),
)
def test_other_scripts_and_encodings(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (b"%PDF-1.7\n%\xe2\xe3", "not a text file"),
        (TEXT.encode() + b"\xff", "not valid utf-8 at byte"),
    ],
)
def test_what_cannot_be_read_is_refused(content, names):
    with pytest.raises(InvalidInput, match=names):
        decode(content)
