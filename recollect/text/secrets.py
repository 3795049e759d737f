"""Recognisable credentials, and their removal.

A credential is known by its shape, by the name that it follows, or by its place in a URL. Only what
is nearly always a secret is taken: a redacted identifier is a lost fact.
"""

import re
from collections.abc import Callable, Iterator
from functools import partial

from recollect.text.secret_names import NAME, Syntax, is_credential
from recollect.text.secret_places import Span, named_values, option_values, url_passwords

_START = r"(?<![A-Za-z0-9])"
_KEY_LABEL = r"[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BREAK = r"(?:\s|\\{1,4}[nr])++"
_HEADER = r"authorization\\?[\"']?\]?[ \t]{0,40}+[:=][ \t]{0,40}+\\?[\"']?"

# Where a pattern has a group named `secret`, only that part is removed.
_SHAPES = {
    "private_key": (
        # A sentence or a program may name the first line and the last.
        rf"-----BEGIN {_KEY_LABEL}(?![`\"'.,]{{0,3}} [a-z]{{1,12}} |[\"'];?\s++\w++ =)"
        rf"(?:(?:(?!-----)[\s\S])*+-----END {_KEY_LABEL}"
        rf"|(?:{_KEY_BREAK}(?:Proc-Type|DEK-Info): [\w,-]++)*+"
        rf"(?:{_KEY_BREAK}[A-Za-z0-9+/=]{{16,}}+)++(?:{_KEY_BREAK}[A-Za-z0-9+/]++=++)?)"
    ),
    "aws_key": _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "github_token": _START + r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})",
    "gitlab_token": _START + r"glpat-[\w-]{20,}+(?:\.[0-9a-z]{2}\.[0-9a-z]{9})?",
    "slack_token": _START + r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    "slack_webhook": r"hooks\.slack\.com/services/(?P<secret>[A-Za-z0-9/]{20,})",
    "stripe_key": _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "google_key": _START + r"AIza[\w-]{35,}",
    "api_key": _START + r"sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    "access_token": _START + r"(?:(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{50,})",
    "recollect_key": _START + r"rk_[0-9a-f]{48}[A-Za-z0-9]*",
    "jwt": r"(?<![\w-])eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]{8,}",
    "bearer_token": (
        rf"(?i)(?:{_HEADER}token|\bbearer)\s{{1,3}}"
        r"(?P<secret>(?=[\w.~+/-]{0,200}\d)[\w.~+/-]{19,}[\w~+/-]=*)"
    ),
    "basic_auth": rf"(?i){_HEADER}basic\s(?P<secret>[A-Za-z0-9+/]{{12,}}=*)",
}
# A search runs only on text that holds one of its marks, which keeps large sources quick.
_MARKS = {
    "private_key": ("private key",),
    "aws_key": ("akia", "asia"),
    "github_token": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    "gitlab_token": ("glpat-",),
    "slack_token": ("xox", "xapp-"),
    "slack_webhook": ("hooks.slack",),
    "stripe_key": ("k_live_", "k_test_"),
    "google_key": ("aiza",),
    "api_key": ("sk-",),
    "access_token": ("hf_", "npm_", "pypi-"),
    "recollect_key": ("rk_",),
    "jwt": (".eyj",),
    "bearer_token": ("bearer", "authorization"),
    "basic_auth": ("authorization",),
}
_PATTERNS = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_BREAK = re.compile("\r\n|[\n\f]")
_FIELD = re.compile(rf"{NAME}$", re.IGNORECASE)
_LONGEST_NAME, _JUDGED = 60, 256
# A marker can bring a second credential to light, by ending the word that it was joined to.
_MOST_ROUNDS = 4


def _shaped(pattern: re.Pattern[str], text: str) -> Iterator[Span]:
    return (match.span("secret" if pattern.groupindex else 0) for match in pattern.finditer(text))


# Where two find the same text, the first gives the kind.
_SEARCHES: list[tuple[str, Callable[[str], Iterator[Span]], tuple[str, ...]]] = [
    *((kind, partial(_shaped, pattern), _MARKS[kind]) for kind, pattern in _PATTERNS.items()),
    ("url_password", url_passwords, ("@",)),
    ("password", option_values, (" -p", " -a ", " -u", " --user")),
    ("password", named_values, ("",)),
]


def redact(text: str) -> tuple[str, list[str]]:
    """Return the text with each credential replaced by a marker, and the kinds found."""
    kinds: dict[str, None] = {}
    for _ in range(_MOST_ROUNDS):
        kept, position = [], 0
        for start, end, kind in _credentials(text):
            # Its line and page breaks stay, so that what follows is cited in the right place.
            kept += [text[position:start], marker(kind), *_BREAK.findall(text, start, end)]
            position, kinds[kind] = end, None
        if not kept:
            break
        text = "".join([*kept, text[position:]])
    return text, list(kinds)


def is_secret_field(name: str, value: str) -> bool:
    """Return whether a field of structured data, such as `db_password`, holds a credential."""
    found = _FIELD.search(name.strip()[-_LONGEST_NAME:])
    return found is not None and is_credential(found, value.strip()[:_JUDGED], Syntax.QUOTED)


def marker(kind: str) -> str:
    """Return what stands in the place of a credential of this kind."""
    return f"[REDACTED:{kind}]"


def _credentials(text: str) -> list[tuple[int, int, str]]:
    """Return each span and its kind, in order. Overlapping spans are joined, to leave no tail."""
    lowered = text.lower()
    found = [
        (start, rank, end)
        for rank, (_, search, marks) in enumerate(_SEARCHES)
        if any(mark in lowered for mark in marks)
        for start, end in search(text)
    ]
    joined: list[tuple[int, int, str]] = []
    for start, rank, end in sorted(found):
        if joined and start < joined[-1][1]:
            first, last, kind = joined.pop()
            joined.append((first, max(end, last), kind))
        else:
            joined.append((start, end, _SEARCHES[rank][0]))
    return joined
