"""Comparing the passages that were found for one query. It takes values and returns values."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recollect.search.changes import standing
from recollect.search.changes.asking import Asked, Bearing
from recollect.search.changes.features import Row, Side, sides, wording_features
from recollect.search.changes.model import ChangeModel
from recollect.search.changes.phrasing import read_phrasing
from recollect.search.changes.shortlisting import closeness_features, shortlist
from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features

# An assistant's turn is read as a possible echo only of a passage that is this close to it.
_ECHO_COSINE = 0.45
# People who talk reuse the same few words about everything. So a later turn is no change if it
# lacks this much of what the earlier one holds of the query, and all of that one's values.
_OFF_THE_SUBJECT = 0.9
# Below this cosine, a word that two passages share is an accident, unless one tells of a change.
_UNRELATED = 0.15


class Change(NamedTuple):
    """A passage that a later one probably outdates, by their ids."""

    old: int
    new: int
    chance: float


@dataclass(frozen=True)
class Contenders:
    """Passages that have a time, best first, of which the first `depth` may be found outdated."""

    query: Query
    asked: Asked
    matches: Sequence[Match]
    cosines: Floats
    """Between each two of them, on the default model's scale."""
    depth: int
    allowed: NDArray[np.bool_]
    """For each of the first `depth`, the ones that may outdate it."""
    bearings: dict[int, Bearing] = field(default_factory=dict)
    """By id, the passages that have been read so far."""
    successors: frozenset[int] = frozenset()
    """The ids of those that are known to replace a passage which the query matched."""

    @property
    def order(self) -> Floats:
        """Each passage's place in time."""
        moments = [one.version for one in self.matches], [one.row.said_at for one in self.matches]
        return np.argsort(np.lexsort(moments)).astype(np.float64)

    def sides(self, old: int, new: int) -> tuple[Side, Side]:
        """Return the sentences to compare of the passages at two places."""
        return sides(self._bearing(old), self._bearing(new))

    def _bearing(self, place: int) -> Bearing:
        match = self.matches[place]
        if match.id not in self.bearings:
            phrasing, is_turn = read_phrasing(match.row.text), match.row.kind == "turn"
            self.bearings[match.id] = Bearing(phrasing, self.asked, is_turn=is_turn)
        return self.bearings[match.id]


def likely_changes(contenders: Contenders, model: ChangeModel) -> list[Change]:
    """Return the pairs whose probability of being a change reaches the model's threshold."""
    scored = scored_pairs(contenders, model)
    return [one for one in scored if one.chance >= model.threshold]


def scored_pairs(contenders: Contenders, model: ChangeModel) -> list[Change]:
    """Return every pair that is worth reading, with its probability of being a change."""
    if not contenders.allowed.any():
        return []
    matches, features = contenders.matches, closeness(contenders)
    pairs = shortlist(features, contenders.allowed, contenders.order, model.shortlist)
    rows = pair_rows(contenders, features, pairs)
    chances = model.network.chances([*rows.values()]).tolist()
    return [
        Change(matches[old].id, matches[new].id, chance)
        for (old, new), chance in zip(rows, chances, strict=True)
    ]


def closeness(contenders: Contenders) -> Features:
    """Tabulate the features of each pair that need no reading."""
    query, depth = contenders.query, contenders.depth
    return closeness_features(contenders.matches, contenders.cosines, query, depth)


def pair_rows(
    contenders: Contenders, features: Features, pairs: Sequence[tuple[int, int]]
) -> dict[tuple[int, int], Row]:
    """Read these pairs and return their features, but for those that a fixed rule excludes."""
    if not pairs:
        return {}
    places = tuple(zip(*pairs, strict=True))
    # Few sets have assistants' turns, so rules and not weights say what those can outdate.
    features = {name: values for name, values in features.items() if "assistant" not in name}
    table = np.array([values[places] for values in features.values()]).T.tolist()
    read = {pair: contenders.sides(*pair) for pair in pairs}
    rows = {
        pair: dict(zip(features, values, strict=True))
        | wording_features(old, new, contenders.asked)
        for (pair, (old, new)), values in zip(read.items(), table, strict=True)
        if _can_be_news(contenders, *pair, new)
        if not (_has_another_subject(old, new) or _is_another_record(contenders, *pair))
    }
    return {
        (old, new): row
        for (old, new), row in rows.items()
        if not _is_off_the_subject(row, contenders.matches[old].id in contenders.successors)
    }


def with_echoes(contenders: Contenders, changes: Sequence[Change]) -> list[Change]:
    """Add each assistant's turn that repeats an outdated fact, whenever it was said."""
    ids, inherited = [one.id for one in contenders.matches], list[Change]()
    outdated = {one.old for one in changes}
    for place in range(contenders.depth):
        if (fact := _echoed(contenders, place, outdated)) is not None:
            inherited += [one._replace(old=ids[place]) for one in changes if one.old == ids[fact]]
    return [*changes, *(one for one in inherited if one.old != one.new)]


def _has_another_subject(old: Side, new: Side) -> bool:
    is_terse = len(old.text.sentences) == len(new.text.sentences) == 1 and not new.bearing.is_turn
    return standing.names_a_sibling(old, new) or (
        is_terse and standing.is_about_another_name(old, new)
    )


def _is_another_record(contenders: Contenders, old: int, new: int) -> bool:
    """Say whether the later of two documents lacks the query's rarest term that the earlier holds.

    Documents of one series are alike in all else, and the model was not fitted on any.
    """
    if {contenders.matches[place].row.kind for place in (old, new)} != {"document"}:
        return False
    earlier, later = (side.bearing.matched for side in contenders.sides(old, new))
    rarest = next((term for term in contenders.asked.shares if term in earlier), None)
    return rarest not in later


def _is_off_the_subject(row: Row, is_successor: bool) -> bool:
    """Say whether a pair's features show that the later passage tells of something else."""
    if row["adrift_in_talk"] >= _OFF_THE_SUBJECT:
        return True
    if row["any_cue"] or row["restated"]:
        return False
    lacks_the_name = row["query_names_all_lost"] and row["adrift"] == 1
    has_only_the_name = row["first_name_kept"] and row["only_values_shared"] and row["adrift"]
    # A successor ranks by the words of what it replaced, so the query shows nothing of the pair.
    is_another_fact = (has_only_the_name or is_successor) and not row["numbers_differ_in_sentence"]
    is_one_more = row["asks_several"] and row["new_addition"] == 1
    return bool(row["cosine"] < _UNRELATED or lacks_the_name or is_another_fact or is_one_more)


def _can_be_news(contenders: Contenders, old: int, new: int, sentence: Side) -> bool:
    """Say whether the later passage can outdate the earlier, given who said each."""
    earlier, later = (contenders.matches[place].row for place in (old, new))
    if later.role != "assistant":
        is_hearsay = later.author != earlier.author and standing.is_personal(earlier)
        return not is_hearsay or standing.reports_a_change(sentence)
    speaks_up = earlier.role == "assistant" or standing.reports_a_change(sentence)
    return speaks_up and _echoed(contenders, new) is None


def _echoed(contenders: Contenders, place: int, among: set[int] | None = None) -> int | None:
    """Return the place of the fact that an assistant's turn repeats, if its id is `among` these."""
    turn = contenders.matches[place].row
    if turn.role != "assistant":
        return None
    earlier = [
        one.row.role != "assistant"
        and one.row.scope == turn.scope
        and (one.row.said_at, one.version) < (turn.said_at, turn.version_id)
        for one in contenders.matches
    ]
    cosines = contenders.cosines[place] * earlier
    fact = int(cosines.argmax())
    if cosines[fact] < _ECHO_COSINE or (
        among is not None and contenders.matches[fact].id not in among
    ):
        return None
    return fact if standing.echoes(*contenders.sides(fact, place)) else None
