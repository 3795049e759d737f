"""Keys, roles and scopes."""

import re
from uuid import uuid4

import httpx
import pytest

from tests.support import as_member, put, refusal, sql, texts


def test_every_route_but_health_needs_a_key(server, brain):
    paths = server.http.get("/openapi.json").json()["paths"]
    revoked = as_member(brain, "admin")
    assert server.http.delete(f"/v1/keys/{revoked.key_id}").status_code == 204
    stranger = httpx.Client(base_url=server.http.base_url, trust_env=False)
    assert stranger.get("/healthz").status_code == 200
    assert len(paths) > 10
    for template in paths.keys() - {"/healthz", "/readyz"}:
        path = re.sub(r"{\w+}", str(uuid4()), template.replace("{name}", brain.name))
        for method in paths[template]:
            for client in (stranger, revoked.http):
                refusal(client.request(method, path), 401, "unauthorized")
            as_owner = server.http.request(method, path.replace(brain.name, "missing"))
            assert as_owner.status_code != 401


@pytest.mark.parametrize(
    ("role", "may_write", "may_audit"),
    [("reader", False, False), ("writer", True, False), ("admin", True, True)],
)
def test_roles(brain, role, may_write, may_audit):
    put(brain, "The kettle is red.")
    member = as_member(brain, role)
    assert texts(member, "kettle") == ["The kettle is red."]
    assert member.attempt("sources", sources=[{"text": "x"}]).status_code == (
        202 if may_write else 403
    )
    assert member.http.get(f"{brain.path}/audit").status_code == (200 if may_audit else 403)
    refusal(member.http.post("/v1/brains", json={"name": "mine"}), 403)


def test_another_brain_does_not_exist(server, brain):
    other = server.brain()
    (theirs,) = put(other, "Theirs.")
    member = as_member(brain, "admin")
    refusal(member.http.get(f"{other.path}/status"), 404, "brain_not_found")
    refusal(member.http.get(f"{brain.path}/sources/{theirs['id']}"), 404, "source_not_found")
    assert [one["name"] for one in member.http.get("/v1/brains").json()["items"]] == [brain.name]
    assert other.get(f"sources/{theirs['id']}")["text"] == "Theirs."


def test_a_scope_limit_holds_everywhere(brain):
    (inside,) = put(brain, "The kettle from Norden is red.", scope="a")
    (outside,) = put(brain, "The kettle from Norden is stolen.", scope="b")
    member = as_member(brain, "admin", scopes=["a"])
    assert texts(member, "kettle") == ["The kettle from Norden is red."]
    assert [item["id"] for item in member.get("sources")["items"]] == [inside["id"]]
    status = member.get("status")
    assert status["counts"]["sources"] == status["coverage"]["graph"]["indexed"] == 1
    assert [event["ids"] for event in member.get("audit")["items"]] == [[inside["id"]]]
    refusal(member.http.get(f"{brain.path}/sources/{outside['id']}"), 404)
    refusal(member.attempt("recall", query="kettle", scopes=["b"]), 403, "scope_forbidden")
    refusal(member.attempt("sources", sources=[{"text": "x"}]), 403, "scope_forbidden")
    assert put(member, "Allowed.", scope="a")[0]["outcome"] == "created"


def test_nobody_grants_or_revokes_more_than_they_hold(brain):
    admin, writer = as_member(brain, "admin", scopes=["a"]), as_member(brain, "writer")
    assert as_member(admin, "reader", scopes=["a"]).get("sources")["items"] == []
    for through, scopes in ((admin, None), (admin, ["a", "b"]), (writer, ["a"])):
        grants = [{"brain": brain.name, "role": "reader", "scopes": scopes}]
        refusal(through.http.post("/v1/keys", json={"name": "x", "grants": grants}), 403)
    refusal(admin.http.delete(f"/v1/keys/{writer.key_id}"), 403)
    assert admin.http.delete(f"/v1/keys/{admin.key_id}").status_code == 204


def test_a_key_is_stored_only_as_a_hash(server, brain):
    member = as_member(brain, "reader", member="hashed-member")
    secret = member.http.headers["Authorization"].removeprefix("Bearer rk_")
    stored = (
        str(sql(server, "SELECT k::text FROM keys k")) + server.http.get("/v1/keys?limit=1000").text
    )
    assert "hashed-member" in stored
    assert secret not in stored


def test_the_audit_log_has_ids_and_no_text(brain):
    (result,) = put(as_member(brain, "writer"), {"text": "Sensitive.", "title": "Private"})
    events = brain.get("audit")["items"]
    assert [(event["actor"], event["action"]) for event in events] == [
        ("owner", "brain.created"),
        ("owner", "key.created"),
        ("ana", "source.created"),
    ]
    assert events[-1]["ids"] == [result["id"]]
    assert set(events[-1]) == {"id", "at", "actor", "action", "ids"}


def test_brain_names(server, brain):
    refusal(server.http.post("/v1/brains", json={"name": brain.name}), 409, "brain_exists")
    assert "letters" in refusal(server.http.post("/v1/brains", json={"name": "a/b"}), 422)
    refusal(server.http.get("/v1/brains/%00/status"), 404, "brain_not_found")
    refusal(server.http.get("/nowhere"), 404, "not_found")
