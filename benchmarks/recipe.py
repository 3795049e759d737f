"""The common Postgres recipe as a baseline: ORed `tsvector`, pgvector's HNSW, reciprocal rank."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import psycopg
from pgvector import HalfVector
from pgvector.psycopg import register_vector
from psycopg import sql

from benchmarks.server import Server
from recollect.embedding.minilm import MiniLM
from recollect_api.local.postgres import LocalPostgres

_COPY = """
    CREATE TEMPORARY TABLE recipe AS
    SELECT p.id, v.source_id::text, p.text, x.embedding::halfvec(384),
        to_tsvector('english', concat_ws(' ', v.author, v.title, p.text)) AS words
    FROM passages p JOIN versions v ON (v.brain_id, v.id) = (p.brain_id, p.version_id)
    JOIN vectors x ON (x.brain_id, x.passage_id) = (p.brain_id, p.id)
    WHERE p.brain_id = (SELECT id FROM brains WHERE name = {});
    SET maintenance_work_mem = '1GB'; SET hnsw.ef_search = 100; SET work_mem = '32MB';
    CREATE UNIQUE INDEX ON recipe (id);
    CREATE INDEX ON recipe USING gin (words);
    CREATE INDEX ON recipe USING hnsw (embedding halfvec_ip_ops);
    ANALYZE recipe
"""
_SEARCH = """
    WITH by_words AS (
        SELECT id, row_number() OVER (ORDER BY ts_rank(words, asked) DESC) AS place
        FROM recipe,
            CAST(replace(plainto_tsquery('english', %(text)s)::text, ' & ', ' | ') AS tsquery) asked
        WHERE words @@ asked ORDER BY place LIMIT 50
    ), by_vector AS (
        SELECT id, row_number() OVER () AS place
        FROM (SELECT id FROM recipe ORDER BY embedding <#> %(vector)b LIMIT 50) nearest
    ), fused AS (
        SELECT id, sum(1.0 / (60 + place)) AS score
        FROM (TABLE by_words UNION ALL TABLE by_vector) lists GROUP BY id
        ORDER BY score DESC LIMIT 10
    )
    SELECT source_id, text FROM fused JOIN recipe USING (id) ORDER BY score DESC
"""


class Recipe:
    """It runs in this process, so unlike Recollect it pays for no HTTP."""

    def __init__(self, connection: psycopg.Connection[Any]) -> None:
        self._connection, self._model = connection, MiniLM()
        self._model.load()

    def search(self, text: str) -> list[str]:
        """The source ids of the best ten."""
        params = {"text": text, "vector": HalfVector(self._model.embed(text).vector)}
        return [id_ for id_, _ in self._connection.execute(_SEARCH, params, prepare=False)]


@contextmanager
def recipe_over(server: Server, brain: str) -> Iterator[Recipe]:
    """On a copy of a Brain's own passages and vectors, in the same Postgres."""
    with psycopg.connect(LocalPostgres(server.home).url(), autocommit=True) as connection:
        register_vector(connection)
        connection.execute("SET temp_buffers = '1GB'")
        connection.execute(sql.SQL(_COPY).format(brain))
        yield Recipe(connection)
