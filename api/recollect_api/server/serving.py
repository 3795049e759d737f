"""Running the API, a worker or both, until the process is told to stop."""

import gc
import ipaddress
import logging
import signal
import socket
import threading
from types import FrameType

import uvicorn

from recollect.errors import SetupError
from recollect.services.process.runtime import Runtime
from recollect_api.local.home import Home
from recollect_api.server.app import create_app
from recollect_api.server.process import process
from recollect_workers.worker import Worker

log = logging.getLogger("recollect")
_DRAIN_S = 20
# A recall makes thousands of short-lived objects, which the default of 700 would keep examining.
_OBJECTS_A_COLLECTION = 50_000
_SHORTEST_EXPOSED_KEY = 16


def serve(host: str, port: int, *, with_worker: bool) -> None:
    with _listen(host, port) as listener:
        address, port = listener.getsockname()[:2]
        address = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        with process(url) as runtime, Worker(runtime, jobs=with_worker, serving=True):
            log.info("serving at %s with the %s graph", url, runtime.graph.name)
            _Server(runtime, api=True).run([listener])


def work(host: str, port: int | None) -> None:
    """With a port, it answers health checks and metrics there."""
    listener = None if port is None else _listen(host, port)
    with process(None) as runtime, Worker(runtime, jobs=True, serving=False):
        log.info("working")
        if listener:
            _Server(runtime, api=False).run([listener])
        while not listener:
            signal.pause()


class _Server(uvicorn.Server):
    """On SIGTERM it stops listening, finishes the requests that it has, and ends any waiting."""

    def __init__(self, runtime: Runtime, *, api: bool) -> None:
        self._draining = threading.Event()
        config = uvicorn.Config(
            create_app(runtime, self._draining, api=api),
            log_config=None,
            # Its paths and query strings would hold users' words.
            access_log=False,
            server_header=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_DRAIN_S,
        )
        super().__init__(config)
        # The modules stay for good, and a full collection would stall a request to look at them.
        gc.freeze()
        gc.set_threshold(_OBJECTS_A_COLLECTION)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        self._draining.set()
        super().handle_exit(sig, frame)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise SetupError(f"cannot listen on {host} port {port}: {error.strerror}") from None
    exposed = not ipaddress.ip_address(listener.getsockname()[0]).is_loopback
    if exposed and len(Home.from_environment().owner_key()) < _SHORTEST_EXPOSED_KEY:
        listener.close()
        raise SetupError(
            f"RECOLLECT_OWNER_KEY needs {_SHORTEST_EXPOSED_KEY} characters or more to listen "
            "beyond this machine"
        )
    # Inherited by each connection. Without it a small answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
