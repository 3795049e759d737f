"""Connecting to Neo4j, and the one place where its driver's errors become ours."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError

from recollect.errors import SetupError, Unavailable
from recollect_graph import cypher

# An outage is reported once, by whoever notices it, and not for every lost connection.
logging.getLogger("neo4j").setLevel(logging.CRITICAL)

_LIFETIME_S, _TRUSTED_IDLE_S = 180, 30

Locate = Callable[[], tuple[str, int]]


def connect(url: str, locate: Locate | None = None) -> tuple[neo4j.Driver, str | None]:
    """Return a driver and a database name from `bolt://user:password@host:port/database`.

    For a server that may move, `locate` gives each new connection its host and port.
    """
    try:
        parts = urlsplit(url)
        auth = (unquote(parts.username), unquote(parts.password or "")) if parts.username else None
        driver = neo4j.GraphDatabase.driver(
            parts._replace(netloc=parts.netloc.rpartition("@")[2], path="").geturl(),
            auth=auth,
            resolver=lambda address: [neo4j.Address(locate()) if locate else address],
            # By default the driver retries for 30 s, which recall cannot wait for.
            max_transaction_retry_time=0,
            connection_timeout=2,
            connection_acquisition_timeout=5,
            # Hosted servers sit behind balancers that drop a quiet connection without a word.
            max_connection_lifetime=_LIFETIME_S,
            liveness_check_timeout=_TRUSTED_IDLE_S,
            telemetry_disabled=True,
            notifications_min_severity=neo4j.NotificationMinimumSeverity.OFF,
        )
    except (ValueError, ConfigurationError):
        raise SetupError(
            "RECOLLECT_NEO4J_URL must look like bolt://user:password@host:7687"
        ) from None
    return driver, parts.path.strip("/") or None


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except AuthError:
        raise Unavailable("Neo4j refused the user name or password", code="graph_auth") from None
    except Neo4jError as error:
        raise Unavailable(f"Neo4j reported {error.code}", code="graph_down") from error
    except (DriverError, OSError, ValueError) as error:
        raise Unavailable("Neo4j is not answering", code="graph_down") from error


def ping(url: str) -> None:
    driver, database = connect(url)
    with driver, translated():
        driver.execute_query(cypher.PING, database_=database)


def change_password(url: str, old: str, new: str) -> None:
    driver, _ = connect(url)
    with driver, translated():
        driver.execute_query(cypher.SET_PASSWORD, old=old, new=new, database_="system")
