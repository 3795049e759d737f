"""Vector spaces, and moving a Brain from one to another."""

from dataclasses import dataclass

from psycopg.types.json import Jsonb

from recollect.embedding.space import Recipe, Space
from recollect.models.status import JobKind
from recollect.store.database import Connection, column, rows, value
from recollect.store.jobs import PASSAGES_PER_JOB
from recollect.store.notices import announce

_KIND = "CASE WHEN provider = 'local' THEN 'embed' ELSE 'provider' END"
# A recall that began before a switch still finds the old vectors.
_TIDY_AT = "now() + interval '30 s'"


@dataclass(frozen=True)
class Target:
    """A space that a Brain's new passages need vectors in."""

    space_id: int
    kind: JobKind


def register(connection: Connection, space: Space) -> int:
    query = """
        INSERT INTO spaces (fingerprint, width, model, provider, recipe, slope, intercept)
        VALUES (
            %(fingerprint)s, %(width)s, %(model)s, %(provider)s, %(recipe)s, %(slope)s,
            %(intercept)s
        ) ON CONFLICT (fingerprint, width) DO UPDATE SET model = excluded.model RETURNING id
    """
    params = vars(space) | {"recipe": Jsonb(space.recipe.model_dump())}
    return int(
        value(connection, query, params | {"provider": "openai" if space.remote else "local"})
    )


def rename(connection: Connection, fingerprint: str, model: str, recipe: Recipe) -> int | None:
    """The id of a known space, which takes the name that its model now goes by."""
    query = """
        UPDATE spaces SET model = %(model)s, recipe = %(recipe)s
        WHERE fingerprint = %(fingerprint)s RETURNING id
    """
    params = {"fingerprint": fingerprint, "model": model, "recipe": Jsonb(recipe.model_dump())}
    known: int | None = value(connection, query, params)
    return known


def by_id(connection: Connection, space_id: int) -> Space:
    query = (
        "SELECT model, fingerprint, width, recipe, slope, intercept FROM spaces WHERE id = %(id)s"
    )
    (row,) = rows(connection, dict, query, {"id": space_id})
    return Space(recipe=Recipe(**row.pop("recipe")), **row)


def in_use(connection: Connection) -> list[int]:
    return column(connection, "SELECT DISTINCT space_id FROM brains", {})


def targets(connection: Connection, brain: int) -> list[Target]:
    query = f"""
        SELECT s.id AS space_id, {_KIND} AS kind FROM brains b, spaces s
        WHERE b.id = %(brain)s AND s.id IN (b.space_id, b.next_space_id) ORDER BY s.id
    """
    return rows(connection, Target, query, {"brain": brain})


def on_another_model(connection: Connection, local: int) -> list[int]:
    """The Brains without the provider that are neither in this space nor on their way to it."""
    query = """
        SELECT id FROM brains
        WHERE 'embeddings' <> ALL(consents) AND coalesce(next_space_id, space_id) <> %(local)s
        ORDER BY id
    """
    return column(connection, query, {"local": local})


def changing(connection: Connection) -> list[int]:
    """The Brains that may be ready to switch, or to drop old vectors."""
    query = """
        SELECT id FROM brains b WHERE (next_space_id IS NOT NULL OR tidy_at IS NOT NULL) AND (
            tidy_at <= now() OR next_space_id IS NOT NULL AND NOT EXISTS (
                SELECT FROM jobs WHERE brain_id = b.id AND space_id = b.next_space_id OFFSET 0
            )
        )
    """
    return column(connection, query, {})


def head_for(connection: Connection, brain: int, space: int, *, at_once: bool = False) -> None:
    """Queue what the space lacks. It is scored once that is done, or `at_once`. Needs the lock."""
    params = {"brain": brain, "space": space, "at_once": at_once}
    connection.execute(
        f"""
        UPDATE brains SET tidy_at = {_TIDY_AT},
            space_id = CASE WHEN %(at_once)s THEN %(space)s ELSE space_id END,
            next_space_id = CASE WHEN NOT %(at_once)s THEN nullif(%(space)s, space_id) END
        WHERE id = %(brain)s
        """,
        params,
    )
    connection.execute(
        """
        DELETE FROM jobs WHERE brain_id = %(brain)s AND CASE WHEN space_id = %(space)s
            THEN lease IS NULL ELSE space_id <> (SELECT space_id FROM brains WHERE id = %(brain)s)
        END
        """,
        params,
    )
    _queue_missing(connection, brain, space)
    advance(connection, brain)


def advance(connection: Connection, brain: int) -> None:
    """Switch if the next space is complete, and drop old vectors once due. Needs the lock."""
    params = {"brain": brain}
    query = """
        SELECT next_space_id FROM brains b WHERE id = %(brain)s
            AND NOT EXISTS (SELECT FROM jobs WHERE brain_id = b.id AND space_id = b.next_space_id)
    """
    filled = value(connection, query, params)
    if filled is not None and not _queue_missing(connection, brain, filled):
        connection.execute(
            f"""
            UPDATE brains SET space_id = next_space_id, next_space_id = NULL, tidy_at = {_TIDY_AT}
            WHERE id = %(brain)s
            """,
            params,
        )
        connection.execute(
            "DELETE FROM jobs WHERE brain_id = %s AND space_id <> %s", (brain, filled)
        )
    connection.execute(
        """
        WITH due AS (
            UPDATE brains SET tidy_at = NULL WHERE id = %(brain)s AND tidy_at <= now()
            RETURNING space_id, coalesce(next_space_id, space_id) AS next
        )
        DELETE FROM vectors x USING due
        WHERE x.brain_id = %(brain)s AND x.space_id NOT IN (due.space_id, due.next)
        """,
        params,
    )


def _queue_missing(connection: Connection, brain: int, space: int) -> int:
    queued = connection.execute(
        f"""
        INSERT INTO jobs (brain_id, kind, space_id, version_id, scope_id, bulk, cost, passage_ids)
        SELECT %(brain)s, (SELECT {_KIND} FROM spaces WHERE id = %(space)s), %(space)s,
            version_id, scope_id, true, sum(end_at - start_at), array_agg(id ORDER BY id)
        FROM (
            SELECT id, version_id, scope_id, start_at, end_at,
                (row_number() OVER (PARTITION BY version_id ORDER BY id) - 1) AS place
            FROM passages p WHERE brain_id = %(brain)s AND NOT EXISTS (
                SELECT FROM vectors WHERE brain_id = p.brain_id AND passage_id = p.id
                    AND space_id = %(space)s OFFSET 0
            )
        ) missing
        GROUP BY version_id, scope_id, place / {PASSAGES_PER_JOB} ORDER BY version_id
        ON CONFLICT DO NOTHING
        """,
        {"brain": brain, "space": space},
    )
    announce(connection, brain)
    return queued.rowcount
