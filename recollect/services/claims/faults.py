"""Reporting an extractor's mistakes by its id, without quoting the text that it was given."""

from collections.abc import Callable
from traceback import walk_tb
from typing import TypeVar

from recollect.embedding.space import Deferred
from recollect.errors import RecollectError, Unavailable

T = TypeVar("T")

_OUTAGE_PAUSE_S = 2.0


def guarded(extractor_id: str, function: Callable[..., T], *arguments: object) -> T:
    """Call an extractor's code. An outage defers a job, and any other error names the extractor."""
    try:
        return function(*arguments)
    except Unavailable as error:
        raise waiting_for(error) from None
    except RecollectError:
        raise
    # A library that exits would otherwise end the thread that reads for every Brain.
    except (Exception, SystemExit) as error:
        place = _place(error, getattr(function, "__module__", ""))
        raise _fault(extractor_id, f"raised {type(error).__name__} in {place}") from None


def waiting_for(outage: Unavailable) -> Deferred:
    """Return the error that makes a Brain's jobs wait, without using up their attempts."""
    if isinstance(outage, Deferred):
        return outage
    return Deferred(str(outage), _OUTAGE_PAUSE_S, code=outage.code)


def misfit(extractor_id: str, what: str) -> RecollectError:
    """Return the error for an answer that Recollect cannot use."""
    return _fault(extractor_id, f"returned {what}")


def _fault(extractor_id: str, what: str) -> RecollectError:
    return RecollectError(f"the extractor {extractor_id} {what}", code="extractor_failed")


def _place(error: BaseException, module: str) -> str:
    """Return the last line that ran in a module's package. Below it lie only libraries."""
    package = module.partition(".")[0]
    ran = [(str(frame.f_globals.get("__name__")), n) for frame, n in walk_tb(error.__traceback__)]
    own = [(name, line) for name, line in ran if name.partition(".")[0] == package]
    return "{}:{}".format(*(own or ran)[-1])
