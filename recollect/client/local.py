"""Starting the local server for a Python client."""

import json
import subprocess
import sys
from importlib.util import find_spec

from recollect.client.endpoint import Endpoint
from recollect.errors import SetupError


def start_local() -> Endpoint:
    """Start the local server unless it runs, and return its address and its owner's key.

    Another process does the work, so that a client loads no server code.
    """
    if find_spec("recollect_api") is None:
        raise SetupError("set RECOLLECT_URL and RECOLLECT_KEY: this is the client without a server")
    # -P keeps a folder named `recollect` in the working directory from being imported.
    command = [sys.executable, "-P", "-m", "recollect_api", "start", "--json"]
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
        answer = json.loads(done.stdout)
    except (OSError, ValueError):
        raise SetupError("the local server did not start; `recollect start` shows why") from None
    if "error" in answer:
        raise SetupError(answer["error"])
    return Endpoint(answer["url"], answer["key"], local=True)
