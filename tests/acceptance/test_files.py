"""`recollect add` on folders and transcripts, run again as they change."""

import hashlib
import json
import subprocess

from tests import samples
from tests.files import held, write
from tests.samples import claude_record, lines
from tests.support import as_member, put, texts, trigger, whole_database


def chat(*said):
    return lines(*({"id": text[:4], "role": "user", "content": text} for text in said))


def test_every_format_goes_in_and_a_second_run_sends_nothing(add, brain, server, tmp_path):
    write(
        tmp_path,
        {
            "a.markdown": "---\ndate: 2024-02-25 10:00+01:00\ntags: b, a\nv: 2.5\n---\nAn auk.",
            "b.code.py": "password = 'hunter22x'\n",
            "c.html": "<h1>Cod</h1>",
            "d.pdf": samples.pdf("", "A dab."),
            "e.docx": samples.docx(samples.paragraph("An eel.")),
            "f.csv": "fish;pond\nflounder;north\n",
            "g.json": '{"fish": "gar"}',
            "h.jsonl": '{"fish": "hake"}',
            "i.zip": samples.archive(
                {"conversations.json": json.dumps([samples.chatgpt_conversation()])}
            ),
        },
    )
    first = add(tmp_path)
    assert first.stdout == "10 created\n"
    assert "a credential (password) was redacted" in first.stderr
    assert "messages on abandoned branches (1)" in first.stderr
    assert [one["metadata"]["format"] for one in held(brain, tmp_path).values()] == [
        *("markdown", "code", "html", "pdf", "docx", "table", "json", "jsonl"),
        *("transcript", "transcript"),
    ]
    assert "fish: flounder; pond: north" in texts(brain, "flounder")[0]

    # A reader's key could not send anything.
    key = as_member(brain, "reader").http.headers["Authorization"].removeprefix("Bearer ")
    reading = server.environment | {"RECOLLECT_KEY": key}
    assert add(tmp_path, env=reading).stdout == "10 unchanged\n"
    assert "writer role" in add(tmp_path, "--tag=t", env=reading, status=1).stderr
    assert add(tmp_path, "--author=ana").stdout == "9 updated, 1 unchanged\n"
    assert add(tmp_path, "--author=ana", "--tag=t").stdout == "10 updated\n"
    assert add(tmp_path / "f.csv", "--scope=other").stdout == "1 created\n"


def test_a_folder_gives_the_files_that_git_would(add, brain, tmp_path):
    names = "a.md a.log keep.log top.md x/top.md x/b.log x/c.tmp x/out/d.md y/c.tmp y/out mine.md"
    docs = tmp_path / "docs"
    write(docs, dict.fromkeys(names.split(), "Text."))
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    write(tmp_path, {".gitignore": "*.log\r\n*.tmp\r\n/docs/top.md\r\nout/\r\n"})
    write(tmp_path, {".git/info/exclude": "mine.md"})
    write(docs, {".gitignore": "!keep.log\n!y\n", "x/.gitignore": "!*.tmp\n!out/d.md\n"})
    write(docs, {"__init__.py": "", "uv.lock": "x", "tool": bytes(99)})
    (docs / "link.md").symlink_to(docs / "mine.md")

    shown = add(docs, "--verbose").stderr
    assert set(held(brain, docs)) == {"a.md", "keep.log", "x/top.md", "x/c.tmp", "y/out"}
    for name, reason in {
        "y/c.tmp": "ignored by Git",
        "x/out": "ignored by Git",
        "__init__.py": "holds no text",
        "uv.lock": "generated",
        "tool": "not a text file",
        "link.md": "a symbolic link",
    }.items():
        assert f"{docs / name}: skipped: {reason}" in shown
    assert add(docs / "a.log", docs / "x/out").stdout == "2 created\n"


def test_sync_retires_what_was_deleted_and_nothing_else(add, brain, tmp_path):
    docs = tmp_path / "do_s"
    write(docs, {"sub/gone.md": "A gannet.", "emptied.md": "An emu.", "kept.md": "A kite."})
    write(docs, {"broken.json": '{"a": "A bittern."}', "chat.jsonl": chat("A crow.", "A rook.")})
    write(docs, {"cut.jsonl": chat("A coot.", "A tern.")})
    siblings = [tmp_path / "do_s-old", tmp_path / "docs"]
    for sibling in siblings:
        write(sibling, {"other.md": "An owl."})
    put(brain, {"key": f"{docs}/by-hand", "text": "A heron."})
    add(tmp_path)
    add(docs / "sub", "--scope=other")

    for path in (docs / "sub/gone.md", *(sibling / "other.md" for sibling in siblings)):
        path.unlink()
    write(docs, {"emptied.md": "", "broken.json": "{", "chat.jsonl": chat("A crow.")})
    write(docs, {"cut.jsonl": chat("A coot.", "A tern.")[:-9]})
    assert "retired" not in add(docs, status=1).stdout
    assert add(docs, "--sync", status=1).stdout == "3 unchanged, 3 retired, 1 skipped, 2 failed\n"

    def found(word, scope="default"):
        return bool(texts(brain, word, scopes=[scope], routes=["lexical"]))

    assert not any(map(found, ["gannet", "emu", "rook"]))
    assert all(map(found, ["kite", "bittern", "crow", "tern", "owl", "heron"]))
    assert found("gannet", "other")
    write(docs, {"sub/gone.md": "A gannet."})
    assert add(docs / "sub", "--sync").stdout == "1 updated\n"
    assert found("gannet")


def test_an_interrupted_or_grown_log_adds_only_the_missing_turns(add, brain, server, tmp_path):
    log = tmp_path / "session.jsonl"
    records = [claude_record(f"u{n}", "assistant", f"Step {n}.") for n in range(205)]
    log.write_text(lines(*records))
    with trigger(server, "INSERT ON versions", "RAISE EXCEPTION 'cut';", "NEW.text = 'Step 203.'"):
        add(log, status=1)
    assert add(log).stdout == "5 created, 200 unchanged\n"

    result = {"type": "tool_result", "tool_use_id": "t", "content": "I live in Oslo."}
    records += [
        claude_record("a", "user", "I live in Bergen."),
        claude_record("b", "user", [result]),
    ]
    log.write_text(lines(*records))
    assert add(log).stdout == "2 created, 205 unchanged\n"
    turn = held(brain, tmp_path)["session.jsonl#a"]
    assert (turn["kind"], turn["role"], turn["author"]) == ("turn", "user", None)
    assert (turn["metadata"]["line"], turn["occurred_at"][:19]) == (206, "2026-03-01T09:30:00")
    assert [claim["value"] for claim in brain.get("claims")["items"]] == ["Bergen"]


def test_no_digest_outlives_erased_text(add, brain, server, tmp_path):
    def digest(text):
        return hashlib.sha256(text.encode()).hexdigest()

    def listed():
        return brain.get("sources", digests=True)["items"][0]["text_sha256"]

    text = "The door code is 4711 now."
    write(tmp_path, {"door.txt": text})
    add(tmp_path)
    assert listed() == digest(text)
    brain.post("erasures", text="4711")
    assert add(tmp_path).stdout == "1 unchanged\n"
    assert listed() == digest("The door code is [erased] now.")
    stored = whole_database(server)
    assert "The door code is [erased]" in stored
    assert digest(text) not in stored


def test_a_transcript_whose_name_was_erased_is_not_added_again_and_again(add, brain, tmp_path):
    write(tmp_path, {"Silva/chat.jsonl": chat("A crow."), "Berg/chat.jsonl": chat("A rook.")})
    brain.post("erasures", text="Silva")
    assert [add(tmp_path).stdout for _ in range(2)] == ["2 created\n", "2 unchanged\n"]
    assert sorted(one["key"].partition("~")[0] for one in brain.get("sources")["items"]) == [
        f"{tmp_path}/Berg/chat.jsonl#A ro",
        f"{tmp_path}/[erased]/chat.jsonl#A cr",
    ]


def test_standard_input_in_another_format(add, brain):
    for path, outcome in (("-", "created"), ("/dev/stdin", "unchanged")):
        result = add(path, "--format=jsonl", "--key=piped", input=chat("A crow.", "A rook."))
        assert result.stdout == f"2 {outcome}\n"
    result = add("-", "--format=jsonl", "--key=piped", "--sync", input=chat("A rook."))
    assert result.stdout == "1 updated, 1 retired\n"
    assert texts(brain, "rook crow", routes=["lexical"]) == ["A rook."]
