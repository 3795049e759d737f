"""The proof passes, and fails when what it proves is broken."""

import json

import pytest

from recollect_api.proof.contradiction_cases import CASES
from recollect_api.proof.contradictions import Trial
from recollect_api.proof.lifecycle import Lifecycle
from tests.support import serving, sql, trigger

KEEP_IN_GRAPH = """
    NEW.passage_ids := ARRAY(
        SELECT id FROM passages WHERE brain_id = NEW.brain_id AND id = ANY(NEW.passage_ids)
    ); RETURN NEW;
"""
KEEP_RESPELT = "IF OLD.text LIKE '%+1555%' THEN RETURN OLD; END IF; RETURN NEW;"
ONE_SPELLING = "IF NEW.spelling_of IS NOT NULL THEN RETURN NULL; END IF; RETURN NEW;"


@pytest.fixture(scope="module")
def broken(tmp_path_factory):
    """A server of its own, since a broken clean-up leaves rows behind."""
    with serving(tmp_path_factory.mktemp("broken")) as server:
        yield server


def test_every_step_and_every_cell_passes(any_server, tmp_path):
    before = any_server.http.get("/v1/brains?limit=1000").json()
    result = any_server.command("prove", "--out", str(tmp_path))
    assert result.returncode == 0, result.stdout + result.stderr
    report = json.loads((tmp_path / "report.json").read_text())
    assert list(report["lifecycle"].values()) == ["pass"] * 15
    assert [list(row.values()) for row in report["contradictions"].values()] == [["pass"] * 6] * 12
    assert report["measures"]["provider_tokens"] == 0
    assert "87 passed, 0 failed, 0 N/A" in (tmp_path / "report.html").read_text()
    assert any_server.http.get("/v1/brains?limit=1000").json() == before


@pytest.mark.parametrize(
    ("event", "body", "red_steps", "cause"),
    [
        (
            "INSERT ON fences",
            "RETURN NULL;",
            [5, 6, 8, 9, 13, 14, 15],
            "the same source was created",
        ),
        ("INSERT ON graph_log", KEEP_IN_GRAPH, [9, 15], "left in ['graph']"),
        ("DELETE ON vectors", "RETURN NULL;", [9, 15], "left in ['vectors']"),
        ("INSERT ON shares", "RETURN NULL;", [13], "returns the erased fact"),
        ("INSERT ON fences", "NEW.scopes := NULL; RETURN NEW;", [14], "the neighbour's scope"),
        ("UPDATE ON versions", KEEP_RESPELT, [15], "another spelling stays"),
        ("INSERT ON fences", ONE_SPELLING, [15], "another spelling passes the fence"),
        ("INSERT ON erasures", "NEW.probes := '[]'; RETURN NEW;", [15], "verification misses"),
    ],
    ids=[
        *("fence", "graph clean-up", "vector clean-up", "share cascade"),
        *("fence's reach", "cut of spellings", "fence of spellings", "wide search"),
    ],
)
def test_a_disabled_part_turns_its_cell_red(broken, event, body, red_steps, cause):
    with trigger(broken, event, body):
        cells = list(Lifecycle(broken.brain(), broken.brain()).run().values())
    assert [step for step, cell in enumerate(cells, 1) if cell != "pass"] == red_steps
    assert cells[red_steps[0] - 1].startswith("FAIL: ")
    assert cause in cells[red_steps[0] - 1]


def test_matrix_cells_fail_when_the_decision_is_lost(server, brain):
    trial = Trial(brain, CASES[0], stated=False)
    of_brain = "brain_id = (SELECT id FROM brains WHERE name = %s)"
    sql(server, f"DELETE FROM decisions WHERE {of_brain}", (brain.name,))
    failed = {check for check, cell in trial.run().items() if cell != "pass"}
    assert failed >= {"hygiene", "history", "reach", "durability"}


def test_what_cannot_run_is_not_a_pass(new_server, tmp_path):
    server = new_server(RECOLLECT_MODEL_DIR=str(tmp_path / "no model"))
    assert server.command("prove", "--out", str(tmp_path)).returncode == 1
    cells = json.loads((tmp_path / "report.json").read_text())["lifecycle"].values()
    assert {cell.partition(":")[0] for cell in cells} == {"N/A"}
    assert "the model file" in next(iter(cells))
