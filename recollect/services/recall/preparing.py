"""Getting from the process's runtime to the values that the stages of a recall take."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, tzinfo
from typing import NamedTuple

from recollect.models.recall import Asking, Route
from recollect.search.follow_ups import with_turns
from recollect.search.indexes import Indexes
from recollect.search.query import Query, read_query, split_query
from recollect.services.process.runtime import Runtime
from recollect.store.brains import Brain
from recollect.store.progress import progress
from recollect.store.search import Search
from recollect.text.hashing import Hasher

# The model lets go of the interpreter's lock, so a query is embedded while its words are looked up.
_EMBEDDERS = ThreadPoolExecutor(16, thread_name_prefix="query")


class Prepared(NamedTuple):
    """A query that is ready to be searched for."""

    indexes: Indexes
    query: Query
    joint: tuple[Indexes, Query] | None = None
    """The same together with the turns before it, if there are any."""


def prepare_asked(
    runtime: Runtime,
    brain: Brain,
    search: Search,
    text: str,
    routes: Collection[Route],
    asking: Asking,
) -> Prepared:
    """Prepare a query as it was asked: in a time zone, and after some turns."""
    alone = prepare(runtime, brain, search, text, routes, asking.zone)
    if text and (joint := with_turns(text, asking.conversation)):
        return Prepared(*alone, prepare(runtime, brain, search, joint, routes, asking.zone))
    return Prepared(*alone)


def prepare(
    runtime: Runtime,
    brain: Brain,
    search: Search,
    text: str,
    routes: Collection[Route],
    zone: tzinfo = UTC,
) -> tuple[Indexes, Query]:
    """Start to embed a query, and meanwhile weigh its words against the Brain's postings."""
    space = runtime.embedders.space(brain.space_id)
    embedding, problem = None, None
    if "semantic" in routes and not (problem := runtime.embedder_problem(brain)):
        embedding = _EMBEDDERS.submit(runtime.embedders.query, brain.id, brain.space_id, text)

    indexed, hasher = progress(search.connection, search.eligible.visible), Hasher(brain.secret)
    terms = split_query(text, hasher)
    postings = runtime.terms.postings(runtime.database, search, brain.uid, indexed, terms.hashes)
    now = search.eligible.params["valid_at"] or datetime.now(UTC)
    query = read_query(text, terms, postings, hasher, indexed.passages, now, zone)
    indexes = Indexes(
        brain=brain,
        routes=frozenset(routes),
        progress=indexed,
        search=search,
        database=runtime.database,
        graph=runtime.graph,
        vectors=runtime.vectors,
        space=space,
        query_embedding=embedding,
        embedder_problem=problem,
    )
    return indexes, query
