"""Finding the home's server, and starting it in the background if there is none."""

import os
import sys
import time

from recollect.client.endpoint import Endpoint
from recollect.errors import SetupError
from recollect_api.local import registry
from recollect_api.local.home import Home, locked

_START_S = 300


def local_endpoint() -> Endpoint:
    home = Home.from_environment()
    key = home.owner_key()
    # Whoever starts the server holds this lock until it is ready, so others wait here.
    with locked(home.lock("start")):
        return Endpoint(_running_url(home) or _start(home), key, local=True)


def _running_url(home: Home) -> str | None:
    for entry in registry.running(home):
        if entry.url:
            if difference := entry.mismatch():
                raise SetupError(f"the local server runs with {difference}; run `recollect stop`")
            return entry.url
    return None


def _start(home: Home) -> str:
    from recollect.settings import load_settings
    from recollect_api.local import processes
    from recollect_api.local.servers import Servers

    Servers(home, load_settings()).install()
    print("Starting the local server", file=sys.stderr)
    log = home.log("server")
    # -P keeps a folder named `recollect` in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "recollect_api", "serve", "--port=0"]
    # Nothing rotates this log, so it gets no line for each request unless that is asked for.
    child = processes.spawn(command, log, env={"RECOLLECT_LOG_LEVEL": "warning", **os.environ})
    deadline = time.monotonic() + _START_S
    while child.poll() is None and time.monotonic() < deadline:
        url = _running_url(home)
        if url and _is_healthy(url):
            return url
        time.sleep(0.05)
    child.terminate()
    raise processes.failure("the local server did not start", log)


def _is_healthy(url: str) -> bool:
    import httpx

    try:
        return httpx.get(f"{url}/healthz", trust_env=False, verify=False, timeout=5).is_success
    except httpx.TransportError:
        return False
