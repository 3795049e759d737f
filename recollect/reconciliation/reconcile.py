"""Decides which claims supersede, retract or dispute which."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from recollect.extraction.claims import Contradiction, Cue
from recollect.extraction.comparison import Comparison
from recollect.models.decisions import PROPOSED, Decision
from recollect.reconciliation.assertions import Assertion, precedence

# A claim is held down by its next few successors, so that undoing or erasing one does not
# revive it, while a value that changes every day does not cost a decision for every pair.
_MAX_WINNERS = 3
# An undated claim is taken to be older than a change reported since, but not by this much.
_UNDATED_AGE = timedelta(days=5 * 365)
# The longest period that a phrase such as "in 2024" names.
_VAGUENESS = timedelta(days=366)

_Rival = tuple[Assertion, Contradiction]


def reconcile(
    assertions: Sequence[Assertion],
    comparison: Comparison,
    given: Sequence[Decision] = (),
    *,
    decided: Collection[str] = (),
    disputed: Callable[[str], Collection[str]] = lambda _: (),
) -> list[Decision]:
    """Return every decision among the claims of one scope, which may come in any order.

    `given` holds supersessions that are on record. They bear on later repeats, and are not
    returned. The rest saves work: claims that are `decided` are not weighed against earlier
    ones again, and what a claim has `disputed` before need not be returned again.
    """
    by_id = {item.id: item for item in assertions}
    due = defaultdict(list)
    for decision in given:
        if decision.winner in by_id and decision.loser in by_id:
            last = max(by_id[decision.winner], by_id[decision.loser], key=precedence)
            due[last.id].append(decision)
    ledger = _Ledger(comparison)
    for item in sorted(assertions, key=precedence):
        if item.id not in decided:
            overruled = [by_id[d.loser] for d in due[item.id] if d.winner == item.id]
            ledger.weigh(item, overruled, disputed(item.id))
        ledger.admit(item)
        for decision in due[item.id]:
            ledger.record(by_id[decision.winner], by_id[decision.loser], decision)
    on_record = {*given}
    return [decision for decision in ledger.decisions() if decision not in on_record]


def at_odds(earlier: Assertion, later: Assertion, comparison: Comparison) -> bool:
    """Return whether the rules would decide anything between two claims, if they were alone."""
    if not _comparable(earlier, later) or {*later.keys.active}.isdisjoint(earlier.keys.every):
        return False
    conflict = comparison.contradiction(earlier.content, later.content)
    return conflict is not None and _decide(earlier, later, conflict) is not None


class _Ledger:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._open: defaultdict[str, dict[str, Assertion]] = defaultdict(dict)
        self._fallen: defaultdict[str, dict[tuple[object, ...], Assertion]] = defaultdict(dict)
        self._winners: defaultdict[str, list[tuple[Assertion, Decision]]] = defaultdict(list)
        self._disputes: list[Decision] = []

    def decisions(self) -> list[Decision]:
        found = [decision for losses in self._winners.values() for _, decision in losses]
        found += self._disputes
        return sorted(found, key=lambda decision: (decision.loser, decision.winner))

    def weigh(
        self, later: Assertion, overruled: list[Assertion], disputed: Collection[str]
    ) -> None:
        """Weigh a claim against earlier ones. People have said that it replaces `overruled`."""
        if not self._hold_down_repeat(later):
            self._meet_rivals(later, overruled, disputed)

    def admit(self, later: Assertion) -> None:
        """Let later claims find this one by its keys."""
        for key in later.keys.every:
            self._open[key][later.id] = later

    def _hold_down_repeat(self, later: Assertion) -> bool:
        """Supersede an old claim that is merely fed again."""
        if later.content.has(Cue.RETURN, Cue.STILL):
            return False
        fallen = {old.id: old for key in later.keys.every for old in self._fallen[key].values()}
        repeated = [old for old in fallen.values() if self._repeats(old, later)]
        if not repeated or self._is_standing(later):
            return False
        winner, first = self._winners[max(repeated, key=precedence).id][0]
        began = later.content.valid_from or later.said_at
        if later.dated and began >= first.effective_at:
            return False
        self.record(
            winner, later, Decision(first.kind, winner.id, later.id, "repeated", first.effective_at)
        )
        return True

    def _repeats(self, old: Assertion, later: Assertion) -> bool:
        """Return whether `later` adds nothing to `old`, not even a new word of a change."""
        was, now = old.content, later.content
        reworded = (was.cues, was.value) != (now.cues, now.value)
        fresh = reworded and now.has(Cue.CHANGE, Cue.CORRECTION)
        return old.source != later.source and not fresh and self._comparison.same(was, now)

    def _is_standing(self, later: Assertion) -> bool:
        """Return whether the same thing was said in a way that made it true again."""
        return any(
            other.id not in self._winners
            and other.origin != "document"
            and self._comparison.same(other.content, later.content)
            for key in later.keys.active
            for other in self._open[key].values()
        )

    def _meet_rivals(
        self, later: Assertion, overruled: list[Assertion], disputed: Collection[str]
    ) -> None:
        # What a change, or a note on a document, does to one rival depends on its other rivals.
        changing = not later.content.positive or later.content.has(Cue.CHANGE, Cue.CORRECTION)
        skipped = () if changing else disputed
        rivals = {
            old.id: old
            for key in later.keys.active
            for old in self._open[key].values()
            if old.id not in skipped or old.origin == "document" or old.content.section
        }
        conflicts = [
            (earlier, conflict)
            for earlier in sorted(rivals.values(), key=precedence)
            if _comparable(earlier, later)
            and (conflict := self._comparison.contradiction(earlier.content, later.content))
        ]
        # "The timeout is now 60" says nothing certain if several things have a timeout.
        ambiguous = len({conflict.widened_from for _, conflict in conflicts}) > 1
        verdicts = [
            (earlier, decision)
            for earlier, conflict in _by_section(conflicts)
            if not (ambiguous and conflict.widened_from)
            and (decision := _decide(earlier, later, conflict))
        ]
        beaten = [old for old, d in verdicts if d.kind != "disputes" and d.loser == old.id]
        for earlier, decision in verdicts:
            if decision.kind == "disputes":
                self._dispute(earlier, later, decision, beaten + overruled)
            elif decision.loser == earlier.id:
                self.record(later, earlier, decision)
            else:
                self.record(earlier, later, decision)

    def _dispute(
        self, earlier: Assertion, later: Assertion, dispute: Decision, beaten: list[Assertion]
    ) -> None:
        copied = any(self._comparison.same(old.content, earlier.content) for old in beaten)
        if copied and earlier.origin == "document":
            decision = Decision(
                "supersedes", later.id, earlier.id, "repeated", dispute.effective_at
            )
            self.record(later, earlier, decision)
        elif earlier.id not in self._winners:
            self._disputes.append(dispute)

    def record(self, winner: Assertion, loser: Assertion, decision: Decision) -> None:
        """Record that one claim has lost to another. A deleted source holds nothing down."""
        if winner.deleted or winner.until:
            return
        losses = self._winners[loser.id]
        losses.append((winner, decision))
        claim = loser.content
        wording = claim.subject, claim.attribute, claim.value, claim.positive, claim.cues
        for key in loser.keys.every:
            self._fallen[key][wording, claim.section] = loser
            if len(losses) >= _MAX_WINNERS:
                self._open[key].pop(loser.id, None)


def _by_section(conflicts: list[_Rival]) -> list[_Rival]:
    """Make unsure each conflict of a note that fits several sections of one text and names none."""
    sections = defaultdict(set)
    for earlier, _ in conflicts:
        sections[earlier.source].add(earlier.content.section)
    return [
        (earlier, conflict)
        if len(sections[earlier.source] - {()}) < 2 or conflict.names_section
        else (earlier, replace(conflict, sure=False))
        for earlier, conflict in conflicts
    ]


def _comparable(earlier: Assertion, later: Assertion) -> bool:
    if earlier.origin == later.origin and later.origin in ("document", "stated"):
        return False
    if later.until or (earlier.until and (later.recorded_at or later.said_at) >= earlier.until):
        return False
    if earlier.source != later.source:
        return True
    # Within one text, a second value is part of a list unless it is marked as a change.
    other_clause = earlier.content.clause_span[0] != later.content.clause_span[0]
    changing = later.content.has(Cue.CHANGE, Cue.CORRECTION)
    return other_clause and changing and not later.content.has(Cue.FORMERLY)


def _decide(earlier: Assertion, later: Assertion, conflict: Contradiction) -> Decision | None:
    old, new = earlier.content, later.content
    began = new.valid_from or later.said_at
    if conflict.reason == PROPOSED:
        return Decision("supersedes", later.id, earlier.id, PROPOSED, began)
    if new.valid_to is not None and conflict.closes_period:
        return Decision("supersedes", later.id, earlier.id, "ended", new.valid_to)
    if old.valid_to is not None and old.valid_to <= began and new.positive:
        return None
    if _is_late(earlier, later):
        # With no date on the earlier claim, which of the two came first is only a guess.
        if not (new.positive and conflict.sure and (old.valid_from or earlier.dated)):
            return None
        since = old.valid_from or earlier.said_at
        return Decision("supersedes", earlier.id, later.id, "late_evidence", since)
    cued = new.has(Cue.CHANGE, Cue.CORRECTION)
    same_author = earlier.author == later.author
    outdated_note = earlier.origin == "document" and old.has(Cue.CHANGE) and not cued
    temporary = new.valid_to is not None and old.valid_to is None and later.origin != "stated"
    if not conflict.sure or new.has(Cue.HEDGE) or outdated_note or temporary:
        return Decision("disputes", later.id, earlier.id, "unclear", began)
    if not same_author and (not cued or conflict.widened_from):
        reason = "unclear" if cued else "equal_weight"
        return Decision("disputes", later.id, earlier.id, reason, began)
    if new.has(Cue.CORRECTION) and not new.has(Cue.ENDED, Cue.FORMERLY, Cue.ARRIVAL):
        return Decision("retracts", later.id, earlier.id, "corrected", began)
    reason = "document_corrected" if earlier.origin == "document" else conflict.reason
    return Decision("supersedes", later.id, earlier.id, reason, began)


def _is_late(earlier: Assertion, later: Assertion) -> bool:
    """Return whether the later claim tells of a time before the earlier one was true."""
    old, new = earlier.content, later.content
    if new.valid_from is None or new.has(Cue.CORRECTION):
        return False
    if old.valid_from is not None:
        return new.valid_from < old.valid_from
    if not new.has(Cue.ARRIVAL, Cue.ENDED) and new.valid_to is None:
        return False
    if earlier.dated:
        return new.valid_from + _VAGUENESS < earlier.said_at
    return new.positive and new.valid_from + _UNDATED_AGE < earlier.said_at
