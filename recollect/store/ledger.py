"""What each Brain has spent at the embedding provider."""

from recollect.models.embedders import ProviderCall
from recollect.store.database import Connection, page, value

_MONTH = "date_trunc('month', {})::date"


def set_ceiling(connection: Connection, brain: int, tokens: int | None) -> None:
    connection.execute("UPDATE brains SET token_ceiling = %s WHERE id = %s", (tokens, brain))


def reserve(
    connection: Connection, brain: int, model: str, purpose: str, inputs: int, tokens: int
) -> int | None:
    """The call's id, or None if it could pass the Brain's ceiling or the Brain has none."""
    ceiling = "(SELECT token_ceiling FROM brains WHERE id = %(brain)s)"
    query = f"""
        WITH counted AS (
            INSERT INTO provider_months AS m (brain_id, month, tokens)
            SELECT %(brain)s, {_MONTH.format("now()")}, %(tokens)s::bigint
            WHERE %(tokens)s::bigint <= {ceiling}
            ON CONFLICT (brain_id, month) DO UPDATE SET tokens = m.tokens + excluded.tokens
            WHERE m.tokens + excluded.tokens <= {ceiling}
            RETURNING brain_id
        )
        INSERT INTO provider_calls (brain_id, model, purpose, inputs, tokens)
        SELECT brain_id, %(model)s, %(purpose)s, %(inputs)s, %(tokens)s FROM counted RETURNING id
    """
    params = {
        "brain": brain,
        "model": model,
        "purpose": purpose,
        "inputs": inputs,
        "tokens": tokens,
    }
    call: int | None = value(connection, query, params)
    return call


def close(connection: Connection, brain: int, call: int, tokens: int, *, answered: bool) -> None:
    """Replace what was reserved by what the call cost."""
    connection.execute(
        f"""
        WITH reserved AS (
            SELECT at, tokens FROM provider_calls WHERE brain_id = %(brain)s AND id = %(call)s
        ), closed AS (
            UPDATE provider_calls SET tokens = %(tokens)s, outcome = %(outcome)s
            WHERE brain_id = %(brain)s AND id = %(call)s
        )
        UPDATE provider_months m SET tokens = m.tokens - r.tokens + %(tokens)s FROM reserved r
        WHERE m.brain_id = %(brain)s AND m.month = {_MONTH.format("r.at")}
        """,
        {"brain": brain, "call": call, "tokens": tokens}
        | {"outcome": "answered" if answered else "refused"},
    )


def spent(connection: Connection, brain: int) -> int:
    """In this calendar month, in UTC."""
    query = f"""
        SELECT tokens FROM provider_months
        WHERE brain_id = %(brain)s AND month = {_MONTH.format("now()")}
    """
    return int(value(connection, query, {"brain": brain}) or 0)


def listing(
    connection: Connection, brain: int, after: int, limit: int
) -> tuple[list[ProviderCall], int | None]:
    query = """
        SELECT id AS position, * FROM provider_calls
        WHERE brain_id = %(brain)s AND id > %(after)s ORDER BY id
    """
    return page(connection, ProviderCall, query, {"brain": brain, "after": after, "limit": limit})
