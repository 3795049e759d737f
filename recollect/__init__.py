"""Self-hosted, graph-backed memory for AI agents and their teams.

The names below are the whole public Python surface. Everything else is internal.
"""

from recollect.errors import (
    Conflict,
    Forbidden,
    InvalidInput,
    NotFound,
    RecollectError,
    SetupError,
    TooLarge,
    Unauthorized,
    Unavailable,
)

__version__ = "0.1.0"

__all__ = [
    "Conflict",
    "Forbidden",
    "InvalidInput",
    "NotFound",
    "RecollectError",
    "SetupError",
    "TooLarge",
    "Unauthorized",
    "Unavailable",
    "__version__",
]
