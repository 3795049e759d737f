"""Giving the sources of a moved file their new keys, so that they keep their ids and history."""

from collections.abc import Mapping, Sequence

from recollect.models.sources import SourceInput
from recollect.services.access import Access
from recollect.services.write.cutting import is_blank
from recollect.services.write.fencing import without_erased_text
from recollect.services.write.versioning import digests
from recollect.store import erasing
from recollect.store import sources as stored
from recollect.store.database import Connection


def follow_moves(
    connection: Connection, access: Access, sources: Sequence[SourceInput], moved: Mapping[str, str]
) -> None:
    """Rename the sources that these are about to continue. Needs the Brain's lock.

    One keeps its old key if the new one is in use, or holds text that was erased.
    """
    brain, pairs = access.brain, []
    for source, cut in zip(
        sources, without_erased_text(connection, brain, [*sources]), strict=True
    ):
        key, path = source.key or "", source.metadata.get("inside") or source.metadata.get("file")
        is_whole = cut.key == key and not is_blank(cut.text)
        if isinstance(path, str) and path in moved and key.startswith(path) and is_whole:
            before = source.model_copy(update={"key": moved[path] + key.removeprefix(path)})
            old, new = (digests(one, access.member, brain.secret).key for one in (before, source))
            pairs.append((old or b"", new or b"", key))
    wanted = [digest for old, new, _ in pairs for digest in (old, new)]
    held = {head.key_digest: head for head in stored.heads(connection, brain.id, wanted, [])}
    for old, new, key in pairs:
        if old in held and new not in held:
            held[new] = held.pop(old)
            erasing.rekey(connection, brain.id, held[new].id, key, new)
