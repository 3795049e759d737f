"""The warnings of a preview or receipt: what an erasure could not reach."""

from collections.abc import Iterator

from recollect.models.erasure import ErasureRequest
from recollect.services.access import Access
from recollect.services.erasure import scanning
from recollect.services.erasure.executing import Effects
from recollect.store import audit, brains, keys
from recollect.store.database import Connection
from recollect.text.fingerprints.leftovers import WideSearch


def what_stays(
    connection: Connection, access: Access, request: ErasureRequest, effects: Effects
) -> Iterator[str]:
    """Yield the warnings. They draw only on what the caller's key can see."""
    if not (value := request.text or request.author):
        return
    brain, visible = access.brain, access.visible(connection)
    search = WideSearch.of(brain.secret, value)
    if request.author:
        if not (effects.erased or effects.rewritten or effects.claims):
            yield "nothing has this author"
        versions = scanning.versions_holding(connection, visible, None, [value])
        naming = {one.source_id for one in versions if scanning.holds(one.source, search)}
        if others := len(naming - effects.leftovers):
            yield f"the name stays in {others:,} of others' sources; erase it as text to cut it"
    scopes = access.scopes or brains.all_scopes(connection, brain.id)
    if any(map(search.finds, [brain.name, *scopes])):
        yield "the name of the Brain or of a scope holds this value, and stays"
    members = audit.actors(connection, visible)
    members += keys.names_in(connection, brain.id) if access.scopes is None else []
    if any(map(search.finds, members)):
        yield "the name of a member or key holds this value, and stays"
