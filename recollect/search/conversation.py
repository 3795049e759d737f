"""What a passage gains from when it was said, by whom, and after what."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from recollect.search.matches import Match
from recollect.search.query import Floats, Query
from recollect.search.weights import Features
from recollect.text import names, sketches, turns

TURNS_EACH_SIDE = 2
# A turn of fewer terms is more likely a greeting or a nod than a statement.
_FULL_TURN = 36
# In log odds.
_ABOVE = 0.1
_STATES = re.compile(r"[.!。](?:\s|$)")
_ASKS_WHEN = re.compile(r"^(?:when|how long)\b|\b(?:what|which) (?:date|day|month|year)\b", re.I)


def features(
    found: Sequence[Match], match: Floats, following: Mapping[int, int], query: Query
) -> Features:
    """Compute each passage's features of time and conversation from the `match` scores.

    `following` gives the next turn by version. Only a passage among `found` lends anything.
    """
    timed: Features = {
        "in_period": np.array([one.in_period for one in found], np.float64),
        "after_period": np.array([one.after_period for one in found], np.float64),
    }
    is_turn = [one.row.traits is not None for one in found]
    if not any(is_turn):
        return timed
    sizes = np.array([len(one.row.sketch) for one in found]) / sketches.TERM.itemsize
    traits = np.array([one.row.traits or 0 for one in found])
    asks, of_self, a_time = (
        np.sign(traits & bit, dtype=np.float64)
        for bit in (turns.ASKS, turns.TELLS_OF_SELF, turns.TELLS_A_TIME)
    )
    return timed | {
        "short": np.maximum(np.log(_FULL_TURN / (1 + sizes)), 0) * is_turn,
        "asks": asks,
        "tells_of_self": of_self,
        "tells_a_time": a_time,
        "tells_when_asked": a_time * bool(_ASKS_WHEN.search(query.text)),
        "other_speaker": _other_speaker(found, query),
        "thread": _below_best_of_thread(found, match),
        **_from_neighbours(found, match, asks, following, query),
    }


def with_answers(found: Sequence[Match], scores: Floats, following: Mapping[int, int]) -> Floats:
    """Raise each reply to just above the turn before it, if that turn does nothing but ask."""
    raised, row = scores.copy(), {one.version: at for at, one in enumerate(found)}
    for asked, answer in following.items():
        if asked in row and answer in row:
            question, reply = found[row[asked]].row, found[row[answer]].row
            only_asks = (question.traits or 0) & turns.ASKS and not _STATES.search(question.text)
            if only_asks and question.speaker != reply.speaker:
                raised[row[answer]] = max(scores[row[answer]], scores[row[asked]] + _ABOVE)
    return raised


def _other_speaker(found: Sequence[Match], query: Query) -> Floats:
    """Mark the turns of other speakers, if the query names a speaker."""
    asked = {span.key for span in query.names}
    speakers = {one.row.speaker for one in found if one.row.speaker}
    named = {
        speaker
        for speaker in speakers
        if any(key in asked or key.partition(" ")[0] in asked for key in names.title_keys(speaker))
    }
    others = speakers - named if named else set()
    return np.array([one.row.speaker in others for one in found], np.float64)


def _below_best_of_thread(found: Sequence[Match], match: Floats) -> Floats:
    """Measure how far each turn trails the best match of its thread."""
    scored = list(zip([one.row.thread for one in found], match.tolist(), strict=True))
    best = dict(sorted(scored, key=lambda pair: pair[1]))
    return np.array([best[thread] - score if thread else 0 for thread, score in scored], np.float64)


def _from_neighbours(
    found: Sequence[Match],
    match: Floats,
    asks: Floats,
    following: Mapping[int, int],
    query: Query,
) -> Features:
    """Compute what each turn gains from the two turns on either side of it."""
    best_row = {found[at].version: at for at in np.argsort(match, kind="stable").tolist()}
    preceding = {after: before for before, after in following.items()}

    def rows(steps: Mapping[int, int], times: int) -> NDArray[np.intp]:
        """Return the row of the turn that is some steps away, or -1, a row of zeros, for none."""
        versions = [one.version for one in found]
        for _ in range(times):
            versions = [steps.get(version, -1) for version in versions]
        return np.array([best_row.get(version, -1) for version in versions], np.intp)

    before, earlier, after, later = (rows(s, n) for s in (preceding, following) for n in (1, 2))
    # Every turn matches a little, so only what stands out is lent.
    lent = np.append(np.maximum(match - match.max() / 2, 0), 0)
    held = np.array([*(one.words for one in found), np.zeros(len(query.idf))]) > 0
    nearby = held[before] | held[earlier] | held[after] | held[later]
    return {
        "answers": lent[before] * np.append(asks, 0)[before],
        "follows_up": lent[earlier],
        "answered": lent[after],
        "previous_words": ((held[before] & ~held[:-1]) * query.shares).sum(axis=1),
        "nearby_words": ((nearby & ~held[:-1]) * query.shares).sum(axis=1),
    }
