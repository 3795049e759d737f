"""Committing one revision of a claim: against fences, blocks and rivals, under the Brain's lock.

An accepted claim is also written as a note, through the write gate. That is how it is recalled,
cited and linked like any other evidence.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any
from uuid import UUID

from recollect.errors import ClaimConflict, Conflict, InvalidInput, NotFound
from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.comparison import Comparison
from recollect.models.claims import (
    DecisionInfo,
    OnConflict,
    Support,
)
from recollect.models.decisions import Decision, Recorded
from recollect.models.revisions import Revision
from recollect.models.sources import SourceInput
from recollect.reconciliation import rivals
from recollect.reconciliation.grouping import regroup
from recollect.reconciliation.groups import Groups, Undone
from recollect.services.access import Access
from recollect.services.claims.deciding import judge_of, reconsider
from recollect.services.write.fencing import without_erased_text
from recollect.services.write.gate import store_screened
from recollect.store import audit, brains, claims, decisions, replacements, sources
from recollect.store.database import Connection, now
from recollect.store.eligibility import Visible

_MOST_RIVALS = 1000


def _wording(claim: ExtractedClaim) -> str:
    attribute = claim.attribute.replace("_", " ")
    sentence = f"{claim.subject} {attribute} {claim.value}".removesuffix(".")
    return f"{sentence}." if claim.positive else f"It is not true that {sentence}."


def latest(connection: Connection, access: Access, claim_id: UUID, base_revision: int) -> Revision:
    """Return a claim's newest revision, which must be the one that the caller has seen."""
    found = claims.revisions(connection, access.brain.id, [claim_id])
    if (
        not found
        or found[-1].replaced_at
        or not access.visible(connection).shows(found[-1].scope_id)
    ):
        raise NotFound("there is no such claim", code="claim_not_found")
    if found[-1].revision != base_revision:
        message = f"the claim is at revision {found[-1].revision}, not {base_revision}"
        raise Conflict(message, code="stale_revision")
    return found[-1]


class ClaimChange:
    """One change to a claim, under the Brain's lock."""

    def __init__(self, connection: Connection, access: Access, comparison: Comparison) -> None:
        self._access, self._brain = access, access.brain
        self.connection = connection
        self.now = now(connection)
        self._comparison = comparison
        self._around: tuple[list[Revision], list[Recorded]] | None = None

    def resolve(self, span: Support, scope: int) -> dict[str, Any]:
        in_scope = Visible(self._brain.id, [scope])
        source = sources.read(self.connection, in_scope, span.source_id, span.version)
        if source is None:
            raise NotFound("support: no such source in the claim's scope", code="source_not_found")
        end = span.end or len(source.text)
        if not span.start < end <= len(source.text):
            raise InvalidInput("support: the span lies outside the source's text")
        return span.model_dump(mode="json") | {"version": source.version, "end": end}

    def twin(self, claim: Revision) -> UUID | None:
        for other, fell_at in self._stated_near(claim):
            if (
                other.state == claim.state
                and rivals.standing(claim, other, fell_at, self._comparison) == "same"
            ):
                return other.id
        return None

    def commit(self, claim: Revision, on_conflict: OnConflict) -> None:
        connection, brain, member = self.connection, self._brain.id, self._access.member
        if claim.state in ("proposed", "accepted"):
            self._refuse_if_fenced(claim)
            self._refuse_if_blocked(claim)
        settled = self._against_rivals(claim, on_conflict) if claim.state == "accepted" else []
        if claim.state == "accepted" and claim.version_id is None:
            claim = self._with_note(claim)
        claims.add(connection, self._brain, [claim])
        decisions.end(connection, brain, self._by_dates(claim), self.now)
        decisions.add(connection, brain, claim.scope_id, [(d, self.now) for d in settled], member)
        ids = [claim.id]
        reworded = ids if claim.action == "correct" else []
        reconsider(connection, brain, claim.scope_id, ids, self._comparison, self.now, reworded)
        if on_conflict == "supersede":
            self._overrule_text(claim)
        audit.record(connection, brain, member, f"claim.{claim.action}", [claim.id], claim.scope_id)

    def _overrule_text(self, claim: Revision) -> None:
        """Have the claim win over any plain text that disputes it or holds it down."""
        connection, brain, member = self.connection, self._brain.id, self._access.member
        losses = [
            one
            for one in decisions.involving(connection, brain, [claim.id])
            if one.loser == claim.id
            and one.kind != "disputes"
            and not (one.ended_at or one.decided_by)
        ]
        decisions.end(connection, brain, losses, self.now, member)
        others = decisions.open_disputes_of(connection, brain, claim.id)
        # In a large group, some rivals are only presumed.
        revisions = claims.revisions(connection, brain, [claim.id, *others])
        judge = judge_of(connection, brain, revisions, [], self._comparison)
        others = {other for other in others if judge(str(claim.id), str(other)) is not False}
        others.update(one.winner for one in losses)
        wins = [(self._chosen(claim, other), self.now) for other in others]
        decisions.add(connection, brain, claim.scope_id, wins, member)

    def _by_dates(self, claim: Revision) -> list[DecisionInfo]:
        """Return what this claim's dates settled, which a new revision settles afresh."""
        recorded = decisions.involving(self.connection, self._brain.id, [claim.id])
        by_dates = (one for one in recorded if one.reason == "later_date" and not one.ended_at)
        return [one for one in by_dates if claim.state == "accepted" or one.winner == claim.id]

    def _near(self, claim: Revision) -> tuple[list[Revision], list[Recorded]]:
        """Return the claims that share a key with this one, and the decisions on them and on it.

        They are read once, before anything has been changed.
        """
        if self._around is None:
            connection, brain = self.connection, self._brain.id
            ids = claims.with_keys_of(connection, self._brain, claim, _MOST_RIVALS) - {claim.id}
            near = [one for one in claims.revisions(connection, brain, ids) if not one.replaced_at]
            near.sort(key=lambda one: (one.said_at, one.arrival))
            recorded = decisions.with_groups(connection, brain, [claim.id, *ids], _MOST_RIVALS)
            self._around = near, recorded
        return self._around

    def _stated_near(self, claim: Revision) -> Iterator[tuple[Revision, datetime | None]]:
        """Yield other stated claims that were not retracted, each with when something ended it."""
        near, recorded = self._near(claim)
        notes = [one.version_id for one in near if one.origin == "stated" and one.version_id]
        declared = replacements.ends_of(self.connection, self._brain.id, notes)
        falls = defaultdict(list)
        for one in recorded:
            if one.kind != "disputes" and not one.ended_at:
                falls[one.loser].append(one)
        for other in near:
            lost = falls[other.id]
            if other.origin == "stated" and not any(one.kind == "retracts" for one in lost):
                ends = [one.effective_at for one in lost if one.winner != claim.id]
                ends += filter(None, [declared.get(other.version_id or 0)])
                yield other, min(ends, default=None)

    def _refuse_if_fenced(self, claim: Revision) -> None:
        """A claim with a part cut out would say something else, so it is refused whole."""
        scope = brains.scope_name(self.connection, self._brain.id, claim.scope_id)
        words = SourceInput(text=_wording(claim.content), scope=scope, author=claim.author)
        if without_erased_text(self.connection, self._brain, [words]) != [words]:
            raise InvalidInput("the claim holds text that was erased", code="fenced")

    def _refuse_if_blocked(self, claim: Revision) -> None:
        for other in self._near(claim)[0]:
            if other.blocked and rivals.same_fact(claim.content, other.content, self._comparison):
                message = f"this value was rejected as claim {other.id}; unblock that claim first"
                raise ClaimConflict(message, [other.id], code="value_blocked")

    def _against_rivals(self, claim: Revision, on_conflict: OnConflict) -> list[Decision]:
        """Weigh one stated claim against the others. Plain text has rules of its own."""
        near, recorded = self._near(claim)
        own = str(claim.id)
        disputes = [one.plain for one in recorded if one.kind == "disputes" and not one.ended_at]
        decided = Groups(disputes).rivals(own) | {
            str(id_)
            for one in recorded
            if claim.id in (one.winner, one.loser)
            and not (one.ended_at or one.reason == "later_date")
            for id_ in (one.winner, one.loser)
        }
        undone = Undone(recorded)
        made, equals = [], []
        for other, fell_at in self._stated_near(claim) if claim.origin == "stated" else ():
            id_ = str(other.id)
            if other.state != "accepted" or id_ in decided or undone.between(own, id_):
                continue
            standing = rivals.standing(claim, other, fell_at, self._comparison)
            if standing == "equal":
                equals.append(other.id)
            elif standing in ("later", "earlier"):
                new, old = (claim, other) if standing == "later" else (other, claim)
                since = rivals.validity(new).start
                made.append(Decision("supersedes", str(new.id), str(old.id), "later_date", since))
        if equals and on_conflict == "refuse":
            raise ClaimConflict(
                f"this conflicts with claim {', '.join(map(str, equals))}, of equal standing; "
                "choose with on_conflict, or give the two separate validity windows",
                equals,
            )
        if on_conflict == "supersede":
            return made + [self._chosen(claim, other) for other in equals]
        pairs = [Decision("disputes", own, str(id_), "equal_weight", self.now) for id_ in equals]
        if not pairs:
            return made
        judge = judge_of(
            self.connection, self._brain.id, [*near, claim], recorded, self._comparison
        )
        return made + regroup(disputes, pairs, judge)[0]

    def _chosen(self, claim: Revision, over: UUID) -> Decision:
        since = claim.content.valid_from or self.now
        return Decision("supersedes", str(claim.id), str(over), "chosen", since)

    def _with_note(self, claim: Revision) -> Revision:
        text = _wording(claim.content)
        note = SourceInput.model_construct(
            text=text,
            kind="note",
            key=f"claim:{claim.id}:{claim.revision}",
            scope=brains.scope_name(self.connection, self._brain.id, claim.scope_id),
            author=None if claim.author == self._access.member else claim.author,
            occurred_at=None if claim.said_at == self.now else claim.said_at,
        )
        (written,) = store_screened(self.connection, self._access, [note], self.now, [[]])
        assert written.id is not None, "the fences were checked first"
        version = sources.newest_version_id(self.connection, self._brain.id, written.id)
        span = replace(claim.content, start=0, end=len(text), clause=None)
        return replace(claim, content=span, version_id=version, arrival=claim.arrival or version)
