"""Commands that manage Brains, members and keys."""

import re
from datetime import UTC, datetime, timedelta
from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json, in_brain, segment
from recollect.errors import InvalidInput
from recollect_api.cli.options import AsJson, Yes, argument, given, option, require_consent
from recollect_api.cli.output import line, show_json, show_list, tell
from recollect_api.cli.remote import Remote

commands = typer.Typer()
brains = typer.Typer(help="Create, list and delete Brains.", no_args_is_help=True)
members = typer.Typer(help="Add, list and remove a team's members.", no_args_is_help=True)
keys = typer.Typer(help="Create, list and revoke API keys.", no_args_is_help=True)
for name, group in (("brains", brains), ("members", members), ("keys", keys)):
    commands.add_typer(group, name=name)

Grants = Annotated[
    list[str],
    option(
        "GRANT",
        "BRAIN:ROLE or BRAIN:ROLE:SCOPE,SCOPE, as reader, writer or admin; repeatable.",
        "--grant",
    ),
]
Expires = Annotated[
    str | None, option("TIME", "A time, or hours or days from now: 12h, 90d.", "--expires-at")
]
BrainName = Annotated[str, argument("NAME", "The Brain's name.")]
Member = Annotated[str, argument("MEMBER", "The member's name.")]


@brains.command("create")
def create_brain(name: BrainName) -> None:
    """Create a Brain."""
    line(f"Created {Remote().call('POST', '/v1/brains', {'name': name})['name']}")


@brains.command("list")
def list_brains(as_json: AsJson = False) -> None:
    """List the Brains that the key can see."""
    found = Remote().items("/v1/brains")
    show_list(found, as_json, lambda one: [one["name"], f"created {one['created_at'][:10]}"])


@brains.command("delete")
def delete_brain(name: BrainName, yes: Yes = False) -> None:
    """Erase a whole Brain."""
    remote, path = Remote(), in_brain(name)
    sources = remote.call("GET", f"{path}/status")["counts"]["sources"]
    require_consent(f"Erase {name} and its {sources:,} sources for good?", yes)
    remote.call("DELETE", path)
    line(f"Deleted {name}")


@members.command("add")
def add_member(
    member: Member, grants: Grants, expires: Expires = None, as_json: AsJson = False
) -> None:
    """Give someone access, by making a key in their name."""
    create_key(member, grants, member, expires, as_json)


@members.command("list")
def list_members(as_json: AsJson = False) -> None:
    """List who has access, and to what."""
    found = Remote().items("/v1/members")
    show_list(found, as_json, lambda m: [m["name"], f"keys: {m['keys']}", _grants(m)])


@members.command("remove")
def remove_member(
    member: Member, brain: Annotated[str | None, option("NAME", "Only from this Brain.")] = None
) -> None:
    """Take a member's access away at once. What they wrote stays."""
    done = Remote().call("DELETE", f"/v1/members/{segment(member)}", brain=brain)
    line(f"Grants withdrawn: {done['grants']}, keys revoked: {done['revoked_keys']}")


@keys.command("create")
def create_key(
    name: Annotated[str, argument("NAME", "What the key is for.")],
    grants: Grants,
    member: Annotated[str | None, option("NAME", "Whose it is; the key's name by default.")] = None,
    expires: Expires = None,
    as_json: AsJson = False,
) -> None:
    """Make a key, and print it this once."""
    request = given(name=name, member=member, expires_at=expires and _time(expires))
    made = Remote().call("POST", "/v1/keys", request | {"grants": [*map(_grant, grants)]})
    if as_json:
        show_json(made)
        return
    tell(f"Key {made['id']}. It will not be shown again:")
    line(made["key"])


@keys.command("list")
def list_keys(
    member: Annotated[str | None, option("NAME", "Only this member's.")] = None,
    as_json: AsJson = False,
) -> None:
    """List keys, without their secrets."""
    found = Remote().items("/v1/keys", member=member)
    show_list(found, as_json, lambda k: [k["id"], k["name"], k["member"], _standing(k), _grants(k)])


@keys.command("revoke")
def revoke_key(key_id: Annotated[UUID, argument("KEY_ID", "From `keys list`.")]) -> None:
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
