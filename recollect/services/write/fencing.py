"""Cutting erased text from new input."""

from collections import defaultdict
from collections.abc import Sequence

from recollect.models.sources import SourceInput
from recollect.services.write.cutting import cut_source, texts_of
from recollect.store import fences
from recollect.store.brains import Brain
from recollect.store.database import Connection
from recollect.text.fingerprints.matching import Finder, Fingerprint, Fingerprints
from recollect.text.hashing import Hasher


def without_erased_text(
    connection: Connection, brain: Brain, sources: Sequence[SourceInput]
) -> list[SourceInput]:
    """Cut from each source what a fence bars. Needs the Brain's lock, lest an erasure slip past."""
    if not (forms := fences.forms(connection, brain.id)):
        return list(sources)
    maker, hasher = Fingerprints(brain.secret), Hasher(brain.secret)
    scopes = {source.scope: hasher.entity(source.scope) for source in sources}
    anchors = maker.anchors([text for source in sources for text in texts_of(source)], forms)
    by_scope: dict[int | None, list[Fingerprint]] = defaultdict(list)
    for one, reach in fences.anchored(connection, brain.id, anchors, scopes.values()):
        for scope in [None] if reach is None else reach:
            by_scope[scope].append(one)
    everywhere = Finder(maker, by_scope[None])
    finders = {
        name: Finder(maker, by_scope[None] + by_scope[scope]) if scope in by_scope else everywhere
        for name, scope in scopes.items()
    }
    return [cut_source(source, finders[source.scope]) for source in sources]
