"""Filling a Brain by COPY, since embedding a million passages takes hours.

The worker's own code makes each passage, with its terms and names. Only the vectors are made up.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Any
from uuid import uuid4

import numpy as np
import psycopg
from numpy.typing import NDArray
from pgvector import HalfVector
from pgvector.psycopg import register_vector
from psycopg import sql

from benchmarks.mixtures import Mixer
from recollect.embedding.minilm import MiniLM
from recollect.store import brains, graph_log, passages
from recollect.store.brains import Brain
from recollect.store.database import Connection, next_ids
from recollect.store.passages import VersionToIndex
from recollect.text.hashing import Hasher
from recollect_workers.passages import Part

_BATCH = 20_000
# The length of what is added to a unit vector, so that mixtures of the same sentences differ.
_NOISE = 0.45
_INDEXES = """
    SELECT format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE NOT indisunique
        AND indrelid IN ('mentions'::regclass, 'versions'::regclass, 'passages'::regclass)
    UNION ALL
    SELECT format('ALTER TABLE postings DROP CONSTRAINT %I', conname),
        format('ALTER TABLE postings ADD CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
    FROM pg_constraint WHERE conrelid = 'postings'::regclass AND contype = 'p'
"""


@dataclass(frozen=True)
class Filler:
    """Adds mixtures to the only scope of a Brain, while no server runs."""

    url: str
    mixer: Mixer
    vectors: dict[str, NDArray[np.float32]]
    """By sentence."""

    @classmethod
    def of(cls, url: str, mixer: Mixer) -> "Filler":
        model = MiniLM()
        model.load()
        return cls(url, mixer, {s: model.embed(s).vector for part in mixer.parts for s in part})

    def fill(self, sizes: dict[str, int]) -> None:
        """Bring each of these Brains up to its number of passages."""
        with self._connected() as connection:
            with _without_indexes(connection), ProcessPoolExecutor() as pool:
                for name, size in sizes.items():
                    brain = brains.by_name(connection, name)
                    assert brain is not None
                    query = "SELECT id, live_passages FROM scopes WHERE brain_id = %s"
                    ((scope, held),) = connection.execute(query, (brain.id,))
                    counts = [min(_BATCH, size - at) for at in range(held, size, _BATCH)]
                    jobs = [pool.submit(self._add, brain, scope, *one) for one in enumerate(counts)]
                    graph_log.append(connection, brain.id, [i for j in jobs for i in j.result()])
            for brain_id in brains.ids_by_uid(connection).values():
                passages.repair(connection, brain_id)
            connection.execute("VACUUM ANALYZE")

    @contextmanager
    def _connected(self) -> Iterator[Connection]:
        with psycopg.connect(self.url, autocommit=True) as connection:
            register_vector(connection)
            connection.execute("SET session_replication_role = replica")
            connection.execute("SET maintenance_work_mem = '1GB'; SET work_mem = '1GB'")
            yield connection

    def _add(self, brain: Brain, scope: int, seed: int, count: int) -> list[int]:
        tables: dict[str, list[dict[str, Any]]] = {
            name: [] for name in ("sources", "versions", "passages", "mentions", "vectors")
        }
        chance, hasher, now = np.random.default_rng(seed), Hasher(brain.secret), datetime.now(UTC)
        with self._connected() as connection:
            ids = next_ids(connection, "passages", count)
            numbers = zip(next_ids(connection, "versions", count), ids, strict=True)
            mixtures = islice(self.mixer.mixtures(seed), count)
            for (number, id_), (source, said) in zip(numbers, mixtures, strict=True):
                uid, title, text = uuid4(), source["title"], source["text"]
                version = VersionToIndex(
                    number, uid, "document", title, text, None, None, None, [], {}
                )
                (new,) = Part(version, 0, scope, hasher).passages()
                tables["sources"].append({"id": uid})
                tables["versions"].append(
                    {"id": number, "source_id": uid, "version": 1, "kind": "document", **source}
                    | {"tags": [], "metadata": {}, "written_by": "owner", "recorded_at": now}
                    | {"content_digest": os.urandom(32), "details_digest": os.urandom(32)}
                )
                fields = {**vars(new), "id": id_, "live": True}
                fields["start_at"] = fields.pop("start")
                tables["mentions"] += [
                    {**vars(one), "passage_id": id_, "digest": new.digest if one.about else None}
                    for one in new.mentions
                ]
                tables["passages"].append({k: v for k, v in fields.items() if k != "mentions"})
                vector = HalfVector(self._vector(said, chance))
                tables["vectors"].append(
                    {"passage_id": id_, "space_id": brain.space_id, "embedding": vector}
                )
            for table, rows in tables.items():
                owned = [{**row, "brain_id": brain.id, "scope_id": scope} for row in rows]
                _copy(connection, table, [*owned[0]], (row.values() for row in owned))
            connection.execute(
                "INSERT INTO postings SELECT t.term, id, brain_id, scope_id, t.weight, true"
                " FROM passages, unnest(terms, weights) t (term, weight)"
                " WHERE brain_id = %s AND id = ANY(%s)",
                (brain.id, ids),
            )
        return ids

    def _vector(self, said: Sequence[str], chance: np.random.Generator) -> NDArray[np.float32]:
        """Average the sentences' real vectors, the first counting double, and add some noise."""
        mean = _unit(sum(self.vectors[one] for one in (said[0], *said)))
        return _unit(mean + _NOISE * _unit(chance.standard_normal(len(mean))))


def _unit(vector: Any) -> NDArray[np.float32]:
    return np.asarray(vector / np.linalg.norm(vector), np.float32)


def _copy(connection: Connection, table: str, names: list[str], rows: Iterable[Any]) -> None:
    parts = sql.Identifier(table), sql.SQL(", ").join(map(sql.Identifier, names))
    columns = connection.execute(sql.SQL("SELECT {1} FROM {0} LIMIT 0").format(*parts)).description
    with connection.cursor().copy(sql.SQL("COPY {} ({}) FROM STDIN BINARY").format(*parts)) as copy:
        copy.set_types([one.type_code for one in columns or ()])
        for row in rows:
            copy.write_row(tuple(row))


@contextmanager
def _without_indexes(connection: Connection) -> Iterator[None]:
    """Building an index at the end is many times as fast as adding to it."""
    indexes = connection.execute(_INDEXES).fetchall()
    for drop, _ in indexes:
        connection.execute(drop)
    yield
    for _, create in indexes:
        connection.execute(create)
