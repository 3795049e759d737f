"""Choosing a Brain's embedder, and following the server's when that changes."""

from recollect.errors import NotFound
from recollect.models.base import Page, PageQuery
from recollect.models.embedders import EmbedderChoice, EmbedderInfo, ProviderCall, SpaceInfo
from recollect.services.access import Access
from recollect.services.admin.model_choice import give_consent, trying_the_provider
from recollect.services.cursors import paged, position
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, ledger, progress, spaces
from recollect.store.eligibility import Visible
from recollect.store.wall import EVERY_BRAIN


def follow_the_server(runtime: Runtime) -> None:
    """Start every Brain that uses no provider on its way to the server's own model."""
    local = runtime.embedders.local_id
    with runtime.database.connection(EVERY_BRAIN) as connection:
        on_another_model = spaces.on_another_model(connection, local)
    for brain_id in on_another_model:
        with runtime.database.transaction(brain_id) as connection:
            brains.lock(connection, brain_id)
            if brain := brains.by_id(connection, brain_id):
                off = runtime.embedders.space(brain.space_id).remote
                spaces.head_for(connection, brain_id, local, at_once=off)


def choose_embedder(runtime: Runtime, access: Access, choice: EmbedderChoice) -> EmbedderInfo:
    """Turning the provider off holds at once, so the new space is searched while it fills."""
    access.require_whole_brain("choosing the embedder")
    brain, space = access.brain.id, runtime.embedders.local_id
    if choice.token_ceiling:
        with trying_the_provider():
            space = runtime.embedders.provider_space(brain, choice.token_ceiling)
    with runtime.database.transaction(brain) as connection:
        access = access.locked(connection)
        consents = {*access.brain.consents} - {"embeddings"}
        consents.update(["embeddings"] if choice.provider else [])
        give_consent(connection, access, consents, choice.token_ceiling)
        off = not choice.provider and runtime.embedders.space(access.brain.space_id).remote
        spaces.head_for(connection, brain, space, at_once=off)
        action = "provider.turned_on" if choice.provider else "provider.turned_off"
        audit.record(connection, brain, access.member, action)
    return describe_embedder(runtime, access)


def describe_embedder(runtime: Runtime, access: Access) -> EmbedderInfo:
    access.require_whole_brain("reading the embedder's state")
    with runtime.database.connection(access.brain.id) as connection:
        brain = brains.by_id(connection, access.brain.id)
        if brain is None:
            raise NotFound("the Brain no longer exists", code="brain_not_found")

        def described(space_id: int) -> SpaceInfo:
            space = runtime.embedders.space(space_id)
            embedded = progress.embedded(connection, Visible(brain.id), space_id)
            return SpaceInfo(
                model=space.model, provider=space.remote, width=space.width, embedded=embedded
            )

        return EmbedderInfo(
            active=described(brain.space_id),
            next=described(brain.next_space_id) if brain.next_space_id else None,
            passages=progress.progress(connection, Visible(brain.id)).passages,
            token_ceiling=brain.token_ceiling,
            tokens_this_month=ledger.spent(connection, brain.id),
        )


def list_calls(runtime: Runtime, access: Access, query: PageQuery) -> Page[ProviderCall]:
    access.require_whole_brain("reading the provider's ledger")
    with runtime.database.connection(access.brain.id) as connection:
        return paged(
            ledger.listing(connection, access.brain.id, position(query.cursor), query.limit)
        )
