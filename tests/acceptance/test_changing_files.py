"""Files that are moved, edited and watched."""

import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from functools import partial

import pytest

from benchmarks.files.samples import sample
from tests.files import held, write
from tests.support import as_member, erase, eventually, key_of, put, texts, whole_database

NOTE = "---\ncreated: 2024-01-05\n---\nThe notice period is {} days."


def ids(brain, folder):
    return {name: one["id"] for name, one in held(brain, folder).items()}


def test_a_moved_file_or_folder_keeps_its_sources(add, brain, tmp_path):
    old, new = tmp_path / "a/docs", tmp_path / "b/manual"
    chat, export = (sample(name, ["One.", "Two."]) for name in ("whatsapp.txt", "notion.zip"))
    write(
        old,
        {"a.md": "An auk.", "chat.txt": chat, "n.zip": export, "x/b.md": "A bee.", "z.md": "Z."},
    )
    add(old)
    write(old, {"a.md": "An eel."})
    add(old)
    before = ids(brain, old)

    (old / "a.md").rename(old / "x/c.md")
    assert add(old, "--sync").stdout == "1 updated, 5 unchanged, 1 moved\n"
    before["x/c.md"] = before.pop("a.md")
    assert ids(brain, old) == before
    assert brain.get(f"sources/{before['x/c.md']}", version=1)["text"] == "An auk."

    new.parent.mkdir()
    old.rename(new)
    write(new, {"z.md": "Edited on the way."})
    assert add(new).stdout == "6 updated, 5 moved\n"
    assert (ids(brain, new), ids(brain, old)) == (before, {})
    assert brain.recall("eel")["items"][0]["file"] == str(new / "x/c.md")
    assert add(new, "--sync").stdout == "6 unchanged\n"


def test_a_page_that_was_stored_without_its_links_gets_no_new_version_for_them(
    add, brain, tmp_path
):
    write(tmp_path, {"a.html": "<a href=b.html>An auk.</a>"})
    file = str(tmp_path / "a.html")
    put(brain, "An auk.", key=file, title="a", metadata={"file": file, "format": "html"})
    assert add(tmp_path).stdout == "1 unchanged\n"
    write(tmp_path, {"a.html": "<a href=b.html>An eel.</a>"})
    add(tmp_path)
    assert held(brain, tmp_path)["a.html"]["metadata"]["links"] == {"An eel.": "b.html"}


def test_a_copy_or_another_members_file_is_not_a_move(add, brain, server, tmp_path):
    write(tmp_path, {"a/a.md": "An auk.", "b/a.md": "An auk.", "c/b.md": "A bee."})
    add(tmp_path / "a")
    assert add(tmp_path / "b").stdout == "1 created\n"
    theirs = {"key": "/gone/b.md", "metadata": {"file": "/gone/b.md", "format": "markdown"}}
    put(as_member(brain, "writer"), {"text": "A bee.", **theirs})
    assert add(tmp_path / "c").stdout == "1 created\n"


def test_a_move_stays_in_its_scope_and_takes_no_key_that_is_used_or_erased(brain, server):
    def written(path, scope="a", **more):
        source = {"text": "An auk.", "key": path, "scope": scope, "metadata": {"file": path}}
        return brain.post("sources", sources=[source], **more)["results"][0]

    first, used = written("/old"), written("/used")
    assert written("/new", "b", moved={"/new": "/old"})["id"] != first["id"]
    assert written("/used", moved={"/used": "/old"})["id"] == used["id"]
    erase(brain, text="Wrenfield")
    assert written("/Wrenfield", moved={"/Wrenfield": "/old"})["id"] != first["id"]
    assert "Wrenfield" not in whole_database(server)
    assert written("/new", moved={"/new": "/old"}) == first | {
        "key": "/new",
        "version": 2,
        "outcome": "updated",
    }


def test_an_edit_is_not_true_from_the_day_on_which_the_file_was_created(add, brain, tmp_path):
    def as_of(day):
        return [text[-8:-6] for text in texts(brain, "notice period", valid_at=day)]

    for days, year in ((30, 2024), (60, 2025), (90, 2026)):
        write(tmp_path, {"a.md": NOTE.format(days)})
        saved = datetime(year, 6, 1, tzinfo=UTC).timestamp()
        os.utime(tmp_path / "a.md", (saved, saved))
        add(tmp_path)
        assert add(tmp_path).stdout == "1 unchanged\n"
    assert [as_of(f"{year}-07-01") for year in range(2023, 2027)] == [[], ["30"], ["60"], ["90"]]

    write(tmp_path, {"a.md": NOTE.replace("---\nThe", "updated: 2026-09-01\n---\nThe").format(14)})
    add(tmp_path)
    assert (as_of("2026-08-01"), as_of("2026-10-01")) == (["90"], ["14"])


def test_an_edit_does_not_say_again_what_it_leaves_as_it_was(add, brain, tmp_path):
    def home_after(body):
        write(tmp_path, {"a.md": f"---\ncreated: 2025-01-02\nauthor: Mira\n---\n{body}"})
        add(tmp_path)
        claims = brain.get("claims", status="current")["items"]
        return [one["value"] for one in claims if one["predicate"] == "lives in"]

    put(brain, "I moved to Lisbon.", kind="note", author="Mira", occurred_at="2026-03-01")
    for body in ("Teh end.", "The end.", "The very end."):
        assert home_after(f"I live in Bergen. {body}") == ["Lisbon"]
    assert home_after("I live in Oslo. The very end.") == ["Oslo"]


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_a_watched_folder_is_kept_in_step(ending, brain, server, tmp_path):
    def comes_to(wanted):
        def now():
            found = held(brain, tmp_path).items()
            return {name: brain.get(f"sources/{one['id']}")["text"] for name, one in found}

        eventually(lambda: now() == wanted)

    write(tmp_path, {"a.md": "An auk.", "x/b.md": "A bee."})
    command = [
        sys.executable,
        "-m",
        "recollect_api",
        "add",
        tmp_path,
        "--watch",
        "--brain",
        brain.name,
    ]
    environment = server.environment | {"RECOLLECT_KEY": key_of(brain)}
    # A shell has its background jobs ignore SIGINT, and their children inherit that.
    heeding = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env=environment, stderr=subprocess.PIPE, text=True, preexec_fn=heeding
    ) as child:
        try:
            assert "Watching" in child.stderr.readline()
            before = ids(brain, tmp_path)
            if ending == signal.SIGINT:
                # Editors save under another name first, and leave such files about.
                write(
                    tmp_path,
                    {"a.md.tmp": "An eel.", "#a.md#": "Half", "a.md~": "Old", "b.tmp": "x"},
                )
                (tmp_path / "a.md.tmp").replace(tmp_path / "a.md")
                comes_to({"a.md": "An eel.", "x/b.md": "A bee."})
                (tmp_path / "x").rename(tmp_path / "y")
                write(tmp_path, {"torn.docx": "x"})
                comes_to({"a.md": "An eel.", "y/b.md": "A bee."})
                assert ids(brain, tmp_path) == {"a.md": before["a.md"], "y/b.md": before["x/b.md"]}
                (tmp_path / "a.md").unlink()
                write(tmp_path, {"y/z/c.md": "A cod."})
                comes_to({"y/b.md": "A bee.", "y/z/c.md": "A cod."})
        finally:
            child.send_signal(ending)
        assert "Traceback" not in child.communicate()[1]


def test_watch_takes_only_folders(add, tmp_path):
    write(tmp_path, {"a.md": "An auk."})
    assert "takes folders" in add(tmp_path / "a.md", "--watch", status=1).stderr
