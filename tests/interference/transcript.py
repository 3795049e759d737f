"""A key's requests and their answers, written down so that two Brains' can be compared."""

import re
from collections import Counter
from typing import NamedTuple

from benchmarks.visitor import Visitor
from recollect_api.console import paths
from tests.support import tool_request

_ROOTS = {"B": "/v1/brains/{name}", "C": paths.IN_BRAIN}
# Each of these is numbered by its first appearance, so a wrong id or another order still shows.
_IDS = re.compile(
    r"""
    [0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
    | (?<=>)[0-9a-f]{8}(?=</code>)                  # an id as the console shortens it
    | (?:(?<=graph/)|(?<=id":")|(?<=entity\ )|(?<=value="))[0-9a-f]{16}\b
    | proof-[0-9a-f]{12}                            # a Brain
    | rk_\w+
    | (?:(?<="next_cursor":")|(?<=\?cursor=)|(?<="cursor"\ value="))[\w-]+
    | (?:(?<="form_token"\ value=")|(?<="token":")|(?<="confirm":\ ")|(?<="secret":"))[^"]+
    | (?<="id":)\d+                                 # an audit event or a job
    """,
    re.VERBOSE,
)
# These come in the order of their random ids, which says nothing.
_UNORDERED = re.compile(
    r"""(?:(?<="erased":\[)|(?<="rewritten":\[)|(?<="leftovers":\[))[^\]]+
    | (?:^\{"type":"(?:tombstone|kept_apart)".*\n)+""",
    re.VERBOSE | re.MULTILINE,
)
# An erasure waits a few seconds for the graph, and a busy machine can outlast that. Its receipt is
# compared whole when it is read again.
_CONFIRMATION = re.compile(
    r'"status":"(?:pending|complete)","complete":\w+,"stores":\{[^}]*\}|: (?:pending|complete)\b'
)
# A history dates what it says before 2025. Those times must be equal, and so they stay.
_TIMES = re.compile(
    r"""
    20(?:2[5-9]|[3-9]\d)-\d\d-\d\d(?:[T\ ]\d\d:\d\d[\d:.]*(?:Z|\+00:00)?)?
    | (?<="ms":)[\d.]+ | (?<=\ in\ )\d+(?=\ ms)
    """,
    re.VERBOSE,
)


class Answer(NamedTuple):
    door: str
    """A method and a route, or a tool."""
    succeeded: bool
    text: str


class Transcript:
    """Calls routes by their templates, in which `B` is the Brain and `C` its console."""

    def __init__(self, brain):
        self.brain, self.answers = brain, []
        self._visitor, self._ids = None, {}

    def call(self, route, body=None, /, *, query=None, **ids):
        """Return the JSON of a success, and None for a refusal."""
        response = self.send(route, ids, json=body, params=query)
        return response.json() if response.is_success and response.content else None

    def send(self, route, ids, **request):
        door, method, path = self._address(route, ids)
        response = self.brain.http.request(method, path, **request)
        self._note(door, response.is_success, f"{response.status_code} {response.text}")
        return response

    def page(self, route, form=None, /, *, query=None, files=None, **ids):
        """Return a console page, or the address that it leads on to."""
        door, method, path = self._address(route, ids)
        visitor = self._visitor = self._visitor or Visitor(self.brain)
        form = {"form_token": visitor.form_token, **(form or {})} if method == "POST" else None
        response = visitor.http.request(
            method, path, data=form, files=files, params=query, follow_redirects=False
        )
        text = response.headers.get("location", response.text)
        self._note(door, not response.is_error, f"{response.status_code} {text}")
        if path.endswith(("/sign-in", "/sign-out")) and method == "POST":
            self._visitor = None
        return text

    def tool(self, name, **arguments):
        response = tool_request(self.brain.http, name, f"/mcp?brain={self.brain.name}", **arguments)
        result = response.json()["result"]
        text = result["content"][0]["text"]
        self._note(name, not result["isError"], text)
        return text

    def _address(self, route, ids):
        method, path = route.split()
        path = _ROOTS.get(path[0], path[0]) + path[1:]
        filled = path.replace(":path", "").format(name=self.brain.name, **ids)
        return f"{method} {path}", method, filled

    def _note(self, door, succeeded, text):
        if door.endswith("/pages/{page_id}"):
            # The label holds an id, whose digits count for more tokens than its letters.
            text = re.sub(r'"tokens":\d+', '"tokens":0', text)
        if door in ("forget", f"POST {_ROOTS['B']}/erasures"):
            text = _CONFIRMATION.sub("<confirmation>", text)
        text = _UNORDERED.sub(lambda found: self._sorted(found[0]), text)
        text = _IDS.sub(lambda id_: f"<{self._ids.setdefault(id_[0], len(self._ids))}>", text)
        self.answers.append(Answer(door, succeeded, _TIMES.sub("<time>", text)))

    def _sorted(self, items):
        """Sort lines or a list's items. An id that is new gets no number from its place here."""
        items = _IDS.sub(lambda id_: f"<{self._ids.get(id_[0], 'new')}>", _TIMES.sub("", items))
        return "".join(sorted(items.splitlines(True) if "\n" in items else items.split(",")))


def differences(ours, theirs):
    """Describe each pair of answers that differ, by its door and the first place where they do."""
    found, calls = [], Counter()
    for one, other in zip(ours, theirs, strict=False):
        calls[one.door] += 1
        if one != other:
            pairs = enumerate(zip(one.text, other.text, strict=False))
            at = next((at for at, (a, b) in pairs if a != b), len(one.text))
            excerpts = [answer.text[max(at - 150, 0) : at + 150] for answer in (one, other)]
            found.append((one.door, calls[one.door], *excerpts))
        if one.door != other.door:
            return found
    return found if len(ours) == len(theirs) else [*found, ("the end", len(ours), len(theirs))]
