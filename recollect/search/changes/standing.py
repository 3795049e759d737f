"""Which passage may outdate which. These rules are fixed, and not fitted."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from recollect.models.claims import STALE
from recollect.search.changes import cues
from recollect.search.changes.features import Side, repeats_an_answer
from recollect.search.changes.phrasing import Token
from recollect.search.matches import Match
from recollect.search.query import Floats
from recollect.store.search import PassageRow
from recollect.text.words import heading_terms

_FIRST_PERSON = frozenset(cues.WORDS["first_person"])
_WORD = re.compile(r"\w+")
_PROFILE = cues.any_of(cues.WORDS["profile_openers"])
_UNSPACED_FIRST_PERSON = re.compile("[我私僕俺]|나는|저는")
CHANGING = frozenset({"change", "ending", "correction", "completion"})
_ALIKE = 0.75


def has_a_time(row: PassageRow) -> bool:
    """Say whether a passage can take part at all. The order of loading documents is not time."""
    return row.active and row.status not in STALE and (row.dated or row.kind != "document")


def may_outdate(rows: Sequence[PassageRow], depth: int) -> NDArray[np.bool_]:
    """Return, for each of the first `depth` passages, which of all the passages may outdate it."""

    def column(values: list[object]) -> NDArray[np.intp]:
        numbers: dict[object, int] = {}
        return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.intp)

    def same(values: list[object]) -> NDArray[np.bool_]:
        numbers = column(values)
        return np.asarray(numbers[:depth, None] == numbers)

    def both(flags: list[bool]) -> NDArray[np.bool_]:
        return np.asarray(np.array(flags)[:depth, None] & flags)

    times, arrivals = np.array([(row.said_at, row.version_id) for row in rows]).T
    # Notes and turns of one moment were said in the order in which they were written.
    written_after = (times[:depth, None] == times) & (arrivals[:depth, None] < arrivals)
    written_after &= both([row.kind != "document" for row in rows])
    written_after &= same([row.dated and row.thread for row in rows])
    allowed = (times[:depth, None] < times) | written_after
    allowed &= same([row.scope for row in rows]) & ~same([row.source for row in rows])
    allowed &= [row.status != "upcoming" for row in rows]
    # People who disagree have a dispute, which time does not settle.
    allowed &= ~both([row.status == "disputed" for row in rows])
    if len({row.author for row in rows if row.role != "assistant"}) > 1:
        allowed &= same([row.author for row in rows]) | ~both([*map(is_personal, rows)])
    return np.asarray(allowed)


def of_one_subject(matches: Sequence[Match], cosines: Floats) -> NDArray[np.bool_]:
    """Rule out the pairs of sections whose documents are about different things.

    Two records that touch on a word are no versions of one fact, unless their titles agree or the
    sections are much alike. `cosines` has a row for each passage that is to be checked.
    """
    titles = [_title_terms(one) for one in matches]
    if not any(titles[: len(cosines)]):
        return np.ones(cosines.shape, np.bool_)
    agree = [
        [2 * len(old & new) >= min(len(old), len(new)) for new in titles]
        for old in titles[: len(cosines)]
    ]
    return np.asarray(np.array(agree) | (cosines >= _ALIKE))


def _title_terms(match: Match) -> set[str]:
    is_long = match.row.kind == "document" and match.is_section
    return {*filter(str.isalpha, heading_terms(match.row.title or ""))} if is_long else set()


def is_a_repeat(old: PassageRow, new: PassageRow) -> bool:
    """Say whether a later passage has the same words, so that the earlier is as true as it is."""
    retitled = old.title and new.title and old.title != new.title
    return not retitled and _wording(old.text) == _wording(new.text)


def _wording(text: str) -> list[str]:
    return text.casefold().strip().rstrip(".!").split()


def echoes(fact: Side, turn: Side) -> bool:
    """Say whether an assistant's turn only repeats an earlier statement."""
    repeated = 2 * len(fact.terms & turn.text.terms) >= len(fact.terms) > 0
    adds_a_value = any(value.text not in fact.text.held for value in turn.values)
    return repeated and not adds_a_value and _changes(turn) <= _changes(fact)


def reports_a_change(turn: Side) -> bool:
    """Say whether a sentence can outdate someone else's own words, as advice or chat cannot."""
    return bool(_changes(turn)) and not turn.asks


def names_a_sibling(old: Side, new: Side) -> bool:
    """Say whether a term of the query gave way to another word between the same two neighbours.

    "The billing service" and "the search service" are two things. A word with the same first letter
    may be a short form, and a sentence that repeats the earlier value is about the same thing.
    """
    lost = old.bearing.matched - new.bearing.matched
    if not lost or repeats_an_answer(old, new):
        return False
    was, now = _by_neighbours(old), _by_neighbours(new)
    return any(
        lost.intersection(was[slot].terms)
        and old.text.terms.isdisjoint(now[slot].terms)
        and not now[slot].cues
        and was[slot].folded[0] != now[slot].folded[0]
        for slot in was.keys() & now.keys()
        if any(slot)
    )


def is_about_another_name(old: Side, new: Side) -> bool:
    """Say whether both relate two names, and only the earlier starts from the one in the query.

    "Ida Moss reports to Omar" stands beside "Bo Lind reports to Ida Moss".
    """
    was, now = ([one for one in side.values if one.kind == "name"] for side in (old, new))
    if min(len(was), len(now)) < 2 or was[0].text == now[0].text or _changes(new):
        return False
    return not old.bearing.matched.isdisjoint(old.text.tokens[was[0].place].terms)


def _by_neighbours(side: Side) -> dict[tuple[str, str], Token]:
    """Return a sentence's content words, each by the words on its left and its right."""
    tokens = [side.text.tokens[place] for place in side.places]
    words = ["", *("" if one.folded == "the" else one.folded for one in tokens), ""]
    return {(words[at], words[at + 2]): one for at, one in enumerate(tokens) if one.terms}


def _changes(side: Side) -> frozenset[str]:
    return CHANGING.intersection(cue for cue, place in side.text.cues if place in side.places)


def is_personal(row: PassageRow) -> bool:
    """Say whether a passage speaks of its own author, so that another author's is another fact."""
    text = row.text
    return row.role != "assistant" and bool(
        not _FIRST_PERSON.isdisjoint(_WORD.findall(text.lower()))
        or _PROFILE.match(text)
        or _UNSPACED_FIRST_PERSON.search(text)
    )
