"""Backup, restore, the erasure journal and compaction."""

import shutil
from contextlib import suppress

from recollect_api.proof.client import Brain
from tests.support import as_member, key_of, notes, put, refusal, sql, statuses, texts

CANARY = "Xylocanary7731"


def run(server, *words):
    result = server.command(*map(str, words))
    assert result.returncode == 0, result.stderr
    return result.stdout


def files_holding(server, word):
    roots = {server.home.path, (server.home.path / "postgres").resolve()}
    files = {path for root in roots for path in root.rglob("*") if path.is_file()}
    found = []
    for path in files:
        # A running server removes files of its own meanwhile.
        with suppress(FileNotFoundError):
            found += [path] * (word.lower().encode() in path.read_bytes().lower())
    return found


def test_an_old_backup_cannot_bring_a_value_back(new_server, tmp_path):
    server, backup = new_server(), tmp_path / "backup"
    server.start()
    brain, other, doomed = server.brain(), server.brain(), server.brain()
    source, berlin, _ = notes(
        brain, "The safe is behind the atlas.", "I live in Berlin.", "I moved to Lisbon."
    )
    put(brain, f"Ring {CANARY} about the kettle.")
    brain.post("shares", source_id=source, to_brain=other.name)
    run(server, "backup", backup)

    receipt = brain.post("erasures", source_id=source)
    brain.post("erasures", text=CANARY)
    doomed.delete()
    put(brain, "A later kettle.")
    assert run(server, "restore", backup, "--yes").endswith("journal: 3\n")

    server.start()
    brain.settle()
    assert texts(brain, "safe atlas", mode="history") == texts(other, "safe atlas") == []
    assert texts(brain, "kettle") == ["Ring [erased] about the kettle."]
    assert (texts(brain, "Berlin"), statuses(brain, berlin, source)) == (
        ["I moved to Lisbon."],
        ["superseded", "erased"],
    )
    assert put(other, "The safe is behind the atlas.")[0]["outcome"] == "fenced"
    assert brain.post(f"erasures/{receipt['id']}/verify")["clean"]
    refusal(server.http.get(f"{doomed.path}/status"), 404)

    elsewhere = new_server()
    refused = elsewhere.command("restore", str(backup), "--yes")
    assert (refused.returncode, "erasure journal is missing" in refused.stderr) == (1, True)
    shutil.copytree(server.home.path / "journal", elsewhere.home.path / "journal")
    run(elsewhere, "restore", backup, "--yes")
    # A source that the journal cuts again is indexed by the worker, after the restore has ended.
    elsewhere.start()
    restored = Brain(elsewhere.http, brain.name)
    restored.settle()
    assert texts(restored, "kettle") == ["Ring [erased] about the kettle."]


def test_a_damaged_backup_or_a_lost_journal_changes_nothing(new_server, tmp_path):
    server, backup = new_server(), tmp_path / "backup"
    run(server, "remember", f"Ring {CANARY} about the kettle.")
    run(server, "backup", backup)
    for content, cause in (
        (backup.read_bytes()[:-2000], "damaged or cut short"),
        (b"x", "not a Recollect"),
    ):
        backup.write_bytes(content)
        assert cause in server.command("restore", str(backup), "--yes").stderr
    run(server, "forget", "kettle", "--yes")

    shutil.move(server.home.path / "journal", tmp_path / "journal")
    assert "nothing was erased" in server.command("forget", CANARY, "--yes").stderr
    server.stop()
    assert "erasure journal is missing" in server.command("status").stderr
    server.environment["RECOLLECT_JOURNAL_DIR"] = str(tmp_path / "journal")
    assert f"Ring {CANARY} about the [erased]." in run(server, "recall", CANARY)


def test_compact_leaves_no_byte_of_an_erased_value(new_server, neo4j_server):
    server = new_server(RECOLLECT_GRAPH="neo4j")
    server.start()
    brain = server.brain()
    source = {"kind": "note", "title": CANARY, "key": CANARY, "metadata": {"k": CANARY}}
    put(brain, source | {"text": f"I work at {CANARY}."}, f"{CANARY} pays Twinmarker4410 on time.")
    brain.post("claims", subject="Bo", predicate="works_at", value=CANARY)
    assert texts(brain, CANARY)
    assert brain.post("erasures", text=CANARY)["complete"]
    brain.settle()
    assert files_holding(server, CANARY)

    run(server, "compact")
    assert files_holding(server, CANARY) == []
    assert files_holding(server, "Twinmarker4410")
    server.start()
    brain.settle()
    assert texts(brain, "Twinmarker4410", routes=["graph"]) == [
        "[erased] pays Twinmarker4410 on time."
    ]


def test_a_restore_undoes_no_revocation_lifted_fence_or_newer_kind_of_erasure(new_server, tmp_path):
    server, backup = new_server(), tmp_path / "backup"
    server.start()
    brain, other = server.brain(), server.brain()
    revoked, unjournalled, kept = (as_member(brain, "reader", name) for name in ("a", "b", "c"))
    grants = [{"brain": one.name, "role": "reader"} for one in (brain, other)]
    both = server.http.post("/v1/keys", json={"name": "d", "grants": grants}).json()["key"]
    put(brain, "Ring (555) 867-5309 about the kettle.", {"text": "Her kettle.", "author": "Ana"})
    lifted_later = brain.post("erasures", text="walrus")
    run(server, "backup", backup)

    # 0.1.0 did not journal a revocation, so the next start does.
    sql(server, "UPDATE keys SET revoked_at = now() WHERE id = %s", (unjournalled.key_id,))
    server.stop()
    server.start()
    server.http.delete(f"/v1/keys/{revoked.key_id}").raise_for_status()
    server.http.delete("/v1/members/d", params={"brain": other.name}).raise_for_status()
    for receipt in (lifted_later, brain.post("erasures", text="narwhal")):
        server.http.delete(f"{brain.path}/fences/{receipt['id']}").raise_for_status()
    brain.post("erasures", text="555-867-5309")
    brain.post("erasures", author="Ana")
    run(server, "restore", backup, "--yes")

    server.start()
    brain.settle()

    def status(key, of=brain):
        return server.http.get(f"{of.path}/status", headers={"Authorization": f"Bearer {key}"})

    assert [status(key_of(k)).status_code for k in (revoked, unjournalled, kept)] == [401, 401, 200]
    assert [status(both, of).status_code for of in (brain, other)] == [200, 404]
    assert texts(brain, "kettle") == ["Ring [erased] about the kettle."]
    again = put(brain, "walrus", "narwhal", "5558675309")
    assert [one["outcome"] for one in again] == ["created", "created", "fenced"]
