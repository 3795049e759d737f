"""What each Brain may use a provider for, and what it has spent there."""

from collections.abc import Collection

from recollect.models.embedders import CONSENT_FOR, CallPurpose, Consent, ProviderCall
from recollect.provider.endpoint import Call
from recollect.store.database import Connection, page, value

_MONTH = "date_trunc('month', {})::date"


def set_consents(
    connection: Connection, brain: int, consents: Collection[Consent], ceiling: int | None
) -> None:
    query = "UPDATE brains SET consents = %s, token_ceiling = %s WHERE id = %s"
    connection.execute(query, (sorted(consents), ceiling, brain))


def set_chat_model(connection: Connection, brain: int, fingerprint: str) -> None:
    connection.execute("UPDATE brains SET chat_model = %s WHERE id = %s", (fingerprint, brain))


def set_hiding(connection: Connection, brain: int, hides: bool) -> None:
    connection.execute("UPDATE brains SET proposals_hide = %s WHERE id = %s", (hides, brain))


def ceiling_for(connection: Connection, brain: int, purpose: CallPurpose) -> int | None:
    """Return a Brain's ceiling, or None unless it has consented to calls with this purpose."""
    query = "SELECT token_ceiling FROM brains WHERE id = %(brain)s AND %(consent)s = ANY(consents)"
    ceiling: int | None = value(
        connection, query, {"brain": brain, "consent": CONSENT_FOR[purpose]}
    )
    return ceiling


def reserve(connection: Connection, brain: int, call: Call, ceiling: int) -> int | None:
    """Enter a call, and return its id, or None if it could pass the ceiling."""
    params = {**call._asdict(), "brain": brain, "ceiling": ceiling}
    counting = f"""
        INSERT INTO provider_months AS m (brain_id, month, tokens)
        VALUES (%(brain)s, {_MONTH.format("now()")}, %(tokens)s)
        ON CONFLICT (brain_id, month) DO UPDATE SET tokens = m.tokens + excluded.tokens
        WHERE m.tokens + excluded.tokens <= %(ceiling)s
    """
    entering = """
        INSERT INTO provider_calls (brain_id, model, purpose, inputs, tokens)
        VALUES (%(brain)s, %(model)s, %(purpose)s, %(inputs)s, %(tokens)s) RETURNING id
    """
    with connection.transaction():
        fits = call.tokens <= ceiling and connection.execute(counting, params).rowcount
        return int(value(connection, entering, params)) if fits else None


def close(connection: Connection, brain: int, call: int, tokens: int, *, answered: bool) -> None:
    """Replace what was reserved by what the call cost."""
    params = {"brain": brain, "call": call, "tokens": tokens}
    entry = "brain_id = %(brain)s AND id = %(call)s"
    reserved = f"SELECT {_MONTH.format('at')}, tokens FROM provider_calls WHERE {entry}"
    with connection.transaction():
        for month, most in connection.execute(reserved, params).fetchall():
            connection.execute(
                f"UPDATE provider_calls SET tokens = %(tokens)s, outcome = %(how)s WHERE {entry}",
                params | {"how": "answered" if answered else "refused"},
            )
            connection.execute(
                "UPDATE provider_months SET tokens = tokens + %s"
                " WHERE brain_id = %s AND month = %s",
                (tokens - most, brain, month),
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
