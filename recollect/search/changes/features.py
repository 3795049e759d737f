"""What the wording of an earlier and a later passage shows about a change between them."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from recollect.search.changes import cues
from recollect.search.changes.asking import Asked, Bearing, Offered
from recollect.search.changes.phrasing import Phrasing, Value

Row = dict[str, float]
"""The features of one pair, by name."""

# How much the later sentence is chosen for the earlier one's terms, beside the query's.
_ALIGNING = 0.4
# What a cue counts for outside the sentence that is compared.
_ELSEWHERE = 0.4
# What a value counts for with no term of the query near it.
_ANYWHERE = 0.2
_COMPARABLE = frozenset({"number", "duration", "share"})
_TURNING = frozenset({"change", "ending", "correction", "negation", "past"})
_LONGEST_VALUE, _LONGEST_PLAIN_VALUE = 6, 2


class Side(NamedTuple):
    """One passage of a pair, with the sentence of it that is compared."""

    bearing: Bearing
    text: Phrasing
    places: range
    terms: set[str]
    values: list[Value]
    share: float
    asks: bool


def sides(earlier: Bearing, later: Bearing) -> tuple[Side, Side]:
    """Choose the earlier sentence by the query, and the later one by both."""
    old = _side(earlier, earlier.focus)
    fits = [
        promise + _ALIGNING * len(old.terms & held) / (len(old.terms) + 1)
        for promise, held in zip(later.promise, later.phrasing.sentence_terms, strict=True)
    ]
    return old, _side(later, fits.index(max(fits)))


def wording_features(old: Side, new: Side, asked: Asked) -> Row:
    """Return a pair's features."""
    return {
        **asked.features,
        **_query_terms(old, new, asked),
        **_shared_terms(old, new, asked),
        **_differing_values(old, new),
        **_best_values(old, new, asked),
        **_names(old, new),
        **_frame(old, new),
        **_cues(old, new, asked),
    }


def repeats_an_answer(old: Side, new: Side) -> bool:
    """Say whether the later passage repeats a value of the earlier, other than the query's own."""
    return any(
        value.text in new.text.held
        and old.bearing.matched.isdisjoint(old.text.tokens[value.place].terms)
        for value in old.values
    )


def _side(bearing: Bearing, sentence: int) -> Side:
    text = bearing.phrasing
    places, share = text.sentences[sentence], bearing.sentence_shares[sentence]
    values = [value for value in text.values if value.place in places]
    terms = text.sentence_terms[sentence]
    return Side(bearing, text, places, terms, values, share, text.asks[sentence])


def _query_terms(old: Side, new: Side, asked: Asked) -> Row:
    """Measure whether both answer the same part of the query, or each a part of its own."""
    in_old, in_new = old.bearing.matched, new.bearing.matched
    lost, gained = in_old - in_new, in_new - in_old
    adrift = (
        0 if repeats_an_answer(old, new) else asked.share(lost) / max(asked.share(in_old), 1e-9)
    )
    names = [
        math.fsum(asked.name_shares[term] for term in some)
        for some in (lost, gained, in_old & in_new)
    ]
    return {
        "query_in_both_sentences": asked.share(old.terms & new.terms & in_old),
        "query_in_old_sentence": old.share,
        "query_in_new_sentence": new.share,
        "query_split": min(asked.share(lost), asked.share(gained)),
        "query_term_lost": max((asked.shares[term] for term in lost), default=0),
        "query_term_gained": max((asked.shares[term] for term in gained), default=0),
        "query_term_swapped": _swaps(old, new.text, lost),
        "query_names_lost": names[0],
        "query_names_gained": names[1],
        "query_names_in_both": names[2],
        "query_names_all_lost": names[0] > 0 and not names[2],
        "query_all_lost": bool(in_old) and in_old == lost,
        "adrift": adrift,
        "adrift_without_cue": adrift * _TURNING.isdisjoint(cue for cue, _ in new.text.cues),
        "in_talk": new.bearing.is_turn,
        # People who talk reuse the same few words, so their likeness shows less than a note's.
        "adrift_in_talk": adrift * new.bearing.is_turn,
    }


def _swaps(old: Side, new: Phrasing, lost: set[str]) -> bool:
    """Say whether another word took a query term's place, as in "staging" and "live database"."""
    tokens = old.text.tokens
    neighbours = {
        (step, tokens[place + step].terms)
        for place, term in old.bearing.hits
        if term in lost
        for step in (-1, 1)
        if 0 <= place + step < len(tokens) and tokens[place + step].terms
    }
    return bool(neighbours) and any(
        (step, beside.terms) in neighbours and word.terms and word.folded not in old.text.held
        for first, second in zip(new.tokens, new.tokens[1:], strict=False)
        for step, word, beside in ((1, first, second), (-1, second, first))
    )


def _shared_terms(old: Side, new: Side, asked: Asked) -> Row:
    """Measure what the two sentences have in common, with the query's terms and without."""
    shared, rest = old.terms & new.terms, old.terms - asked.shares.keys()

    plain = [_plain_terms(side) for side in (old, new)]

    def opening_in(side: Side, other: Side) -> float:
        opening = [terms for at in side.places[:8] if (terms := side.text.tokens[at].terms)][:2]
        return sum(other.text.terms.issuperset(terms) for terms in opening) / 2

    return {
        "old_in_new": len(old.terms & new.text.terms) / max(len(old.terms), 1),
        "new_in_old": len(new.terms & old.text.terms) / max(len(new.terms), 1),
        "old_answer_in_new": len(rest & new.text.terms) / max(len(rest), 1),
        "shared_in_sentences": math.log1p(len(shared)),
        "plain_words_shared": len(plain[0] & plain[1]) / max(len(plain[0] | plain[1]), 1),
        "only_values_shared": bool(shared) and plain[0].isdisjoint(new.text.terms),
        "old_opening_in_new": opening_in(old, new),
        "new_opening_in_old": opening_in(new, old),
        "old_length": math.log1p(len(old.text.tokens)),
        "new_length": math.log1p(len(new.text.tokens)),
        "old_asks": old.asks,
        "new_asks": new.asks,
    }


def _plain_terms(side: Side) -> set[str]:
    """Return the terms of a sentence that are no name or number."""
    tokens = (side.text.tokens[place] for place in side.places)
    return {term for token in tokens if not token.kind for term in token.terms}


def _differing_values(old: Side, new: Side) -> Row:
    """Measure the pairs of values of one kind that each side holds and the other does not."""
    row = dict.fromkeys(_DIFFERENCES, 0.0)

    def note(name: str, amount: float) -> None:
        row[name] = max(row[name], amount)

    for one in old.bearing.offered:
        if one.text in new.text.held and one.place in old.places:
            note("name_repeated" if one.kind == "name" else "number_repeated", _weight(one))
    dropped = [one for one in old.bearing.offered if one.text not in new.text.held]
    brought = [one for one in new.bearing.offered if one.text not in old.text.held]
    for was, now in product(dropped, brought):
        if was.kind != now.kind and not {was.kind, now.kind} <= _COMPARABLE:
            continue
        group, closeness = "name" if was.kind == "name" else "number", min(was[0], now[0])
        note("dates_differ" if was.kind == "date" else f"{group}s_differ", closeness)
        if was.place in old.places and now.place in new.places:
            alike = old.text.around(was.place, 4) & new.text.around(now.place, 4)
            note(f"{group}s_differ_in_sentence", 1)
            note(f"{group}s_differ_in_like_words", min(len(alike), 3) / 3)
        if _same_unit(old.text, was, new.text, now):
            note("amounts_differ", closeness + _ANYWHERE)
    return row


_DIFFERENCES = [
    *("name_repeated", "number_repeated", "dates_differ", "amounts_differ"),
    *("names_differ", "names_differ_in_sentence", "names_differ_in_like_words"),
    *("numbers_differ", "numbers_differ_in_sentence", "numbers_differ_in_like_words"),
]


def _same_unit(old: Phrasing, was: Offered, new: Phrasing, now: Offered) -> bool:
    if was.kind not in ("number", "duration"):
        return was.kind == now.kind and was.kind not in ("name", "date")
    units = [
        [token.terms for token in text.tokens[one.place + 1 : one.place + 2] if token.terms]
        for text, one in ((old, was), (new, now))
    ]
    return units[0] == units[1] != []


def _weight(value: Offered | None) -> float:
    return value.closeness + _ANYWHERE if value else 0


def _best_values(old: Side, new: Side, asked: Asked) -> Row:
    """Compare each side's likeliest answers: its closest number, and of the kind asked for."""
    row: Row = {}
    for name, wanted in (("number", None), ("answer", asked.kinds)):
        olds, news = (
            [
                one
                for one in side.bearing.offered
                if (one.kind != "name" if wanted is None else one.kind in wanted)
            ]
            for side in (old, new)
        )
        was, now = next(iter(olds), None), next(iter(news), None)
        fresh = next((one for one in news if one.text not in old.text.held), None)
        row |= {
            f"old_{name}": _weight(was),
            f"new_{name}": _weight(fresh),
            f"both_{name}s": min(_weight(was), _weight(fresh)),
            f"best_{name}_is_old": bool(now and now is not fresh),
            f"best_{name}s_differ": bool(was and now and now is fresh and was.kind == now.kind),
            f"{name}_not_renewed": bool(was and not fresh),
        }
    return row


def _names(old: Side, new: Side) -> Row:
    """Measure whether the sentences start from one name, and in how many values they differ."""
    olds, news = ([v.text for v in side.values if v.kind == "name"] for side in (old, new))
    dropped = sum(value.text not in new.text.held for value in old.values)
    brought = sum(value.text not in old.text.held for value in new.values)
    named = bool(olds and news)
    return {
        "first_name_kept": named and olds[0] == news[0],
        "first_names_differ": named
        and olds[0] not in new.text.held
        and news[0] not in old.text.held,
        "new_names": math.log1p(sum(name not in old.text.held for name in news)),
        "two_values_differ": min(dropped, brought) > 1,
    }


class _Unit(NamedTuple):
    """A word, or a name of several words."""

    text: str
    is_value: bool
    is_content: bool


def _frame(old: Side, new: Side) -> Row:
    """Measure whether the sentences are the same but for one stretch, and where that lies.

    At the end it is likely another value, or one more of a list, and at the start another subject.
    """
    was, now = _units(old), _units(new)
    start = _common(was, now)
    end = _common(was[start:][::-1], now[start:][::-1])
    stretches = was[start : len(was) - end], now[start : len(now) - end]
    both = {unit.text for unit in stretches[0]} & {unit.text for unit in stretches[1]}
    one_stretch = both <= {"of", "the"} and all(0 < len(s) <= _LONGEST_VALUE for s in stretches)
    subject_follows = end > start or any(unit.is_value for unit in was[len(was) - end :])
    plain = [sum(unit.is_content and not unit.is_value for unit in one) for one in stretches]
    valued = [any(unit.is_value for unit in one) for one in stretches]
    like_values = max(plain) == 0 if any(valued) else max(plain) <= _LONGEST_PLAIN_VALUE
    framed = sum(unit.is_content for unit in was[:start]) >= 2
    listing = [
        {side.text.tokens[at].terms for cue, at in side.text.cues if cue == "several"}
        for side in (old, new)
    ]
    counts = any(value.kind != "name" for value in old.values)
    lists = bool(listing[0] & listing[1]) and not counts
    return {
        "restated": one_stretch and like_values and framed and not subject_follows and not lists,
        "adds_to_a_list": lists,
        "other_subject": one_stretch and subject_follows,
        "same_start": start / max(len(was), 1),
        "same_sentence": not any(stretches),
    }


def _units(side: Side) -> list[_Unit]:
    values, units, end = {value.place: value for value in side.values}, [], 0
    for place in side.places:
        if place >= end:
            token, value = side.text.tokens[place], values.get(place)
            units.append(
                _Unit(value.text if value else token.folded, bool(value), any(token.terms))
            )
            end = place + (value.text.count(" ") + 1 if value else 1)
    return units


def _common(one: Sequence[_Unit], other: Sequence[_Unit]) -> int:
    """Return how many units two sequences start with alike."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a.text != b.text), min(len(one), len(other)))


def _cues(old: Side, new: Side, asked: Asked) -> Row:
    """Measure each side's cues, and whether the later ones stand by the earlier one's words."""
    row = dict.fromkeys(_CUE_NAMES, 0.0)
    for age, side in (("old", old), ("new", new)):
        for cue, place in side.text.cues:
            name = f"{age}_{cue}"
            row[name] = max(row[name], 1 if place in side.places else _ELSEWHERE)
    turning = [place for cue, place in new.text.cues if cue in _TURNING][:8]
    beside = set[str]().union(*(new.text.around(place, 3) for place in turning))
    return row | {
        "cue_by_query": max(map(new.bearing.closeness, turning), default=0),
        "cue_by_old_words": not beside.isdisjoint(old.terms),
        "cue_by_old_answer": not beside.isdisjoint(old.terms - asked.shares.keys()),
        "any_cue": max(row[f"new_{cue}"] for cue in (*_TURNING, "present", "completion")),
        "pending_then_done": row["old_pending"] * row["new_completion"],
        "negated_on_one_side": abs(row["old_negation"] - row["new_negation"]),
    }


_CUE_NAMES = [f"{age}_{cue}" for age in ("old", "new") for cue in cues.STATEMENT]
