from hypothesis import given
from hypothesis import strategies as st

from recollect.text.splitting import WINDOW_TOKENS, count_parts, estimate_tokens, layout_of, split

PIECES = [
    "# H\n",
    "## Sub\n",
    "```\n",
    "\n\n",
    "A sentence. ",
    "word " * 90,
    "汉字" * 200,
    "x" * 900,
    " ",
    "\f",
    "\n# why\ndef f():\n",
]


def assert_covers_once(text, format_="markdown"):
    layout = layout_of("document", format_)
    parts = (split(text, part, layout=layout) for part in range(count_parts(text)))
    passages = [one for part in parts for one in part]
    pieces = [text[one.start : one.end] for one in passages]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert all(estimate_tokens(piece) <= WINDOW_TOKENS for piece in pieces)
    for one in passages:
        assert one.line == (text.count("\n", 0, one.start) + 1 if layout.by_line else None)
        assert one.page == (text.count("\f", 0, one.start) + 1 if layout.by_page else None)


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=30).map("".join),
    st.sampled_from(["markdown", "code", "pdf", "table"]),
)
def test_passages_cover_the_text_once_and_fit(text, format_):
    assert_covers_once(text, format_)


def test_parts_cover_a_large_text_once():
    assert_covers_once("".join(PIECES) * 150)
    assert_covers_once("".join(PIECES) * 150, "code")
    assert_covers_once("x" * 300_000)


def test_passages_carry_their_heading_path():
    text = "Intro.\n# A\n## B\nOne.\n```\n# code\n```\n## C ##\nTwo.\n# D\nThree."
    assert [(one.heading, text[one.start : one.end]) for one in split(text)] == [
        ("", "Intro."),
        ("A › B", "# A\n## B\nOne.\n```\n# code\n```"),
        ("A › C", "## C ##\nTwo."),
        ("D", "# D\nThree."),
    ]


def test_a_later_part_knows_its_heading():
    assert {one.heading for one in split("# Top\n\n" + "A sentence. " * 12_000, 1)} == {"Top"}


def test_a_long_paragraph_is_cut_evenly_between_sentences():
    text = "Dr. Lee wrote it down. " * 40
    first, second = split(text)
    assert text[first.start : first.end] == text[second.start : second.end]


def test_code_is_cut_at_definitions_and_a_comment_is_no_heading():
    text = "# setup\nx = 1\n\n# Why.\n@cached\nclass A:\n    def b(self): ...\nfunc (a *A) C() {}"
    passages = split(text, layout=layout_of("document", "code"))
    assert [(one.heading, one.line) for one in passages] == [
        ("", 1),
        ("A", 4),
        ("A › b", 7),
        ("C", 8),
    ]


def test_a_row_is_not_cut_between_its_sentences():
    text = "name: Ada | note: One. Two. Three.\n" * 50
    passages = split(text, layout=layout_of("document", "table"))
    assert len(passages) > 1
    assert all(text[one.start :].startswith("name") for one in passages)
