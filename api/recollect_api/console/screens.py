"""Rendering a template for whoever is signed in."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from recollect.services.access import Caller
from recollect.text.cleaning import one_line, plural
from recollect_api.console import paths
from recollect_api.console.marking import below_title, with_names

# An address names its notice by a code, so that no link can put words on a page.
_NOTICES = {
    "ended": "Your session has ended. Sign in again.",
    "signed-out": "You are signed out.",
    "archive": "Archived. It is out of current recall until you restore it.",
    "delete": "Deleted. Its text stays in history; erase it to remove the text too.",
    "restore": "Restored.",
    "pin": "Pinned. It now opens every context window and brief; the badge leads to one.",
    "unpin": "Unpinned.",
    "resolved": "Dispute resolved. You can undo the choice under Changes.",
    "kept-both": "Both are kept, and neither is disputed now. You can undo that under Changes.",
    "kept-all": "All are kept, and none is disputed now. You can undo that under Changes.",
    "reopened": "The dispute is open again.",
    "undone": "Undone. The rules will not decide between these again.",
    "replaced": "Replaced. All of this source is out of current recall. You can undo that below.",
    "kept": "Both are kept, and recall will not mark this one as outdated by the other.",
    "taken-back": "Undone.",
    "expiry": "The expiry is saved.",
    "retried": "The failed jobs are queued again.",
    "none-failed": "No job has failed, so none was retried.",
    "maintenance": "Maintenance has started. Recall goes on meanwhile.",
    "revoked": "The key is revoked, and its sessions have ended.",
    "removed": "The member has no access to this Brain now.",
    "brain-deleted": "The Brain is deleted.",
    "lifted": "The fences are lifted. The erased text can be written again.",
}


def _sentence(message: object) -> str:
    """From an error's message, which starts in lower case and has no full stop."""
    text = str(message).removesuffix(".")
    return f"{text[:1].upper()}{text[1:]}."


_TEMPLATES = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals["paths"] = paths
_TEMPLATES.filters |= {
    "below_title": below_title,
    "day": lambda moment: moment.astimezone(UTC).date().isoformat(),
    "json": lambda value: json.dumps(value, indent=2, ensure_ascii=False),
    "minute": lambda moment: f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC",
    "number": "{:,}".format,
    "one_line": one_line,
    "plural": plural,
    "sentence": _sentence,
    "spaced": lambda code: code.replace("_", " "),
    "with_names": with_names,
}


class Screen:
    def __init__(self, request: Request) -> None:
        self._request = request
        self._caller: Caller | None = getattr(request.state, "caller", None)

    @property
    def _brain(self) -> str | None:
        """None until access to the Brain has been checked."""
        entered = hasattr(self._request.state, "brain")
        return self._request.path_params["name"] if entered else None

    @property
    def _base(self) -> str:
        return paths.IN_BRAIN.format(name=self._brain) if self._brain else ""

    def show(self, template: str, status: int = 200, /, **values: Any) -> Response:
        return HTMLResponse(self.page(template, **values), status)

    def page(self, template: str, /, **values: Any) -> str:
        grant = self._caller.grant(self._brain) if self._caller and self._brain else None
        return _TEMPLATES.get_template(f"{template}.html").render(
            viewer=self._caller,
            grant=grant,
            writes=bool(grant and grant.role != "reader"),
            administers=bool(grant and grant.role == "admin"),
            base=self._base,
            query=self._request.query_params,
            notice=_NOTICES.get(self._request.query_params.get("done", "")),
            form_token=getattr(self._request.state, "form_token", ""),
            now=datetime.now(UTC),
            **values,
        )

    def go(self, path: str, done: str | None = None) -> Response:
        """To a page of the Brain, or to any page if the path starts with a slash."""
        address = path if path.startswith("/") else f"{self._base}/{path}"
        return RedirectResponse(f"{address}?done={done}" if done else address, 303)


async def _screen(request: Request) -> Screen:
    return Screen(request)


Show = Annotated[Screen, Depends(_screen)]
