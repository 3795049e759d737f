"""The scopes that an agent's tools use when a call names none."""

from typing import TYPE_CHECKING, NamedTuple

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput

if TYPE_CHECKING:
    from recollect import AsyncClient

_READERS = ("recall", "ask", "context", "brief", "history", "entities", "entity", "paths")


def personal_scope(identity: Json) -> str:
    """Return the scope for what applies everywhere, given the answer of `GET /v1/me`.

    The owner's is the one that is written to when no scope is named. A team's members share that
    one, so each has another.
    """
    return "default" if identity["grants"] is None else f"user:{identity['member']}"[:200].strip()


def reading_scopes(
    identity: Json, brain: str, scope: str, personal: str | None = None
) -> list[str]:
    """Return a scope and the personal one, unless the key may not read that."""
    personal = personal or personal_scope(identity)
    limits = [one["scopes"] for one in identity["grants"] or () if one["brain"] == brain]
    may_read = all(one is None or personal in one for one in limits)
    return [*dict.fromkeys([scope, personal] if may_read else [scope])]


class Workplace(NamedTuple):
    """The scope that an MCP server was started for."""

    scope: str
    personal: str | None = None
    """None for the key's own."""

    async def defaults(self, client: "AsyncClient", tool: str, arguments: Json) -> Json:
        """Return the arguments of a call, with the scopes that it leaves open filled in."""
        if tool in ("remember", "suggest"):
            scope = self.scope
            if arguments.get("everywhere"):
                if "scope" in arguments:
                    raise InvalidInput("give `scope` or `everywhere`, and not both")
                scope = self.personal or personal_scope(await client.request("GET", "/v1/me"))
            return {"scope": scope} | arguments
        if tool in _READERS and arguments.get("scopes") is None:
            identity = await client.request("GET", "/v1/me")
            scopes = reading_scopes(identity, client.brain, self.scope, self.personal)
            return arguments | {"scopes": scopes}
        return arguments
