import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.agents.machine import Machine
from benchmarks.server import Server
from recollect import Client
from tests.support import key_of, serving, unless_neo4j_fails

pytest_plugins = ["tests.browser"]
settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=150,
    deadline=None,
    database=None,
    # How long it takes to draw an example depends on what else the machine is doing.
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# A Neo4j that lives for minutes spends more on optimising its code than it gets back.
os.environ["JDK_JAVA_OPTIONS"] = f"{os.environ.get('JDK_JAVA_OPTIONS', '')} -XX:TieredStopAtLevel=1"


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("networkx"), RECOLLECT_JOB_ATTEMPTS="2") as running:
        yield running


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    yield from unless_neo4j_fails(
        serving(tmp_path_factory.mktemp("neo4j"), RECOLLECT_GRAPH="neo4j")
    )


@pytest.fixture(params=["server", "neo4j_server"], ids=["networkx", "neo4j"])
def any_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def brain(server):
    return server.brain()


@pytest.fixture
def client(brain):
    with Client(str(brain.http.base_url), key_of(brain), brain=brain.name) as made:
        yield made


@pytest.fixture
def add(server, brain):
    """Runs `recollect add` into the Brain."""

    def run(*words, status=0, **options):
        result = server.command("add", *map(str, words), "--brain", brain.name, **options)
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def any_brain(any_server):
    """A Brain on each graph store in turn."""
    return any_server.brain()


@pytest.fixture
def machine(server, tmp_path):
    """A scratch home for coding agents, beside the shared server."""
    yield Machine(tmp_path, server.home.path, RECOLLECT_HOOK_SECONDS="90")
    shutil.rmtree(server.home.path / "agents", ignore_errors=True)


@pytest.fixture
def new_server(tmp_path):
    """Makes servers that are not started yet, for tests that configure or break one."""
    made = []

    def make(home=None, **environment):
        made.append(Server(home or tmp_path / f"home{len(made)}", environment))
        return made[-1]

    yield make
    for server in reversed(made):
        server.stop()
        server.remove()
