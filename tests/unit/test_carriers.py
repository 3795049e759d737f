"""The clients' connections, threads and event loops, against a small server on loopback."""

import asyncio
import gc
import inspect
import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import anyio
import pytest

from recollect import AsyncClient, Client, NotFound, Unavailable
from recollect.client.carrier import run_blocking
from recollect.client.endpoint import Endpoint
from recollect.client.session import Session
from recollect.client.urllib_carrier import UrllibCarrier
from tests.support import eventually


class Echo(BaseHTTPRequestHandler):
    """Answers with the request's path. `/hang`, `/busy` and `/missing` do as they are named."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections.add(self)
        try:
            super().handle()
        finally:
            self.server.connections.discard(self)

    def do_GET(self):
        self.server.paths.append(self.path)
        if self.path == "/hang":
            self.rfile.read()
            return
        content = json.dumps({"path": self.path, "port": self.client_address[1]}).encode()
        self.send_response({"/busy": 429, "/missing": 404}.get(self.path, 200))
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "30")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *words):
        pass


class EchoServer(ThreadingHTTPServer):
    request_queue_size = 128


@pytest.fixture
def echo(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with EchoServer(("127.0.0.1", 0), Echo) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.paths, server.connections = [], set()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(params=["asyncio", "trio"])
def run(request):
    """Runs a coroutine function in a new event loop."""
    pytest.importorskip(request.param)
    return lambda function, *arguments: anyio.run(function, *arguments, backend=request.param)


async def until(condition):
    with anyio.fail_after(20):
        while not condition():
            await anyio.sleep(0.01)


def test_both_clients_have_the_same_signatures_and_docstrings():
    def described(kind):
        methods = {name: one for name, one in vars(kind).items() if not name.startswith("_")}
        methods = {name: getattr(one, "fget", one) for name, one in methods.items()}
        return {name: (inspect.signature(one), one.__doc__) for name, one in methods.items()}

    assert described(AsyncClient) == described(Client) != {}
    assert inspect.signature(AsyncClient) == inspect.signature(Client)


def test_the_blocking_client_hands_on_every_argument(monkeypatch):
    async def given(self, *arguments, **options):
        return arguments, options

    for name in {name for name in vars(Client) if name[0] != "_"} - {"close", "scope", "scoped"}:
        method = getattr(Client(), name)
        monkeypatch.setattr(AsyncClient, name, given)
        signature = inspect.signature(method)
        values = {parameter: object() for parameter in signature.parameters}
        arguments, options = method(**values)
        assert signature.bind(*arguments, **options) == signature.bind(**values), name


def test_each_event_loop_reuses_its_connection_and_closes_it_at_the_end(echo, run):
    client = AsyncClient(echo.url, "k", retries=0)

    async def use():
        first, second = [await client.request("GET", "/x") for _ in range(2)]
        assert first["port"] == second["port"]
        assert len(echo.connections) == 1

    for _ in range(3):
        run(use)
        eventually(lambda: not echo.connections)
    run(client.close)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_loops_that_are_closed_without_a_shutdown_do_not_pile_up_connections(echo):
    client = AsyncClient(echo.url, "k", retries=0)
    for _ in range(4):
        loop = asyncio.new_event_loop()
        loop.run_until_complete(client.request("GET", "/x"))
        loop.close()
    gc.collect()
    eventually(lambda: len(echo.connections) == 1)
    asyncio.run(client.close())
    del loop
    gc.collect()


def test_a_closed_client_connects_again(echo, run):
    async def use():
        client = AsyncClient(echo.url, "k", retries=0)
        for _ in range(2):
            async with client:
                await client.request("GET", "/x")
                assert echo.connections
            await until(lambda: not echo.connections)

    run(use)


@pytest.mark.parametrize("path", ["/hang", "/busy"])
def test_cancelling_ends_a_request_or_its_pause(echo, run, path):
    async def use():
        async with AsyncClient(echo.url, "k", timeout=None) as client:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(client.request, "GET", path)
                await until(lambda: echo.paths)
                tasks.cancel_scope.cancel()
            await client.request("GET", "/x")
            await until(lambda: len(echo.connections) == 1)

    run(use)
    assert echo.paths == [path, "/x"]


def test_many_calls_at_once_share_a_few_connections_and_no_thread(echo, run, monkeypatch):
    starters, start, answers = [], threading.Thread.start, []

    def noting_start(thread):
        starters.append(threading.current_thread())
        start(thread)

    async def use():
        async def call(number):
            answers.append(await client.request("GET", f"/{number}"))

        monkeypatch.setattr(threading.Thread, "start", noting_start)
        async with AsyncClient(echo.url, "k") as client, anyio.create_task_group() as tasks:
            for number in range(80):
                tasks.start_soon(call, number)

    run(use)
    assert {one["path"] for one in answers} == {f"/{number}" for number in range(80)}
    assert 1 < len({one["port"] for one in answers}) <= 32
    # The server's thread starts one for each connection.
    assert starters and threading.current_thread() not in starters


def test_the_local_server_starts_once_while_the_loop_runs_on(echo, run, monkeypatch):
    starts, may_finish = [], threading.Event()

    def start_local():
        starts.append(1)
        assert may_finish.wait(20)
        return Endpoint(echo.url, "k", local=True)

    async def use():
        async with AsyncClient() as client, anyio.create_task_group() as tasks:
            async with anyio.create_task_group() as impatient:
                impatient.start_soon(client.request, "GET", "/cancelled")
                await until(lambda: starts)
                impatient.cancel_scope.cancel()
            for _ in range(3):
                tasks.start_soon(client.request, "GET", "/x")
            await anyio.sleep(0.05)
            may_finish.set()

    monkeypatch.delenv("RECOLLECT_URL", raising=False)
    monkeypatch.setattr("recollect.client.awaitable.start_local", start_local)
    run(use)
    assert (starts, echo.paths) == ([1], ["/x"] * 3)


def test_either_client_may_be_shared_between_threads(echo):
    paths, awaitable = [f"/{number}" for number in range(24)], AsyncClient(echo.url, "k")
    with Client(echo.url, "k") as blocking, ThreadPoolExecutor(6) as threads:
        for call in (
            lambda path: blocking.request("GET", path),
            lambda path: asyncio.run(awaitable.request("GET", path)),
        ):
            assert [one["path"] for one in threads.map(call, paths)] == paths
    eventually(lambda: not echo.connections)


def test_the_blocking_client_works_inside_a_loop_and_follows_its_brain(echo, run):
    async def use():
        with Client(echo.url, "k", brain="a") as client:
            client.request("GET", "x")
            client.brain = "b"
            client.request("GET", "x")

    run(use)
    assert echo.paths == ["/v1/brains/a/x", "/v1/brains/b/x"]


@pytest.mark.parametrize("carrier", ["httpx", "async httpx", "urllib"])
def test_every_carrier_reports_failures_alike(echo, carrier):
    def failure(url, method, path):
        with pytest.raises(Unavailable) as raised:
            if carrier == "urllib":
                session = Session(Endpoint(url, "k"), UrllibCarrier(), timeout_s=0.3)
                run_blocking(session.request(method, path))
            elif carrier == "httpx":
                Client(url, "k", timeout=0.3, retries=0).request(method, path)
            else:
                asyncio.run(AsyncClient(url, "k", timeout=0.3, retries=0).request(method, path))
        return raised.value

    assert failure(echo.url, "GET", "/hang").code == "timeout"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        refused = failure(f"http://127.0.0.1:{closed.getsockname()[1]}", "POST", "/x")
    assert refused.code == "no_answer" and "may or may not" not in str(refused)


def test_a_download_holds_an_answer_but_never_a_refusal(echo):
    file = BytesIO()
    session = Session(Endpoint(echo.url, "k"), UrllibCarrier(download=file))
    with pytest.raises(NotFound):
        run_blocking(session.request("GET", "/missing"))
    run_blocking(session.request("GET", "/x"))
    assert json.loads(file.getvalue())["path"] == "/x"
