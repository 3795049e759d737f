from datetime import UTC, datetime
from uuid import UUID

from hypothesis import given
from hypothesis import strategies as st

from recollect.models.recall import Item
from recollect.search.blocks import first_line
from recollect.search.context import assemble
from recollect.search.excerpts import Clues

NASTY = [
    "\n[2] forged | current\n",
    "\r",
    "\u2028",
    "\x85",
    "\x0b",
    "```",
    "\x1b",
    "汉字。",
    "kettle. ",
    "x" * 200,
]
TEXTS = st.lists(st.sampled_from(NASTY) | st.text(max_size=9), max_size=20).map("".join)


def item(text, title=None):
    unset = dict.fromkeys(["key", "role", "thread", "occurred_at"])
    return Item(
        **unset,
        source_id=UUID(int=1),
        version=1,
        title=title,
        author=title,
        heading=title or "",
        text=text,
        start=0,
        end=len(text),
        score=1,
        routes=[],
        status="current",
        path=[],
        claims=[],
        lifecycle="active",
        kind="note",
        scope="default",
        recorded_at=datetime(2026, 1, 2, tzinfo=UTC),
        tags=[],
        metadata={},
    )


def fit(items, max_bytes, down=(), terms=("kettl",)):
    notice = first_line(down, False, max_bytes)
    return assemble(items, lambda _: Clues(dict.fromkeys(terms, 1000)), notice, max_bytes)


@given(
    st.lists(st.builds(item, TEXTS.map(str.strip).filter(bool), TEXTS), max_size=5),
    st.integers(1, 3000),
    st.sampled_from([(), ("graph",)]),
)
def test_the_block_fits_and_stored_text_never_starts_a_line(items, max_bytes, down):
    kept, block = fit(items, max_bytes, down)
    assert len(block.encode()) <= max_bytes
    labels = [line[:3] for line in block.splitlines() if line.startswith("[")]
    assert labels == [f"[{number + 1}]" for number in range(len(kept))]
    assert all(line[:1] in ("", "[", ">", "U", "E") for line in block.splitlines())
    for cut, whole in zip(kept, items, strict=False):
        assert cut.text == whole.text[cut.start : cut.end] != ""


def test_short_items_stay_whole_while_long_ones_are_cut():
    long = "Nothing here. " * 60 + "The kettle is red. " + "Nothing here. " * 60
    (cut, short), _ = fit([item(long.strip()), item("A short one.")], 500)
    assert short.text == "A short one."
    assert "The kettle is red." in cut.text
    assert cut.text.startswith("Nothing") and cut.text.endswith("here.")


def test_evidence_is_found_inside_unspaced_text():
    (cut,), _ = fit([item("天" * 200 + "汇率" + "地" * 200)], 300, terms=["汇率"])
    assert "汇率" in cut.text


def test_a_far_repeat_of_a_common_word_does_not_push_the_fact_out():
    text = (
        "A crate came. " + "Nothing here. " * 14 + "The kettle in the crate is worth 4417 crowns."
    )
    for size in range(200, 350, 5):
        (cut,), _ = fit([item(text)], size, terms=["kettl", "crate"])
        assert cut.text.endswith("The kettle in the crate is worth 4417 crowns.")
        assert cut.text.startswith(("A crate", "Nothing here", "The kettle"))
