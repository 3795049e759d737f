"""The one error tree. A message is one line that names the cause and holds no stored text."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar


class RecollectError(Exception):
    """The root of every error that Recollect raises. `code` is stable; the message is not."""

    status: ClassVar[int] = 500
    code: str = "internal_error"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        if code is not None:
            self.code = code


class Unauthorized(RecollectError):
    """No key, or one that is unknown, revoked or expired."""

    status = 401
    code = "unauthorized"


class Forbidden(RecollectError):
    """The key's role or scopes do not allow this."""

    status = 403
    code = "forbidden"


class NotFound(RecollectError):
    """There is no such thing, or the key may not see it."""

    status = 404
    code = "not_found"


class Conflict(RecollectError):
    """The request disagrees with what is stored."""

    status = 409
    code = "conflict"


class ClaimConflict(Conflict):
    """A claim cannot stand beside the claims with these ids."""

    code = "claim_conflict"

    def __init__(self, message: str, claims: Sequence[object], *, code: str | None = None) -> None:
        super().__init__(message, code=code)
        self.claims = [str(claim) for claim in claims]


class TooLarge(RecollectError):
    """The input is past a size limit."""

    status = 413
    code = "too_large"


class InvalidInput(RecollectError):
    """The input was refused, and nothing was written."""

    status = 422
    code = "invalid_input"


class RateLimited(RecollectError):
    """The key has sent too many requests. Nothing was done, and trying again soon will work."""

    status = 429
    code = "rate_limited"


class Unavailable(RecollectError):
    """A server or model cannot be reached just now. Trying again may work."""

    status = 503
    code = "unavailable"


class SetupError(RecollectError):
    """The settings or the machine cannot work as they are."""

    code = "setup_error"


_BY_STATUS: dict[int, type[RecollectError]] = {
    kind.status: kind
    for kind in (Unauthorized, Forbidden, NotFound, Conflict, TooLarge, InvalidInput, RateLimited)
} | dict.fromkeys((502, 503, 504), Unavailable)


def from_problem(status: int, problem: Mapping[str, Any]) -> RecollectError:
    """The error that a problem document stands for."""
    message, code = str(problem["detail"]), problem.get("code")
    if "conflicts" in problem:
        return ClaimConflict(message, problem["conflicts"], code=code)
    return _BY_STATUS.get(status, RecollectError)(message, code=code)


def safe_summary(error: BaseException) -> str:
    """Describe an error for a log or a job row.

    Other libraries quote their input in messages, so only their type and place are kept.
    """
    if isinstance(error, RecollectError):
        return str(error)
    place, trace = "", error.__traceback__
    while trace is not None:
        module = str(trace.tb_frame.f_globals.get("__name__"))
        if module.startswith("recollect"):
            place = f" in {module}:{trace.tb_lineno}"
        trace = trace.tb_next
    return type(error).__name__ + place
