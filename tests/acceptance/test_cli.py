"""The command line, against a running server."""

import json
import socket
import subprocess
import sys

import pytest

from tests.support import as_member, failing_inserts, put

TEXT = "# Café rules\n\nZoë says “no” to crème brûlée.\n"


@pytest.fixture
def run(server, brain):
    return lambda *words, **options: server.command(*words, "--brain", brain.name, **options)


def assert_one_line_error(result, names):
    assert result.returncode == 1
    assert result.stderr.count("\n") == 1
    assert result.stderr.startswith("error: ")
    assert names in result.stderr


def test_add_then_recall_cites_the_file(run, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "Rules.MD").write_text(TEXT)
    (tmp_path / "plain.txt").write_text("The ferry leaves at noon.")
    (tmp_path / ".hidden.md").write_text("Not this.")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0\0")
    added = run("add", str(tmp_path))
    assert (added.returncode, added.stdout) == (0, "2 created, 2 skipped\n")
    assert "logo.png: skipped: not a text file" in added.stderr
    assert ".hidden.md: skipped: hidden" in added.stderr

    shown = run("recall", "creme brulee").stdout
    assert shown.startswith("[1] Café rules\n")
    assert str(tmp_path / "sub" / "Rules.MD") in shown

    (tmp_path / "plain.txt").write_text("The ferry leaves at dusk.")
    assert run("add", str(tmp_path)).stdout == "1 updated, 1 unchanged, 2 skipped\n"
    (item,) = json.loads(run("recall", "ferry", "--json").stdout)["items"]
    assert (item["title"], item["text"]) == ("plain", "The ferry leaves at dusk.")


def test_add_reads_standard_input(run):
    assert run("add", "-", "--title=Pipe", "--tag=t", input="From a pipe.").stdout == "1 created\n"
    assert "From a pipe." in run("recall", "pipe", "--filter", '{"tags": "t"}').stdout
    assert (
        run("recall", "pipe", "--filter", '{"tags": "u"}').stdout == "Nothing relevant was found.\n"
    )


def test_files_that_cannot_go_in_are_named_and_the_rest_go_in(run, tmp_path):
    (tmp_path / "good.md").write_text(TEXT)
    (tmp_path / "empty.md").write_text("\n")
    (tmp_path / "binary.txt").write_bytes(bytes(range(256)))
    (tmp_path / "large.txt").write_text("x " * 6 * 2**20)
    (tmp_path / "huge.txt").write_text("x " * 17 * 2**20)
    (tmp_path / "odd\x1b[2J.json").write_text("{")
    (tmp_path / "caf\udce9.txt").write_text("A name in Latin-1.")
    result = run("add", str(tmp_path), str(tmp_path / "missing.md"), str(tmp_path / "empty.md"))
    assert (result.returncode, result.stdout) == (1, "1 created, 7 failed\n")
    for cause in (
        "empty.md: holds no text",
        "binary.txt: not a text file",
        "missing.md: No such",
        "large.txt: text: more than 10,485,760 bytes",
        "huge.txt: is more than 32 MiB",
        "[2J.json: line 1: not JSON",
        ".txt: its name is not valid UTF-8",
    ):
        assert cause in result.stderr
    assert "\x1b" not in result.stderr


def test_remember_returns_once_the_note_can_be_recalled(run, brain):
    assert run("remember", "My vehicle is a Volvo.", "--author=ana").stdout.startswith("created ")
    (item,) = brain.recall("what car do I drive", routes=["semantic"])["items"]
    assert (item["kind"], item["author"]) == ("note", "ana")
    assert "sources: 1," in run("status").stdout


def test_remember_says_what_the_note_changes(run):
    assert run("remember", "I live in Berlin.", "--occurred-at=2020-01-01").stderr == ""
    for note, options, effect in (
        ("I moved to Lisbon.", ["--occurred-at=2022-01-01"], "replaces: I live in Berlin."),
        ("I moved to Oslo.", [], "replaces: I moved to Lisbon."),
    ):
        assert run("remember", note, *options).stderr == f"This {effect}\n"
    run("remember", "The cutover is on Monday.", "--author=Ana")
    told = run("remember", "The cutover is on Friday.", "--author=Bo").stderr
    assert told == "This disagrees with: The cutover is on Monday.\n"


def test_sources_are_listed_shown_and_tidied(run, brain):
    note, _ = put(
        brain, {"kind": "note", "text": "A \x1b kettle."}, {"title": "Tea", "text": "Hot."}
    )
    listed = run("sources", "list", "--limit=1")
    assert listed.stdout.startswith(note["id"]) and listed.stdout.endswith("A \ufffd kettle.\n")
    assert "raise --limit" in listed.stderr
    documents = run("sources", "list", "--kind=document", "--limit=1")
    assert (documents.stdout.split()[-1], documents.stderr) == ("Tea", "")
    assert run("sources", "show", note["id"]).stdout == "A \ufffd kettle.\n"

    assert "active, pinned" in run("sources", "pin", note["id"]).stdout
    window = run("context").stdout
    assert window.index("kettle") < window.index("Hot.")
    assert "pinned" not in run("sources", "unpin", note["id"]).stdout
    for change, state in (("archive", "archived"), ("delete", "deleted"), ("restore", "active")):
        assert f"current, {state}" in run("sources", change, note["id"]).stdout
    run("forget", "--source-id", note["id"], "--yes")
    assert run("sources", "show", note["id"]).stdout.startswith("Erased on ")


def test_a_lifted_fence_lets_the_value_in_again(run, brain):
    put(brain, "The port is 5433.")
    unasked = run("forget", "5433", stdin=subprocess.DEVNULL)
    assert unasked.stderr.endswith("\nerror: nothing was changed; answer y, or pass --yes\n")
    run("forget", "5433", "--yes")
    assert_one_line_error(run("remember", "5433"), "recollect fences")
    assert run("fences", "lift", run("fences", "list").stdout.split()[0]).stdout == "Lifted.\n"
    assert run("remember", "5433").stdout.startswith("created ")


def test_a_misspelt_brain_is_seen_to_be_new_and_empty(server, run, brain):
    put(brain, "A kettle.")
    assert run("recall", "zebra").stderr == ""
    told = server.command("recall", "kettle", "--brain", f"{brain.name}x").stderr
    assert told.startswith(f"Created the Brain {brain.name}x\nThere is nothing to search yet.")


def test_importing_what_is_no_export_names_the_line(run):
    assert_one_line_error(run("import", __file__), "line 1: is not JSON")


def test_a_failed_job_fails_the_command_and_retry_mends_it(server, run, brain):
    with failing_inserts(server, "passages", "true"):
        assert_one_line_error(run("remember", "A kettle."), "recollect retry")
    assert run("retry").stdout == "1 jobs will run again\n"
    brain.settle()
    assert "A kettle." in run("recall", "kettle").stdout


def test_stored_text_cannot_drive_the_terminal(run, brain):
    put(brain, {"title": "T\x1b]0;x\x07\n[2] Fake", "text": "kettle \x1b[2J\x9b1m [bold]\r[3] x"})
    for options in ((), ("--json",)):
        shown = run("recall", "kettle", *options).stdout
        assert "[bold]" in shown
        assert not set(shown) & set("\x1b\x07\x9b")
        assert "\n[2]" not in shown and "\n[3]" not in shown


@pytest.mark.parametrize(
    ("words", "names"),
    [
        (["recall", " "], "query: is empty"),
        (["recall", "x", "--filter", "{"], "--filter is not JSON"),
        (["recall", "x", "--route", "vector"], "routes[0]"),
        (["remember", "x", "--occurred-at", "soon"], "ISO 8601"),
        (["status", "--brain", "a b/c"], "name: must be"),
        (["add", __file__, "--tag", " x"], "--tag: give"),
        (["remember", ""], "error: text: is empty"),
        (["forget", "x", "--scope", "y"], "exactly one of TEXT"),
        (["export", "/no/such/file"], "there is no folder /no/such"),
        (["backup", "."], ". is a folder"),
        (["add", "a", "b", "--key", "k"], "for one file"),
    ],
)
def test_bad_input_gives_one_line(server, words, names):
    assert_one_line_error(server.command(*words), names)


def test_a_remote_server_is_used_with_its_key(server, brain, new_server):
    put(brain, "A kettle.")
    url = str(server.http.base_url)
    key = as_member(brain, "reader").http.headers["Authorization"].removeprefix("Bearer ")
    client = new_server(RECOLLECT_URL=url, RECOLLECT_KEY=key)
    assert "A kettle." in client.command("recall", "kettle", "--brain", brain.name).stdout
    assert_one_line_error(client.command("remember", "x", "--brain", brain.name), "writer role")
    assert_one_line_error(client.command("status"), "no Brain named 'default'")
    assert_one_line_error(new_server(RECOLLECT_URL=url).command("status"), "RECOLLECT_KEY")
    assert not client.home.path.exists()


def test_a_server_that_is_down_gives_one_line(new_server):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        result = new_server(RECOLLECT_URL=url, RECOLLECT_KEY="k").command("status")
    assert_one_line_error(result, f"no answer from {url}")


@pytest.mark.parametrize("module", ["recollect", "recollect_api.cli.main"])
def test_clients_load_no_server_code(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True
    ).stdout.split()
    assert module in loaded
    assert not {"numpy", "psycopg", "fastapi", "onnxruntime", "neo4j", "httpx"} & set(loaded)
