"""Importing the memories of other tools.

The two files are what those releases of Mem0 and of the MCP memory server wrote for made-up facts.
"""

import json
from pathlib import Path

import pytest

from tests.support import erase, texts

MEM0, MCP = sorted((Path(__file__).parents[1] / "written_by_others").iterdir())
MEMORIES = [one for page in json.loads(MEM0.read_text()) for one in page["results"]]


@pytest.fixture
def move_in(server, brain, tmp_path):
    def run(content, tool, *options):
        path = tmp_path / "memories.json"
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return server.command("import", path, "--from", tool, "--brain", brain.name, *options)

    return run


def stored(brain):
    return {brain.get(f"sources/{one['id']}")["text"]: one for one in brain.get("sources")["items"]}


def test_mem0s_users_become_scopes_and_a_second_run_changes_nothing(move_in, brain):
    assert move_in(MEM0.read_bytes(), "mem0").stdout == "6 created, 0 left out, scopes: 3\n"
    held = stored(brain)
    assert {text: (one["scope"], one["kind"], one["role"]) for text, one in held.items()} == {
        "User is allergic to shellfish": ("user:ines", "note", None),
        "Lives in Tromsø": ("user:ines", "note", None),
        "Book me an aisle seat.": ("user:kofi", "turn", "user"),
        "Seat 14C is booked.": ("user:kofi", "turn", "assistant"),
        "Has a voucher for the lounge": ("user:kofi", "note", None),
        "The refund window is thirty days": ("agent:support", "note", None),
    }
    for memory in MEMORIES:
        source = held[memory["memory"]]
        assert source["occurred_at"] == memory["updated_at"].replace("+00:00", "Z")
        assert source["metadata"]["mem0"]["created_at"] == memory["created_at"]
        assert source["metadata"].items() >= (memory["metadata"] or {}).items()
    assert held["Has a voucher for the lounge"]["expires_at"] == "2099-05-02T00:00:00Z"
    assert texts(brain, "aisle", scopes=["user:kofi"])[0] == "Book me an aisle seat."
    profile = brain.post("brief", max_tokens=500, scopes=["user:ines"])["pages"]
    assert [page["reason"] for page in profile] == ["profile", "profile"]

    assert move_in(MEM0.read_bytes(), "mem0").stdout == "6 unchanged, 0 left out, scopes: 3\n"
    assert stored(brain) == held
    erase(brain, scope="user:ines")
    assert move_in(MEM0.read_bytes(), "mem0").stdout.startswith("4 unchanged, 2 fenced")


@pytest.mark.parametrize(
    "content",
    [
        MEMORIES[::-1] * 2,
        {"count": 6, "next": None, "results": MEMORIES},
        {"everyone": {"results": MEMORIES}},
        "\r\n".join(json.dumps(one, ensure_ascii=False) for one in MEMORIES).encode("utf-16"),
    ],
    ids=["repeated", "one page", "by name", "lines in UTF-16"],
)
def test_each_way_of_saving_mem0s_pages_gives_the_same(move_in, content):
    move_in(MEM0.read_bytes(), "mem0")
    assert move_in(content, "mem0").stdout == "6 unchanged, 0 left out, scopes: 3\n"


def test_what_is_left_out_is_counted_and_holds_nothing_back(move_in, brain):
    memories = [
        {"id": "1", "memory": "Plays the oboe", "categories": ["hobbies"], "user_id": 7},
        {"id": "2", "memory": "The office is shut on Fridays"},
        {"id": "3", "memory": None},
        {"id": "4", "memory": "Undated", "created_at": "soon"},
        {"id": "5", "memory": "Too much", "metadata": {"blob": "x " * 9000}},
        {"id": "6", "event": "DELETE"},
    ]
    page = {"results": memories, "relations": [{"source": "a", "target": "b"}] * 2}
    result = move_in(page, "mem0", "--scope", "team", "--user-prefix", "")
    assert result.stdout == "2 created, 6 left out, scopes: 2\n"
    for told in ("without text: 1", "date", "MAX_METADATA_BYTES", "no memories: 1", "memory: 2"):
        assert told in result.stderr
    assert [(one["scope"], one["tags"]) for one in stored(brain).values()] == [
        ("7", ["hobbies"]),
        ("team", []),
    ]


def test_the_mcp_servers_relations_become_chains(move_in, brain):
    assert move_in(MCP.read_bytes(), "mcp-memory").stdout == "3 created, 0 left out, scopes: 1\n"
    found = brain.recall("What does the employer of Ines Duarte build?")["items"]
    assert [one["title"] for one in found[:2]] == ["Ines Duarte", "Fjordlys"]
    assert found[1]["path"][0]["entity"] == "Fjordlys"
    assert "Has 40 employees as of March\n\nFjordlys is based in Tromsø." in found[1]["text"]

    records = [json.loads(line) for line in MCP.read_text().splitlines()]
    as_read = {"entities": records[:3], "relations": [*records[3:], {"type": "note"}]}
    assert move_in(as_read, "mcp-memory").stdout == "3 unchanged, 1 left out, scopes: 1\n"


def test_a_wrong_file_is_refused_with_its_cause(move_in, server, brain):
    assert "line 2: not JSON" in move_in(MCP.read_bytes()[:200], "mcp-memory").stderr
    assert "holds nothing that --from mem0 reads" in move_in(MCP.read_bytes(), "mem0").stderr
    for path in (MEM0, MCP):
        assert "pass --from" in server.command("import", path, "--brain", brain.name).stderr
    assert stored(brain) == {}
