"""Turning a request into what is to go from its Brain."""

from dataclasses import dataclass, field
from uuid import UUID

from recollect.errors import InvalidInput, NotFound
from recollect.models.erasure import ErasureRequest, FenceReach, Target
from recollect.services.access import Access
from recollect.settings import Settings
from recollect.store import claim_views, claims, erasing, sources
from recollect.store.database import Connection
from recollect.store.eligibility import Visible
from recollect.text.fingerprints.matching import Fingerprints
from recollect.text.fingerprints.tokens import tokens


@dataclass(frozen=True)
class Plan:
    """What is to go from one Brain, still in words."""

    target: Target
    receipt_scopes: list[str]
    """The scopes that a key needs to see the receipt. Empty for all of them."""
    sources: list[UUID] = field(default_factory=list)
    claims: list[UUID] = field(default_factory=list)
    scope: str | None = None
    author: str | None = None
    cut: list[str] = field(default_factory=list)
    within: list[UUID] | None = None
    clauses: list[str] = field(default_factory=list)
    """To fence as sentences of their own, wherever something is cut."""
    is_copy: bool = False


def fence_reach(access: Access, request: ErasureRequest) -> FenceReach:
    """Return where the erased text is to be barred from coming back."""
    if request.fence == "brain":
        access.require_whole_brain("fencing the whole Brain")
    return request.fence or ("scope" if request.text is None else "brain")


def plan_of(
    connection: Connection, access: Access, request: ErasureRequest, settings: Settings
) -> Plan:
    """Check that the caller may erase what a request names, and return what is to go."""
    visible = access.visible(connection)
    if request.text is not None:
        access.require_whole_brain("erasing a value")
        if len(request.text) > settings.max_query_chars or not tokens(request.text):
            raise InvalidInput("text: needs a letter or digit, and may be as long as a query")
        return Plan("text", [], cut=[request.text])
    if request.author is not None:
        return _for_author(connection, access, visible, request.author)
    if request.scope is not None:
        scopes = access.scope_ids(connection, [request.scope])
        if not scopes:
            raise NotFound("there is no such scope", code="scope_not_found")
        members = erasing.sources_in(connection, visible.brain, list(scopes.values()))
        return Plan("scope", [request.scope], list(members), scope=request.scope)

    id_ = request.source_id or request.claim_id
    target: Target = "source" if request.source_id else "claim"
    assert id_ is not None
    if erasing.tombstone(connection, visible, id_, target):
        return Plan(target, erasing.scopes_of(connection, visible.brain, [id_]))
    if request.source_id and (source := sources.read(connection, visible, id_, None)):
        return Plan("source", [source.scope], [id_])
    if request.claim_id and (revisions := claim_views.revisions(connection, visible, id_)):
        return _for_claim(connection, visible, id_, revisions[0].scope)
    raise NotFound(f"there is no such {target}", code=f"{target}_not_found")


def _for_author(connection: Connection, access: Access, visible: Visible, name: str) -> Plan:
    """A key that is limited to some scopes erases what the author wrote in those."""
    fingerprint = Fingerprints(access.brain.secret).of_author
    wanted = fingerprint(name)

    def theirs(by_author: dict[str, list[UUID]]) -> list[UUID]:
        return sorted({i for a, ids in by_author.items() if fingerprint(a) == wanted for i in ids})

    stated = theirs(erasing.stated_claims_by_author(connection, visible))
    within = theirs(erasing.sources_by_author(connection, visible))
    return Plan("author", access.scopes or [], claims=stated, author=name, within=within)


def _for_claim(connection: Connection, visible: Visible, claim_id: UUID, scope: str) -> Plan:
    """Its own words are cut from its source. A clause that says more keeps the rest."""
    brain = visible.brain
    cut, within, said = [], [], []
    for claim in claims.revisions(connection, brain, [claim_id]):
        if claim.origin == "stated" or claim.source_id is None or claim.version_id is None:
            continue
        versions = erasing.versions(connection, visible, [claim.source_id])
        (text,) = [version.source.text for version in versions if version.id == claim.version_id]
        ours = claim.content
        others = claims.revisions(
            connection, brain, erasing.claims_of(connection, brain, [claim.version_id])
        )
        shared = any(
            o.id != claim_id and o.content.clause_span[0] == ours.clause_span[0] for o in others
        )
        said.append(text[slice(*ours.clause_span)])
        cut.append(text[ours.start : ours.end] if shared else said[-1])
        within.append(claim.source_id)
    notes = list(erasing.notes_of(connection, brain, [claim_id]))
    return Plan("claim", [scope], notes, [claim_id], cut=cut, within=within, clauses=said)
