"""The manual's examples, run as a reader would run them. After `# →` stands what a line prints."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from benchmarks.server import Server
from tests import samples
from tests.manual import BLOCKS, ROOT

RUN = [block for block in BLOCKS if not block.excuses]
PROMISE = re.compile(r"^( *)(\S.*?) +# → (.*)$", re.M)
MARK = "-*-*-"
# For each language: what runs it, and a statement that prints the mark.
LANGUAGES = {
    "sh": (["bash", "-euo", "pipefail", "-c"], f"echo '{MARK}'"),
    "python": ([sys.executable, "-c"], f"print('{MARK}')"),
}


@pytest.fixture(scope="module")
def own_server(tmp_path_factory):
    """Examples stop it, and replace its database."""
    server = Server(tmp_path_factory.mktemp("manual"))
    yield server
    server.stop()
    server.remove()


@pytest.fixture
def run(own_server, tmp_path):
    """Runs a block on a server with no Brains, beside the files that the examples name."""
    own_server.start()
    for brain in own_server.http.get("/v1/brains").json()["items"]:
        own_server.http.delete(f"/v1/brains/{brain['name']}").raise_for_status()

    shutil.copytree(ROOT / "demo/handbook", tmp_path / "docs")
    conversations = json.dumps([samples.chatgpt_conversation()])
    for name, content in {
        "notes.md": b"The kettle is in the kitchen.",
        "report.pdf": samples.pdf("Sales rose."),
        "chatgpt-export.zip": samples.archive({"conversations.json": conversations}),
        ".claude/projects/a.jsonl": samples.lines(
            samples.claude_record("1", "user", "Hi")
        ).encode(),
        "mem0.json": (ROOT / "tests/written_by_others/mem0-2.2.1.json").read_bytes(),
        "memory.jsonl": next(ROOT.glob("tests/written_by_others/server-memory-*")).read_bytes(),
        "bin/recollect": f'#!/bin/sh\nexec "{sys.executable}" -m recollect_api "$@"\n'.encode(),
    }.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    (tmp_path / "bin/recollect").chmod(0o755)
    path = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = own_server.environment | {
        "PATH": path,
        "no_proxy": "127.0.0.1",
        "BROWSER": "true",
    }

    def run(language, text):
        command, mark = LANGUAGES[language]
        script = PROMISE.sub(rf"\1{mark}\n\1\2\n\1{mark}", text).replace(" ~/", " ./")
        options = {"cwd": tmp_path, "env": environment, "stdin": subprocess.DEVNULL, "text": True}
        result = subprocess.run([*command, script], capture_output=True, **options)
        assert result.returncode == 0, result.stderr
        printed = result.stdout.split(MARK)[1::2]
        for (_, line, promised), output in zip(PROMISE.findall(text), printed, strict=True):
            assert promised in output, line

    return run


@pytest.mark.parametrize("page", dict.fromkeys(one.page for one in RUN), ids=lambda page: page.name)
def test_the_examples_of_a_page(page, run):
    for _, language, text in (block for block in RUN if block.page == page):
        if (page.name, language) == ("recall.md", "json"):
            language, text = "sh", f"recollect recall invoices --filter {shlex.quote(text)}"
        assert language in LANGUAGES, f"run this block, or excuse it in tests/manual.py:\n{text}"
        run(language, text)
