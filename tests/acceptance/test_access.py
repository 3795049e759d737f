"""Keys, roles and scopes."""

import json
from datetime import UTC, datetime, timedelta
from uuid import uuid4

from recollect_api.proof.client import connect
from tests.support import as_member, notes, put, refusal, sql, statuses, texts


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


def make_key(http, grants, **fields):
    grants = [{"brain": brain.name, "role": role} for brain, role in grants]
    made = http.post("/v1/keys", json={"name": f"m/{uuid4()}", "grants": grants, **fields})
    return made, made.is_success and connect(str(http.base_url), made.json()["key"])


def test_a_key_expires_and_so_does_all_that_it_made(server, brain):
    def hours(count):
        return (datetime.now(UTC) + timedelta(hours=count)).isoformat()

    parent, as_parent = make_key(server.http, [(brain, "admin")], expires_at=hours(1))
    child, as_child = make_key(as_parent, [(brain, "reader")])
    assert child.json()["expires_at"] == parent.json()["expires_at"]
    refusal(
        make_key(as_parent, [(brain, "reader")], expires_at=hours(2))[0], 403, "expiry_too_late"
    )
    assert "has passed" in refusal(
        make_key(as_parent, [(brain, "reader")], expires_at=hours(-1))[0], 422
    )
    assert as_child.get("/v1/me").json()["grants"][0]["role"] == "reader"
    sql(server, "UPDATE keys SET expires_at = now() WHERE id = %s", [child.json()["id"]])
    assert "expired" in refusal(as_child.get("/v1/me"), 401)


def test_an_admin_removes_a_member_from_their_own_brain_alone(server, brain):
    other, admin = server.brain(), as_member(brain, "admin").http
    _, both = make_key(server.http, [(brain, "writer"), (other, "reader")])
    name = both.get("/v1/me").json()["member"]
    _, one = make_key(server.http, [(brain, "reader")], member=name)
    (listed,) = [m for m in admin.get("/v1/members").json()["items"] if m["name"] == name]
    assert (listed["keys"], {grant["brain"] for grant in listed["grants"]}) == (2, {brain.name})
    assert other.name not in admin.get("/v1/keys").text
    assert other.name in server.http.get("/v1/keys", params={"member": name}).text

    assert admin.delete(f"/v1/members/{name}").json() == {"grants": 2, "revoked_keys": 1}
    refusal(one.get("/v1/me"), 401)
    refusal(both.get(f"{brain.path}/status"), 404)
    assert both.get(f"{other.path}/status").is_success


def test_a_note_never_supersedes_or_reveals_one_in_another_scope(brain):
    (berlin,) = notes(brain, "I live in Berlin.", scope="a", author="ana")
    limited = as_member(brain, "writer", scopes=["b"])
    assert limited.post("capture/suggest", text="I live in Berlin.", scope="b")["candidates"] == []
    notes(limited, "I moved to Lisbon.", scope="b")
    assert statuses(brain, berlin) == ["current"]
    assert limited.get("status")["counts"]["claims"] == 1
    notes(brain, "I moved to Lisbon.", scope="a", author="ana")
    assert statuses(brain, berlin) == ["superseded"]


def test_one_recall_spans_the_brains_that_a_key_may_read(server, brain):
    other, hidden = server.brain(), server.brain()
    (shared,) = put(brain, "The kettle is red.")
    brain.post("shares", source_id=shared["id"], to_brain=other.name)
    put(other, "The kettle came from Norden.")
    put(hidden, "The kettle was stolen.")
    _, http = make_key(server.http, [(brain, "reader"), (other, "reader")])
    ask = {"query": "kettle from Norden", "brains": [brain.name, other.name]}
    found = http.post("/v1/recall", json=ask).json()
    assert [item["text"] for item in found["items"]] == [
        "The kettle came from Norden.",
        "The kettle is red.",
    ]
    assert found["items"][0]["brain"] == other.name
    assert f"| Brain {other.name} |" in found["context"]
    assert found["brains"].keys() == {brain.name, other.name}
    refusal(http.post("/v1/recall", json=ask | {"brains": [brain.name, hidden.name]}), 404)


def test_commands_manage_brains_members_and_keys(server):
    def run(*words):
        return server.command(*words, check=True).stdout

    name = f"b{uuid4().hex}"
    run("brains", "create", name)
    key = run(
        "members", "add", name, f"--grant={name}:writer:user:ana,x", "--expires-at=2d"
    ).strip()
    me = connect(str(server.http.base_url), key)
    assert me.get("/v1/me").json()["grants"][0]["scopes"] == ["user:ana", "x"]
    assert f"{name}:writer:user:ana,x" in run("members", "list")
    second = json.loads(
        run("keys", "create", "ci", f"--member={name}", f"--grant={name}:reader", "--json")
    )
    run("keys", "revoke", second["id"])
    first_row, second_row = run("keys", "list", "--member", name).splitlines()
    assert "expires" in first_row and "revoked" in second_row
    assert run("members", "remove", name) == "Grants withdrawn: 1, keys revoked: 1\n"
    assert name in run("brains", "list")
    run("brains", "delete", name, "--yes")
    refusal(server.http.get(f"/v1/brains/{name}/status"), 404)
    assert "BRAIN:ROLE" in server.command("keys", "create", "x", "--grant=x").stderr
