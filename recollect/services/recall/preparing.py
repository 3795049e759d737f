"""Getting from the process's runtime to the values that the stages of a recall take."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from recollect.models.recall import Route
from recollect.search.indexes import Indexes
from recollect.search.query import Query, read_query, split_query
from recollect.services.process.runtime import Runtime
from recollect.store.brains import Brain
from recollect.store.progress import progress
from recollect.store.search import Search
from recollect.text.hashing import Hasher

# The model lets go of the interpreter's lock, so a query is embedded while its words are looked up.
_EMBEDDERS = ThreadPoolExecutor(16, thread_name_prefix="query")


def prepare(
    runtime: Runtime, brain: Brain, search: Search, text: str, routes: Collection[Route]
) -> tuple[Indexes, Query]:
    """Start to embed a query, and meanwhile weigh its words against the Brain's postings."""
    space = runtime.embedders.space(brain.space_id)
    embedding, problem = None, None
    if "semantic" in routes and not (problem := runtime.embedder_problem(brain)):
        embedding = _EMBEDDERS.submit(runtime.embedders.query, brain.id, brain.space_id, text)

    indexed, hasher = progress(search.connection, search.eligible.visible), Hasher(brain.secret)
    terms = split_query(text, hasher)
    postings = runtime.terms.postings(
        runtime.database, search, brain.uid, indexed, terms.ids.values()
    )
    now = search.eligible.params["valid_at"] or datetime.now(UTC)
    query = read_query(text, terms, postings, hasher, indexed.passages, now)
    indexes = Indexes(
        brain=brain,
        routes=frozenset(routes),
        progress=indexed,
        search=search,
        graph=runtime.graph,
        vectors=runtime.vectors,
        space=space,
        query_embedding=embedding,
        embedder_problem=problem,
    )
    return indexes, query
