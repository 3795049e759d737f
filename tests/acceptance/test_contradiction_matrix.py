from benchmarks.contradiction_cases import CASES
from benchmarks.contradictions import CHECKS, Trial, matrix
from tests.support import sql


def test_every_cell_passes(any_server):
    rows = matrix(any_server)
    assert len(rows) == 12
    assert rows == {row: dict.fromkeys(CHECKS, "pass") for row in rows}


def test_cells_fail_when_the_decision_is_lost(server, brain):
    trial = Trial(brain, CASES[0], stated=False)
    sql(
        server,
        "DELETE FROM decisions WHERE brain_id = (SELECT id FROM brains WHERE name = %s)",
        (brain.name,),
    )
    failed = {check for check, cell in trial.run().items() if cell != "pass"}
    assert failed >= {"hygiene", "history", "reach", "durability"}
