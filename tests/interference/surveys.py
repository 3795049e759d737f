"""Asking everything that changes nothing: the reads, and the requests that are refused."""

import re
from uuid import uuid4

from recollect.models.recall import ROUTES
from tests.interference import words

_API_LISTS = (
    *("sources", "claims", "disputes", "jobs", "audit", "erasures", "replacements", "scopes"),
)
_CONSOLE_LISTS = (
    *(
        "sources",
        "facts",
        "facts/changes",
        "facts/disputes",
        "graph",
        "graph/paths",
        "erase",
        "add",
        "ask",
    ),
    *("admin", "admin/jobs", "admin/audit", "admin/members", "admin/keys", "replacements"),
    *("admin/agents", "context", "brief"),
)
_RECALLS = (
    *({"routes": [route]} for route in ROUTES),
    {"mode": "history"},
    {"valid_at": "2024-04-01"},
    {"filter": {"tags": words.TAGS[0]}},
    {"filter": {"thread": words.THREADS[0]}},
    {"limit": 2, "max_bytes": 600},
)


def survey(tenant, chance):
    """Read through every door."""
    walk(tenant, chance)
    _state(tenant)
    _searches(tenant, chance)
    sources, claims, *_ = [_every_item(tenant, f"GET B/{name}") for name in _API_LISTS]
    for name in ("brains", "keys", "members"):
        _every_item(tenant, f"GET /v1/{name}")
    for source in chance.sample(sources, min(2, len(sources))):
        _read_source(tenant, source["id"])
    for claim in chance.sample(claims, min(2, len(claims))):
        _read_claim(tenant, claim["id"])
    _console(tenant, chance)
    tenant.send("GET B/export", {}, params={"scope": tenant.scope})


def walk(tenant, chance):
    """Read through the doors that ask the graph store."""
    tenant.call("POST B/settle", {"timeout_s": 0})
    tenant.call("GET B/status")
    for asked in ("Ana Silva", "the pager of Atlas", "Where do I live?", words.question(chance)):
        tenant.call("POST B/recall", {"query": asked})
        tenant.call("POST B/recall", {"query": asked, "routes": ["graph"]})
    _entities(tenant)


def glance(tenant, chance):
    """Read through one door of each kind."""
    tenant.call("GET B/status")
    for name in ("sources", "claims", "audit", "erasures"):
        tenant.call(f"GET B/{name}", query={"limit": 1000})
    tenant.call("GET /v1/keys")
    tenant.call("POST B/recall", {"query": "the pager of Atlas"})
    tenant.page("GET C/admin")
    tenant.tool("recall", query="the pager of Atlas")


def ids_in(brain):
    """Return an id of each kind that this key can see, or one that nothing has."""
    lists = {"source_id": "sources", "claim_id": "claims", "erasure_id": "erasures"}
    found = {name: brain.get(path)["items"] for name, path in lists.items()}
    found["dispute_id"] = brain.get("disputes")["items"]
    found["replacement_id"] = brain.get("replacements")["items"]
    found["key_id"] = brain.http.get("/v1/keys").json()["items"]
    return {name: items[0]["id"] if items else str(uuid4()) for name, items in found.items()}


def trespass(tenant, ids, scope):
    """Name another scope and its ids, which must answer as if nothing had them."""
    ids = ids | {"decision_id": ids["dispute_id"], "fence_id": ids["erasure_id"]}
    source, claim = {"source_id": ids["source_id"]}, {"claim_id": ids["claim_id"]}
    _read_source(tenant, ids["source_id"])
    _read_claim(tenant, ids["claim_id"])
    stated = {"subject": "Atlas", "predicate": "is", "value": "down", "scope": tenant.scope}
    draft = {"text": "Atlas is down.", "scope": tenant.scope}
    for route, body in [
        ("POST B/sources", {"sources": [draft | {"scope": scope}]}),
        ("POST B/recall", {"query": "Atlas", "scopes": [scope]}),
        ("POST B/context", {"max_tokens": 500, "open": [ids["source_id"]]}),
        ("POST B/settle", {"timeout_s": 0, "source_ids": [ids["source_id"]]}),
        ("POST B/history", {"fact": ids["claim_id"]}),
        ("POST B/sources/{source_id}/pin", None),
        ("DELETE B/sources/{source_id}", None),
        ("POST B/claims", stated | {"support": [source]}),
        ("POST B/claims/{claim_id}/retract", {"base_revision": 1}),
        ("POST B/disputes/{dispute_id}/resolve", {"keep": "both"}),
        ("POST B/decisions/{decision_id}/undo", None),
        ("POST B/sources", {"sources": [draft | {"replaces": [ids["source_id"]]}]}),
        ("POST B/replacements", {"earlier": ids["source_id"], "later": ids["claim_id"]}),
        ("POST B/replacements/{replacement_id}/undo", None),
        ("GET B/sources/{source_id}/may_replace", None),
        ("POST B/sources/{source_id}/expire", {"expires_at": "2024-12-31"}),
        ("POST B/capture/confirm", draft | source | {"action": "keep_both"}),
        ("POST B/shares", source | {"to_brain": tenant.spare.name}),
        *(("POST B/erasures", one) for one in (source, claim, {"scope": scope}, {"text": "Atlas"})),
        ("POST B/erasures", {"author": words.STRANGER, "dry_run": True}),
        ("GET B/erasures/{erasure_id}", None),
        ("POST B/erasures/{erasure_id}/verify", None),
        ("DELETE B/fences/{fence_id}", None),
        ("DELETE /v1/keys/{key_id}", None),
    ]:
        tenant.call(route, body, **ids)
    tenant.page("POST C/erase/{erasure_id}/lift", **ids)
    tenant.page("POST C/facts/changes/{decision_id}/reopen", **ids)
    tenant.call("GET B/claims", query=source)
    tenant.call("GET B/replacements", query=source)
    tenant.send("GET B/export", {}, params={"scope": scope})


def overreach(tenant):
    """Ask for what needs the owner, or a key for every scope."""
    for route, body in [
        ("GET /metrics", None),
        ("GET /v1/checks", None),
        ("POST /v1/brains", {"name": "another"}),
        ("PATCH B", {"retention_days": 1}),
        ("DELETE B", None),
        ("POST B/maintenance", None),
        ("GET B/embedder", None),
        ("PUT B/embedder", {"provider": False}),
        ("GET B/embedder/calls", None),
        ("GET B/model", None),
        ("PUT B/model", {"ask": False}),
        ("GET B/extractor", None),
        ("PUT B/extractor", {"name": "english"}),
        ("GET B/fences", None),
        ("GET B/export", None),
        ("POST B/import", None),
    ]:
        tenant.call(route, body)
    tenant.page("POST /console/brains", {"name": "another"})
    tenant.page("POST C/admin/maintenance")
    tenant.page("POST C/admin/delete", {"name": tenant.brain.name})


def _state(tenant):
    for route in ("/v1/me", "/healthz", "/readyz", "/openapi.json"):
        tenant.call(f"GET {route}")
    tenant.call("POST B/jobs/retry")
    listing = {"jsonrpc": "2.0", "id": "tools", "method": "tools/list"}
    tenant.send("POST /mcp", {}, json=listing, headers={"Accept": "application/json"})


def _searches(tenant, chance):
    for options in _RECALLS:
        tenant.call("POST B/recall", {"query": words.question(chance), **options})
    asked, draft = words.question(chance), {"text": words.fact(chance), "scope": tenant.scope}
    both = [tenant.brain.name, tenant.spare.name]
    tenant.call("POST /v1/recall", {"query": "the pager of Atlas", "brains": both})
    tenant.call("POST B/context", {"max_tokens": 600})
    tenant.call("POST B/context", {"max_tokens": 1500, "query": asked, "policy": "hybrid"})
    tenant.call("POST B/brief", {"max_tokens": 600})
    tenant.call("POST B/reminders", {"max_tokens": 600, "prompt": asked})
    tenant.call("POST B/history", {"fact": "where I live"})
    tenant.call("POST B/capture/suggest", draft)
    tenant.call("GET B/sources", query={"key_prefix": "handbook/", "digests": True})
    tenant.call("GET B/claims", query={"subject": chance.choice(words.PEOPLE)})
    tenant.call("POST B/estimate", {"documents": {"sources": 1, "bytes": 900}})
    tenant.call("POST B/ask", {"query": asked})
    tenant.tool("ask", query=asked)
    tenant.tool("recall", query=asked)
    # Ids differ in tokens, so the budget must not be what ends a window whose labels hold them.
    tenant.tool("context", query=asked, max_tokens=100_000)
    tenant.tool("brief", max_tokens=100_000)
    tenant.tool("history", fact=words.question(chance))
    tenant.tool("suggest", **draft)


def _every_item(tenant, route):
    page = tenant.call(route, query={"limit": 20})
    items = page["items"]
    while page["next_cursor"]:
        page = tenant.call(route, query={"limit": 20, "cursor": page["next_cursor"]})
        items += page["items"]
    return items


def _read_source(tenant, id_):
    tenant.call("GET B/sources/{source_id}", source_id=id_)
    tenant.call("GET B/pages/{page_id}", page_id=id_)
    tenant.page("GET C/sources/{source_id}", source_id=id_)
    tenant.tool("open", id=id_)


def _read_claim(tenant, id_):
    tenant.call("GET B/claims/{claim_id}", claim_id=id_)
    tenant.call("GET B/claims/{claim_id}/history", claim_id=id_)
    tenant.page("GET C/facts/{claim_id}", claim_id=id_)


def _console(tenant, chance):
    for route in ("/", "/console", "/console/brains", "C", "C/add/progress"):
        tenant.page(f"GET {route}")
    for name in _CONSOLE_LISTS:
        _two_pages(tenant, f"GET C/{name}")
    tenant.page("POST C/admin/jobs")
    tenant.page("POST C", {"query": words.question(chance), "routes": ROUTES})
    tenant.page("POST C/context", {"query": words.question(chance)})
    tenant.page("POST C/brief", {"max_tokens": 500})
    tenant.page("POST C/ask", {"query": words.question(chance)})
    tenant.page("POST C/facts", {"words": chance.choice(words.PEOPLE)})
    first = tenant.page("POST C/sources", {"words": "e"})
    for cursor in re.findall(r'"cursor" value="([\w-]+)', first):
        tenant.page("POST C/sources", {"words": "e", "cursor": cursor})


def _entities(tenant):
    found = tenant.page("POST C/graph", {"words": "Atlas"})
    for entity in re.findall(r"/graph/([0-9a-f]{16})", found)[:2]:
        tenant.page("GET C/graph/{entity}", entity=entity)
    for asked in ("", "Ana", "Atlas"):
        tenant.tool("entities", q=asked)
        listed = tenant.call("GET B/entities", query={"q": asked})["items"]
        for one in listed[:2]:
            tenant.call("GET B/entities/{entity_id}", entity_id=one["id"])
            tenant.tool("entity", id=one["id"])
    for name in words.PEOPLE[:3]:
        ends = {"start": "Atlas", "end": name}
        tenant.call("POST B/paths", ends)
        tenant.call("POST B/paths", ends | {"valid_at": "2024-04-01"})
    tenant.tool("paths", **ends)
    tenant.page("POST C/graph/paths", ends)


def _two_pages(tenant, route, **ids):
    for cursor in re.findall(r"\?cursor=([\w-]+)", tenant.page(route, **ids)):
        tenant.page(route, query={"cursor": cursor}, **ids)
