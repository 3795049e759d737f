"""Self-hosted, graph-backed memory for AI agents and their teams.

docs/reference/python.md lists the whole public Python surface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from recollect.errors import (
    ClaimConflict,
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    RateLimited,
    RecollectError,
    SetupError,
    TooLarge,
    Unauthorized,
    Unavailable,
)

if TYPE_CHECKING:
    from recollect.client.awaitable import AsyncClient
    from recollect.client.blocking import Client
else:

    def __getattr__(name: str) -> type:
        # Every command imports this package, and the clients would double its start-up time.
        modules = {"Client": "blocking", "AsyncClient": "awaitable"}
        if name not in modules:
            raise AttributeError(f"module 'recollect' has no attribute {name!r}")
        return getattr(import_module(f"recollect.client.{modules[name]}"), name)


__version__ = "0.2.0"

__all__ = [
    "AsyncClient",
    "ClaimConflict",
    "Client",
    "Conflict",
    "Forbidden",
    "InvalidInput",
    "NotFound",
    "RateLimited",
    "RecollectError",
    "SetupError",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "__version__",
]
