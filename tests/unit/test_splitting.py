from hypothesis import given
from hypothesis import strategies as st

from recollect.text.splitting import WINDOW_TOKENS, count_parts, estimate_tokens, split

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
]


def assert_covers_once(text):
    passages = [one for part in range(count_parts(text)) for one in split(text, part)]
    pieces = [text[one.start : one.end] for one in passages]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert all(piece and piece == piece.strip() for piece in pieces)
    assert all(estimate_tokens(piece) <= WINDOW_TOKENS for piece in pieces)


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=20), max_size=30).map("".join))
def test_passages_cover_the_text_once_and_fit(text):
    assert_covers_once(text)


def test_parts_cover_a_large_text_once():
    assert_covers_once("".join(PIECES) * 150)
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
