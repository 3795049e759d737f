"""How a check passes, fails, or turns out not to apply."""

from collections.abc import Callable

from recollect.errors import Forbidden, RecollectError, Unavailable

PASS = "pass"


class Failed(Exception):
    pass


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


def outcome(check: Callable[[], None]) -> str:
    """A check that cannot run is N/A with its reason, never a pass."""
    try:
        check()
    except (Unavailable, Forbidden) as error:
        return f"N/A: {error}"
    except (Failed, RecollectError) as error:
        return f"FAIL: {error}"
    return PASS
