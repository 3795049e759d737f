"""Waiting for indexing, against a script of the server's answers."""

import pytest

from recollect.client import steps


@pytest.mark.parametrize(("backlogs", "idle"), [([5, 5, 5], 2), ([5, 4, 3], 0)])
def test_a_backlog_that_does_not_move_is_reported(monkeypatch, backlogs, idle):
    monkeypatch.setattr(steps, "PATIENCE_S", -1)
    answers = iter([*(pending for backlog in backlogs for pending in (1, backlog)), 0])
    reports = []

    def settle(request):
        return {"pending": next(answers), "stalled": 0, "failed": 0, "unavailable": {}}

    steps.await_indexing(settle, None, on_idle=lambda: reports.append(1))
    assert len(reports) == idle
