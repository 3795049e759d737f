"""Every route and MCP tool, tried with every kind of key.

The routes and tools come from the product, so a new one fails here until it has a rule.
"""

from dataclasses import dataclass
from functools import cache
from uuid import uuid4

import pytest
from fastapi.routing import iter_route_contexts

from recollect_api.mcp.tools import TOOLS
from recollect_api.proof.client import Brain, connect
from recollect_api.server.app import create_app
from tests.support import as_member, notes, tool_request

RANK = {"reader": 1, "writer": 2, "admin": 3}
B = "/v1/brains/{name}"
REVIEW = {"base_revision": 1}
QUERY = {"query": "Where do I live? canary"}
ENDS = {"start": "{entity_id}", "end": "Oslo"}
PAIR = {"earlier": "{source_id}", "later": "{later_id}"}


@dataclass(frozen=True)
class Rule:
    needs: str
    """A role in the Brain, or `nothing`, `a key`, `an admin` of any Brain, or `the owner`."""
    body: dict | None = None
    limited: int | None = None
    """How an admin of another scope is refused, if it is."""
    foreign: int = 404
    """How an admin of another Brain is."""


ROUTES = {
    "GET /healthz": Rule("nothing"),
    "GET /readyz": Rule("nothing"),
    "GET /openapi.json": Rule("a key"),
    "GET /metrics": Rule("the owner"),
    "GET /v1/checks": Rule("the owner"),
    "GET /v1/me": Rule("a key"),
    "POST /mcp": Rule("a key", {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}),
    "POST /v1/brains": Rule("the owner", {"name": "mine"}),
    "GET /v1/brains": Rule("a key"),
    "POST /v1/recall": Rule("reader", QUERY | {"brains": ["{name}"]}),
    "POST /v1/keys": Rule(
        "admin", {"name": "k", "grants": [{"brain": "{name}", "role": "reader"}]}, 403
    ),
    "GET /v1/keys": Rule("an admin"),
    "DELETE /v1/keys/{key_id}": Rule("admin", limited=403),
    "GET /v1/members": Rule("an admin"),
    "DELETE /v1/members/{member:path}": Rule("admin", limited=404),
    f"PATCH {B}": Rule("admin", {"retention_days": None}, 403),
    f"DELETE {B}": Rule("admin", limited=403),
    f"POST {B}/sources": Rule("writer", {"sources": [{"text": "More."}]}, 403),
    f"GET {B}/sources": Rule("reader"),
    f"GET {B}/scopes": Rule("reader"),
    f"GET {B}/sources/{{source_id}}": Rule("reader", limited=404),
    f"DELETE {B}/sources/{{source_id}}": Rule("writer", limited=404),
    **{
        f"POST {B}/sources/{{source_id}}/{change}": Rule("writer", limited=404)
        for change in ("archive", "restore", "pin", "unpin")
    },
    f"POST {B}/recall": Rule("reader", QUERY | {"mode": "history"}),
    f"POST {B}/context": Rule("reader", QUERY | {"max_tokens": 900}),
    f"POST {B}/brief": Rule("reader", {"max_tokens": 900}),
    f"POST {B}/reminders": Rule("reader", {"prompt": QUERY["query"], "max_tokens": 900}),
    f"GET {B}/pages/{{page_id}}": Rule("reader", limited=404),
    f"POST {B}/settle": Rule("reader"),
    f"GET {B}/status": Rule("reader"),
    f"GET {B}/jobs": Rule("reader"),
    f"POST {B}/jobs/retry": Rule("writer"),
    f"POST {B}/maintenance": Rule("admin", limited=403),
    f"GET {B}/embedder": Rule("admin", limited=403),
    f"PUT {B}/embedder": Rule("admin", {"provider": False}, 403),
    f"GET {B}/extractor": Rule("admin", limited=403),
    f"PUT {B}/extractor": Rule("admin", {"name": "english"}, 403),
    f"GET {B}/model": Rule("admin", limited=403),
    f"PUT {B}/model": Rule("admin", {"ask": False}, 403),
    f"POST {B}/estimate": Rule("writer", {}),
    f"POST {B}/ask": Rule("reader", QUERY),
    f"GET {B}/embedder/calls": Rule("admin", limited=403),
    f"GET {B}/audit": Rule("admin"),
    f"POST {B}/claims": Rule("writer", {"subject": "a", "predicate": "b", "value": "c"}, 403),
    f"GET {B}/claims": Rule("reader"),
    f"GET {B}/claims/{{claim_id}}": Rule("reader", limited=404),
    f"GET {B}/claims/{{claim_id}}/history": Rule("reader", limited=404),
    f"POST {B}/history": Rule("reader", {"fact": "where I live"}),
    f"POST {B}/claims/{{claim_id}}/correct": Rule("writer", REVIEW | {"value": "d"}, 404),
    **{
        f"POST {B}/claims/{{claim_id}}/{review}": Rule("writer", REVIEW, 404)
        for review in ("accept", "reject", "retract", "unblock")
    },
    f"GET {B}/entities": Rule("reader"),
    f"GET {B}/entities/{{entity_id}}": Rule("reader", limited=404),
    f"POST {B}/paths": Rule("reader", ENDS, 404),
    f"GET {B}/disputes": Rule("reader"),
    f"POST {B}/disputes/{{dispute_id}}/resolve": Rule("writer", {"keep": "both"}, 404),
    f"POST {B}/decisions/{{decision_id}}/undo": Rule("writer", limited=404),
    f"POST {B}/replacements": Rule("writer", PAIR | {"keep": "both"}, 404),
    f"GET {B}/replacements": Rule("reader"),
    f"GET {B}/sources/{{source_id}}/may_replace": Rule("reader", limited=404),
    f"POST {B}/replacements/{{replacement_id}}/undo": Rule("writer", limited=404),
    f"POST {B}/sources/{{source_id}}/expire": Rule("writer", {"expires_at": "2999-01-01"}, 404),
    f"POST {B}/capture/suggest": Rule("reader", {"text": "The canary sings."}, 403),
    f"POST {B}/capture/confirm": Rule("writer", {"text": "New.", "action": "create"}, 403),
    f"POST {B}/erasures": Rule("admin", {"source_id": "{source_id}", "dry_run": True}, 404),
    f"GET {B}/erasures": Rule("admin"),
    f"GET {B}/erasures/{{erasure_id}}": Rule("admin", limited=404),
    f"POST {B}/erasures/{{erasure_id}}/verify": Rule("admin", limited=404),
    f"GET {B}/fences": Rule("admin", limited=403),
    f"DELETE {B}/fences/{{fence_id}}": Rule("admin", limited=403),
    f"POST {B}/shares": Rule("writer", {"source_id": "{source_id}", "to_brain": "{spare}"}, 404),
    f"GET {B}/export": Rule("admin", limited=403),
    f"POST {B}/import": Rule("admin", limited=403),
}
TOOL_RULES = {
    "recall": Rule("reader", QUERY),
    "ask": Rule("reader", QUERY),
    "context": Rule("reader", QUERY),
    "brief": Rule("reader", {"max_tokens": 900}),
    "open": Rule("reader", {"id": "{source_id}"}, 404),
    "history": Rule("reader", {"fact": "where I live"}),
    "entities": Rule("reader", {"q": ""}),
    "entity": Rule("reader", {"id": "{entity_id}"}, 404),
    "paths": Rule("reader", ENDS, 404),
    "suggest": Rule("reader", {"text": "The canary sings."}, 403),
    "remember": Rule("writer", {"text": "More."}, 403),
    "replace": Rule("writer", PAIR | {"action": "keep_both"}, 404),
    "forget": Rule("admin", {"source_id": "{source_id}"}, 404),
}
STATUS_OF_CODE = {"role_too_low": 403, "scope_forbidden": 403}


@cache
def served():
    """What the application routes, whether or not its OpenAPI document lists it."""
    app = create_app(runtime=None, draining=None)
    return sorted(
        f"{method} {route.path}"
        for route in iter_route_contexts(app.routes)
        for method in route.methods - {"HEAD"}
    )


@dataclass
class World:
    ids: dict
    keys: dict
    hidden: list
    """What a key for another scope or Brain must never be shown."""


def make_world(server):
    brain, spare, other = server.brain(), server.brain(), server.brain()
    source, erased, *others = notes(
        brain, "The canary sings.", "A finch nests here.", "I live in Berlin.", "I moved to Lisbon."
    )
    notes(brain, "Another canary lives in Oslo.", scope="own")
    notes(brain, "Norden ships seeds.")
    owned = {"subject": "Atlas", "predicate": "owner", "single": True, "on_conflict": "dispute"}
    claims = [brain.post("claims", **owned, value=value)["id"] for value in ("Ana", "Bo")]
    brain.settle()
    erasure = brain.post("erasures", source_id=erased)["id"]
    victim = as_member(brain, "reader", member=f"victim-{uuid4()}")
    ids = {
        "name": brain.name,
        "spare": spare.name,
        "source_id": source,
        "page_id": source,
        "claim_id": claims[0],
        "dispute_id": brain.get("disputes")["items"][0]["id"],
        "decision_id": brain.post("history", fact="Berlin")["items"][0]["decisions"][0]["id"],
        "entity_id": brain.get("entities", q="Norden")["items"][0]["id"],
        "later_id": others[1],
        "replacement_id": brain.post("replacements", earlier=source, later=others[0], keep="both")[
            "id"
        ],
        "erasure_id": erasure,
        "fence_id": erasure,
        "key_id": as_member(brain, "reader").key_id,
        "member": victim.http.get("/v1/me").json()["member"],
    }

    def key(role, where=brain, scopes=None):
        grants = [{"brain": where.name, "role": role, "scopes": scopes}]
        grants += [{"brain": spare.name, "role": "writer"}]
        made = server.http.post("/v1/keys", json={"name": role, "grants": grants}).json()
        return Brain(connect(str(server.http.base_url), made["key"]), brain.name, made["id"])

    revoked, nobody = key("admin"), key("reader")
    server.http.delete(f"/v1/keys/{revoked.key_id}")
    del nobody.http.headers["Authorization"]
    keys = {"none": nobody, "revoked": revoked, "foreign": key("admin", other)}
    keys |= {"limited": key("admin", scopes=["own"]), **{role: key(role) for role in RANK}}
    hidden = [source, erased, *others, *claims, erasure, ids["member"], "sings", "Berlin", "Atlas"]
    hidden.append("Norden")
    return World(ids, keys, hidden)


@pytest.fixture(scope="module")
def shared_world(server):
    return make_world(server)


def filled(template, ids):
    if isinstance(template, str):
        return template.replace(":path", "").format(**ids)
    if isinstance(template, list):
        return [filled(one, ids) for one in template]
    if isinstance(template, dict):
        return {name: filled(one, ids) for name, one in template.items()}
    return template


def expected(rule, who):
    """The status of the refusal, or None if the key gets through."""
    if who in ("none", "revoked") or rule.needs in ("nothing", "a key"):
        return 401 if who in ("none", "revoked") and rule.needs != "nothing" else None
    if rule.needs in ("the owner", "an admin"):
        return 403 if rule.needs == "the owner" or who in ("reader", "writer") else None
    if who in RANK:
        return 403 if RANK[who] < RANK[rule.needs] else None
    return rule.limited if who == "limited" else rule.foreign


def check(rule, world, send):
    """The keys go from the least allowed to the most, so the ids exist when they are refused."""
    for who, key in world.keys.items():
        status, text = send(key.http)
        if refusal := expected(rule, who):
            assert status == refusal, (who, text)
        else:
            # The writer's request may have made the admin's a conflict, or one with nothing to do.
            first = who != "admin" or rule.needs != "writer"
            # This server has no chat model, which only a key that gets through is told.
            if "no_model" in text:
                continue
            assert status < 300 or status == 409 or (status == 404 and not first), (who, text)
        if who in ("none", "revoked", "foreign", "limited"):
            assert [secret for secret in world.hidden if secret in text] == [], who


def test_every_rule_has_its_route_or_tool():
    assert sorted(ROUTES) == served()
    assert TOOL_RULES.keys() == TOOLS.keys()


@pytest.mark.parametrize("route", served())
def test_route(server, shared_world, route):
    rule, (method, path) = ROUTES[route], route.split()
    spoils = route == f"DELETE {B}" or route.endswith(("/resolve", "/undo"))
    spoils |= method == "DELETE" and "/sources/" in route
    world = make_world(server) if spoils else shared_world

    def send(http):
        response = http.request(method, filled(path, world.ids), json=filled(rule.body, world.ids))
        return response.status_code, response.text

    check(rule, world, send)


@pytest.mark.parametrize("tool", TOOLS)
def test_tool(shared_world, tool):
    rule, ids = TOOL_RULES[tool], shared_world.ids

    def send(http):
        response = tool_request(http, tool, f"/mcp?brain={ids['name']}", **filled(rule.body, ids))
        if response.is_error or not response.json()["result"]["isError"]:
            return response.status_code, response.text
        code = response.json()["result"]["content"][0]["text"].partition(":")[0]
        return STATUS_OF_CODE.get(code, 404 if code.endswith("not_found") else 500), response.text

    check(rule, shared_world, send)


def test_what_is_hidden_from_others_is_shown_to_those_who_may_see_it(server):
    world = make_world(server)
    admin = world.keys["admin"]
    shown = str([admin.get(route) for route in ("audit", "claims", "erasures")])
    shown += admin.recall("canary")["context"] + admin.http.get("/v1/members").text
    assert [secret for secret in world.hidden if secret not in shown] == []
    assert "Oslo" in world.keys["limited"].recall("canary")["context"]
