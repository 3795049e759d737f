"""Small helpers that many tests share."""

import os
import time
from contextlib import ExitStack, contextmanager
from uuid import uuid4

import psycopg
import pytest

from benchmarks.server import Server
from recollect.errors import SetupError
from recollect_api.local.postgres import LocalPostgres


def put(brain, *sources, **shared):
    """Write sources, given as text or as fields, and wait until they are indexed."""
    fields = [{"text": one} if isinstance(one, str) else one for one in sources]
    results = brain.write([shared | one for one in fields])
    brain.settle(120)
    return results


def texts(brain, query, **options):
    return [item["text"] for item in brain.recall(query, **options)["items"]]


def titles(brain, query, **options):
    return [item["title"] for item in brain.recall(query, **options)["items"]]


def refusal(response, status, code=None):
    """Check that a response is a problem document, and return its detail."""
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    problem = response.json()
    assert problem["status"] == status
    assert problem["code"] == (code or problem["code"])
    return problem["detail"]


def as_member(brain, role, member="ana", scopes=None):
    return brain.through_key(role, member, scopes)


def key_of(brain):
    return brain.http.headers["Authorization"].removeprefix("Bearer ")


def tool_request(http, tool, path="/mcp", /, **arguments):
    params = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    return http.post(path, json=message, headers={"Accept": "application/json, text/event-stream"})


def call_tool(http, tool, /, **arguments):
    """One MCP call as a bare message, and the text that it answers."""
    return tool_request(http, tool, **arguments).json()["result"]["content"][0]["text"]


def notes(brain, *texts, **shared):
    """Write notes one after another, and return their source ids."""
    return [put(brain, text, kind="note", **shared)[0]["id"] for text in texts]


def erase(brain, **target):
    receipt = brain.post("erasures", **target)
    brain.settle()
    return receipt


def text_of(brain, source_id, **params):
    return brain.get(f"sources/{source_id}", **params)["text"]


def export(brain, **params):
    return brain.http.get(f"{brain.path}/export", params=params).raise_for_status().content


def load(brain, content):
    return brain.http.post(f"{brain.path}/import", content=content)


def imported(server, content):
    """A new Brain that holds an export."""
    brain = server.brain()
    load(brain, content).raise_for_status()
    brain.settle()
    return brain


def statuses(brain, *source_ids):
    return [brain.get(f"sources/{id_}")["status"] for id_ in source_ids]


def sql(server, statement, params=None):
    with psycopg.connect(LocalPostgres(server.home).url(), autocommit=True) as connection:
        cursor = connection.execute(statement, params)
        return cursor.fetchall() if cursor.description else None


def new_database(server):
    """The URL of an empty database on a server's Postgres."""
    name = f"d{uuid4().hex}"
    sql(server, f"CREATE DATABASE {name}")
    return LocalPostgres(server.home).url(name)


class Haystack:
    """Searched in any case. Of a string this long, pytest would take minutes to show a failure."""

    def __init__(self, text):
        self._text = text.lower()

    def __contains__(self, needle):
        return needle.lower() in self._text


def whole_database(server):
    """Every row of every table that can hold text, other tests' Brains included."""
    tables = sql(server, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    names = {name for (name,) in tables} - {"postings", "vectors"}
    return Haystack(str([sql(server, f"SELECT t::text FROM {name} t") for name in names]))


@contextmanager
def trigger(server, event, body, condition="true"):
    """Have Postgres interfere with rows, to break one part of the product from outside."""
    sql(
        server,
        "CREATE OR REPLACE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql"
        f" AS $$ BEGIN {body} END $$; CREATE TRIGGER meddle BEFORE {event}"
        f" FOR EACH ROW WHEN ({condition}) EXECUTE FUNCTION meddle()",
    )
    try:
        yield
    finally:
        sql(server, f"DROP TRIGGER meddle ON {event.split()[-1]}")


def failing_inserts(server, table, condition):
    """The refusal quotes the row, as a real one might."""
    return trigger(server, f"INSERT ON {table}", "RAISE EXCEPTION 'refused %', NEW;", condition)


@contextmanager
def serving(home, **environment):
    server = Server(home, environment)
    try:
        server.start()
        yield server
    finally:
        server.stop()
        server.remove()


def unless_neo4j_fails(starting):
    """For a fixture. Without Neo4j its tests are skipped loudly, or in CI they fail."""
    with ExitStack() as stack:
        try:
            started = stack.enter_context(starting)
        except (RuntimeError, SetupError) as error:
            if os.environ.get("CI") == "true":
                raise
            pytest.skip(f"NEO4J IS NOT TESTED, because it could not start: {error}")
        yield started


def eventually(condition, timeout_s=90, pause_s=0.1):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(pause_s)
    return result
