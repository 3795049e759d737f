"""Commands that manage Brains, members and keys."""

import re
import sys
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json, segment
from recollect.errors import InvalidInput
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Yes, given, require_consent
from recollect_api.cli.output import line, show_json
from recollect_api.cli.remote import Remote

commands = typer.Typer()
brains = typer.Typer(help="Create, list and delete Brains.", no_args_is_help=True)
members = typer.Typer(help="Add, list and remove a team's members.", no_args_is_help=True)
keys = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
for name, group in (("brains", brains), ("members", members), ("keys", keys)):
    commands.add_typer(group, name=name)

Grants = Annotated[
    list[str],
    typer.Option("--grant", help="BRAIN:ROLE, or BRAIN:ROLE:SCOPE,SCOPE; repeatable."),
]
Expires = Annotated[
    str | None, typer.Option(help="A time in ISO 8601, or hours or days from now: 12h, 90d.")
]


@brains.command("create")
def create_brain(name: str) -> None:
    """Create a Brain."""
    line(f"Created {Remote().call('POST', '/v1/brains', {'name': name})['name']}")


@brains.command("list")
def list_brains(as_json: AsJson = False) -> None:
    """List the Brains that the key can see."""
    found = list(Remote().pages("/v1/brains"))
    _show(found, as_json, ([one["name"], f"created {one['created_at'][:10]}"] for one in found))


@brains.command("delete")
def delete_brain(name: str, yes: Yes = False) -> None:
    """Erase a whole Brain."""
    remote, path = Remote(), f"/v1/brains/{segment(name)}"
    sources = remote.call("GET", f"{path}/status")["counts"]["sources"]
    require_consent(f"Erase {name} and its {sources:,} sources for good?", yes)
    remote.call("DELETE", path)
    line(f"Deleted {name}")


@members.command("add")
def add_member(
    member: str, grants: Grants, expires: Expires = None, as_json: AsJson = False
) -> None:
    """Give someone access, by making a key in their name."""
    create_key(member, grants, member, expires, as_json)


@members.command("list")
def list_members(as_json: AsJson = False) -> None:
    """List who has access, and to what."""
    found = list(Remote().pages("/v1/members"))
    _show(found, as_json, ([m["name"], f"keys: {m['keys']}", _grants(m)] for m in found))


@members.command("remove")
def remove_member(
    member: str, brain: Annotated[str | None, typer.Option(help="Only from this Brain.")] = None
) -> None:
    """Take a member's access away at once. What they wrote stays."""
    done = Remote().call("DELETE", f"/v1/members/{segment(member)}", **given(brain=brain))
    line(f"Grants withdrawn: {done['grants']}, keys revoked: {done['revoked_keys']}")


@keys.command("create")
def create_key(
    name: str,
    grants: Grants,
    member: Annotated[str | None, typer.Option(help="Whose it is; NAME by default.")] = None,
    expires: Expires = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and print it this once."""
    request = given(name=name, member=member, expires_at=expires and _time(expires))
    made = Remote().call("POST", "/v1/keys", request | {"grants": [*map(_grant, grants)]})
    if as_json:
        show_json(made)
        return
    print(f"Key {made['id']}. It will not be shown again:", file=sys.stderr)
    line(made["key"])


@keys.command("list")
def list_keys(
    member: Annotated[str | None, typer.Option(help="Only this member's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List keys, without their secrets."""
    found = list(Remote().pages("/v1/keys", **given(member=member)))
    rows = ([k["id"], k["name"], k["member"], _standing(k), _grants(k)] for k in found)
    _show(found, as_json, rows)


@keys.command("revoke")
def revoke_key(key_id: UUID) -> None:
    """Revoke a key at once, on every process."""
    Remote().call("DELETE", f"/v1/keys/{key_id}")
    line("Revoked.")


def _grant(text: str) -> Json:
    brain, role, *scopes = text.split(":", 2) if ":" in text else ("", "")
    if not (brain and role):
        raise InvalidInput("--grant: write BRAIN:ROLE, or BRAIN:ROLE:SCOPE,SCOPE")
    return {"brain": brain, "role": role, "scopes": scopes[0].split(",") if scopes else None}


def _time(text: str) -> str:
    if span := re.fullmatch(r"([0-9]{1,5})([hd])", text):
        hours = int(span[1]) * (24 if span[2] == "d" else 1)
        return (datetime.now(UTC) + timedelta(hours=hours)).isoformat()
    return text


def _grants(holder: Json) -> str:
    return " ".join(
        f"{grant['brain']}:{grant['role']}"
        + ("" if grant["scopes"] is None else ":" + ",".join(grant["scopes"]))
        for grant in holder["grants"]
    )


def _standing(key: Json) -> str:
    if key["revoked_at"] or not key["expires_at"]:
        return "revoked" if key["revoked_at"] else "active"
    passed = datetime.fromisoformat(key["expires_at"]) <= datetime.now(UTC)
    return f"{'expired' if passed else 'expires'} {key['expires_at'][:10]}"


def _show(found: list[Json], as_json: bool, rows: Iterable[Sequence[str]]) -> None:
    if as_json:
        show_json({"items": found})
        return
    table = [[one_line(cell, 1000) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        line("  ".join(map(str.ljust, row, widths)).rstrip())
    if not table:
        print("There are none.", file=sys.stderr)
