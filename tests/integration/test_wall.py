"""Row-level security, with queries that forget their Brain."""

from contextlib import closing
from uuid import uuid4

import psycopg
import pytest

from recollect.store import brains
from recollect.store.database import Database
from recollect.store.wall import EVERY_BRAIN
from recollect_api.local.postgres import LocalPostgres
from tests.support import new_database, notes, sql

WITHOUT_A_BRAIN = {"installation", "keys", "lanes", "migrations", "sessions", "spaces"}


@pytest.mark.parametrize("login", ["service_url", "url"])
def test_a_query_without_its_brain_returns_no_foreign_rows(server, brain, login):
    for one in (brain, server.brain()):
        notes(one, "I live in Berlin.", "I moved to Lisbon.")
    ((own,),) = sql(server, "SELECT id FROM brains WHERE name = %s", [brain.name])
    tables = {
        name
        for (name,) in sql(server, "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    }
    queries = [f"SELECT DISTINCT brain_id FROM {t}" for t in tables - WITHOUT_A_BRAIN - {"brains"}]
    queries += ["SELECT id FROM brains", "SELECT DISTINCT brain_id FROM entities"]
    with closing(Database(getattr(LocalPostgres(server.home), login)())) as database:
        with database.connection(own) as connection:
            seen = [connection.execute(query).fetchall() for query in queries]
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(
                    "INSERT INTO scopes (brain_id, name) VALUES (%s, 'x')", [own + 1]
                )
        with database.connection(EVERY_BRAIN) as connection:
            assert len(connection.execute("SELECT DISTINCT brain_id FROM versions").fetchall()) > 1
    assert all(rows in ([], [(own,)]) for rows in seen)
    assert seen.count([(own,)]) > 12


def test_the_api_logs_in_as_a_role_that_cannot_get_past_it(server, brain):
    notes(brain, "The kettle is red.")
    logins = sql(
        server,
        "SELECT DISTINCT rolname, rolsuper, rolbypassrls FROM pg_stat_activity"
        " JOIN pg_roles ON rolname = usename WHERE application_name LIKE 'recollect %%'"
        " AND datname = current_database()",
    )
    assert logins == [("recollect_service", False, False)]
    with psycopg.connect(LocalPostgres(server.home).service_url(), autocommit=True) as connection:
        assert connection.execute("SELECT text FROM versions").fetchall() == []
        for statement in (
            "ALTER TABLE versions DISABLE ROW LEVEL SECURITY",
            "SET row_security = off; SELECT text FROM versions",
            "DELETE FROM audit_events",
        ):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(statement)
    assert sql(server, "SELECT 1 FROM versions LIMIT 1")


def test_it_holds_for_a_role_that_owns_the_tables(server):
    url, role = new_database(server), f"r{uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as connection:
        connection.execute(
            f"CREATE EXTENSION vector; CREATE ROLE {role} LOGIN PASSWORD 'p';"
            f"GRANT CREATE ON SCHEMA public TO {role}"
        )
    with closing(Database(f"{url}&user={role}&password=p")) as database:
        with database.connection(EVERY_BRAIN) as connection:
            space = connection.execute(
                "INSERT INTO spaces VALUES (DEFAULT, 'f', 1, 'm') RETURNING id"
            )
            (space_id,) = space.fetchone()
            first, _ = (brains.create(connection, name, b"s", space_id, "any/1") for name in "ab")
        with database.connection(first.id) as connection:
            assert connection.execute("SELECT name FROM brains").fetchall() == [("a",)]
