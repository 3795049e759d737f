"""The request layer, against a script of the server's answers."""

import asyncio
import json
import subprocess
import sys
from itertools import islice

import pytest

from recollect import NotFound, RateLimited, RecollectError, SetupError, Unavailable
from recollect.client import indexing
from recollect.client.carrier import (
    BlockingCarrier,
    NoAnswer,
    Response,
    iterate_blocking,
    run_blocking,
)
from recollect.client.endpoint import Endpoint, Locator
from recollect.client.session import Session

REMOTE, LOCAL = Endpoint("http://remote", "k"), Endpoint("http://local", "k", local=True)
REFUSED, LOST = NoAnswer("refused", never_sent=True), NoAnswer("reset")


def ok(**answer):
    return Response(200, json.dumps(answer).encode())


def problem(status, code="any", retry_after=""):
    return Response(status, json.dumps({"detail": code, "code": code}).encode(), retry_after)


class Script(BlockingCarrier):
    def __init__(self, *outcomes):
        self.outcomes, self.requests, self.pauses = list(outcomes), [], []

    async def send(self, request):
        self.requests.append(request)
        return self.outcomes.pop(0)

    async def pause(self, seconds):
        self.pauses.append(seconds)


@pytest.mark.parametrize(
    ("first", "when_repeatable", "otherwise"),
    [
        (REFUSED, True, True),
        (problem(429), True, True),
        (LOST, True, False),
        (NoAnswer("slow", timed_out=True), True, False),
        *((problem(status), True, False) for status in (502, 503, 504)),
        *((problem(status), False, False) for status in (302, 401, 409, 422, 500)),
    ],
)
def test_a_request_is_sent_again_only_where_that_is_safe(first, when_repeatable, otherwise):
    def is_sent_again(method, **options):
        session = Session(REMOTE, Script(first, ok(done=True)), retries=1)
        try:
            return run_blocking(session.request(method, "/x", **options))["done"]
        except RecollectError:
            return False

    assert is_sent_again("GET") == is_sent_again("POST", repeatable=True) == when_repeatable
    assert is_sent_again("POST") == otherwise


def test_pauses_double_and_follow_the_server_up_to_a_limit():
    script = Script(*(problem(429, retry_after=s) for s in ("", "soon", "7", "9" * 5000, "")))
    with pytest.raises(RateLimited):
        run_blocking(Session(REMOTE, script, retries=4).request("POST", "/x"))
    assert script.pauses == [pytest.approx(0.25, rel=0.25), pytest.approx(0.5, rel=0.25), 7, 30]


@pytest.mark.parametrize(("outcome", "doubt"), [(LOST, True), (REFUSED, False)])
def test_an_error_says_whether_the_request_may_have_arrived(outcome, doubt):
    with pytest.raises(Unavailable, match="no answer from http://remote") as raised:
        run_blocking(Session(REMOTE, Script(outcome)).request("POST", "/x"))
    assert ("may or may not" in str(raised.value)) == doubt


@pytest.mark.parametrize(("creation", "told"), [(ok(), ["a b"]), (problem(409), [])])
def test_a_missing_local_brain_is_created(creation, told):
    script, created = Script(problem(404, "brain_not_found"), creation, ok(n=1)), []
    session = Session(LOCAL, script, on_created=created.append)
    assert run_blocking(session.request("GET", "status", brain="a b")) == {"n": 1}
    status = "/v1/brains/a%20b/status"
    assert [one.target for one in script.requests] == [status, "/v1/brains", status]
    assert created == told


@pytest.mark.parametrize(
    ("server", "brain", "code"),
    [(REMOTE, "a", "brain_not_found"), (LOCAL, None, "not_found"), (LOCAL, "a", "no_source")],
)
def test_no_other_miss_creates_a_brain(server, brain, code):
    script = Script(problem(404, code))
    with pytest.raises(NotFound):
        run_blocking(Session(server, script).request("GET", "/x", brain=brain))
    assert len(script.requests) == 1


def test_a_page_is_fetched_when_its_first_item_is_wanted():
    script = Script(ok(items=[1, 2], next_cursor="a&b"), ok(items=[3], next_cursor=None))
    items = iterate_blocking(Session(REMOTE, script).items("/x", {"kind": None, "limit": 2}))
    assert (list(islice(items, 2)), len(script.requests)) == ([1, 2], 1)
    assert list(items) == [3]
    assert [one.target for one in script.requests] == ["/x?limit=2", "/x?limit=2&cursor=a%26b"]


def test_a_local_server_is_looked_for_again_only_when_it_cannot_be_reached(monkeypatch):
    monkeypatch.delenv("RECOLLECT_URL", raising=False)
    starts = (Endpoint(f"http://local:{port}", "k") for port in (1, 2))
    script = Script(LOST, REFUSED, ok())
    session = Session(Locator(None, None, lambda: next(starts)), script, retries=2)
    run_blocking(session.request("GET", "/x"))
    assert [one.url for one in script.requests] == [f"http://local:{n}/x" for n in (1, 1, 2)]


@pytest.mark.parametrize("url", ["remote:1", "http://remote:70000", "http://remote:x", "http://["])
def test_a_bad_url_is_a_setup_error(url):
    with pytest.raises(SetupError):
        Locator(url, "k", lambda: LOCAL).find()


def test_the_time_that_the_server_holds_an_answer_is_not_counted_against_it():
    script = Script(ok())
    run_blocking(indexing.settle(Session(REMOTE, script, timeout_s=5), "a", 60))
    assert script.requests[0].timeout_s == 65


@pytest.mark.parametrize(("backlogs", "idle"), [([5, 5, 5], 2), ([5, 4, 3], 0)])
def test_a_backlog_that_does_not_move_is_reported(monkeypatch, backlogs, idle):
    monkeypatch.setattr(indexing, "PATIENCE_S", -1)
    counts = [*(pending for backlog in backlogs for pending in (1, backlog)), 0]
    script = Script(*(ok(pending=n, stalled=0, failed=0, unavailable={}) for n in counts))
    session, reports = Session(REMOTE, script), []
    run_blocking(indexing.wait_until_indexed(session, "a", None, on_idle=lambda: reports.append(1)))
    assert len(reports) == idle


def test_a_call_that_needs_an_event_loop_cannot_be_run_blocking():
    with pytest.raises(RuntimeError, match="needs an event loop"):
        run_blocking(asyncio.sleep(0))


def test_the_layer_imports_no_http_library_and_no_models():
    code = "import sys, recollect.client.indexing; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "recollect.client.session" in loaded
    assert not {"httpx", "pydantic", "anyio", "asyncio"} & loaded
