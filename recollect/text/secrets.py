"""Recognisable credentials, and their removal.

Only shapes that are nearly always secrets are listed: a redacted identifier is a lost fact.
"""

import re

_START = r"(?<![A-Za-z0-9])"
_SECRET_NAME = (
    r"(?:password|passwd|passphrase|secret|(?:api|access|secret|private|account)[ _-]?key"
    r"|(?:access|auth|api|refresh|session|bot)[ _-]?token|_token)"
)
# A value with a letter and a digit that is no variable, call, path or placeholder.
_VALUE = (
    r"(?![$<{%\[/~])(?=[^\s\"']{0,200}\d)(?=[^\s\"']{0,200}[a-z])"
    r"[^\s\"'`,;()\[\]]{6,}[^\s\"'`,;()\[\].](?![^\s\"'`,;).])"
)

# Where a pattern has a group named `secret`, only that part is removed.
_SHAPES = {
    "private_key": (
        r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"(?:(?:(?!-----)[\s\S]){0,16000}-----END [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        r"|(?:\s+[A-Za-z0-9+/=]{16,})+)"
    ),
    "aws_key": _START + r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "github_token": _START + r"(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})",
    "gitlab_token": _START + r"glpat-[\w-]{20,}",
    "slack_token": _START + r"(?:xox[abeprs]|xapp)-[A-Za-z0-9-]{10,}",
    "slack_webhook": r"hooks\.slack\.com/services/(?P<secret>[A-Za-z0-9/]{20,})",
    "stripe_key": _START + r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    "google_key": _START + r"AIza[\w-]{35}",
    "api_key": _START + r"sk-(?:(?:proj|ant|svcacct|admin|or)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    "access_token": _START + r"(?:(?:hf|npm)_[A-Za-z0-9]{30,}|pypi-AgE[\w-]{50,})",
    "recollect_key": _START + r"rk_[0-9a-f]{48}",
    "jwt": r"(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
    "url_password": r"://[^\s:/@]{0,200}:(?![$<{\[])(?P<secret>[^\s/]{1,200})@(?=[\w\[])",
    "bearer_token": r"(?i)\bbearer\s{1,3}(?P<secret>(?=\S{0,200}\d)[\w.~+/-]{20,}=*)",
    "basic_auth": r"(?i)authorization[\"']?:\s{0,3}[\"']?basic\s(?P<secret>[A-Za-z0-9+/]{12,}=*)",
    "password": (
        rf"(?i){_SECRET_NAME}[\"']?(?:[ \t]{{0,3}}[:=][ \t]{{0,3}}| is )[\"'`]?"
        rf"(?P<secret>{_VALUE})"
    ),
}
# A pattern runs only on text that holds one of its marks, which keeps large sources quick.
_MARKS = {
    "aws_key": ("akia", "asia"),
    "github_token": ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
    "gitlab_token": ("glpat-",),
    "slack_token": ("xox", "xapp-"),
    "stripe_key": ("k_live_", "k_test_"),
    "google_key": ("aiza",),
    "api_key": ("sk-",),
    "access_token": ("hf_", "npm_", "pypi-"),
    "recollect_key": ("rk_",),
    "jwt": (".eyj",),
    "bearer_token": ("bearer",),
    "basic_auth": ("authorization",),
    "password": ("passw", "passphrase", "secret", "key", "token"),
}
_PATTERNS = {kind: re.compile(shape, re.ASCII) for kind, shape in _SHAPES.items()}
_BREAK = re.compile("[\n\f]")
_SECRET_FIELD = re.compile(rf"(?i){_SECRET_NAME}$")
_SECRET_VALUE = re.compile(rf"(?i){_VALUE}")


def redact(text: str) -> tuple[str, list[str]]:
    """Return the text with each credential replaced by a marker, and the kinds found."""
    kinds = []
    lowered = text.lower()
    for kind, pattern in _PATTERNS.items():
        if kind in _MARKS and not any(mark in lowered for mark in _MARKS[kind]):
            continue
        kept, position = [], 0
        for match in pattern.finditer(text):
            start, end = match.span("secret" if pattern.groupindex else 0)
            # Its line and page breaks stay, so that what follows is cited in the right place.
            kept += [text[position:start], marker(kind), *_BREAK.findall(text, start, end)]
            position = end
        if kept:
            text = "".join([*kept, text[position:]])
            kinds.append(kind)
    return text, kinds


def is_secret_field(name: str, value: str) -> bool:
    """Whether a name and value of structured data, such as `db_password`, are a credential."""
    return bool(_SECRET_FIELD.search(name) and _SECRET_VALUE.fullmatch(value))


def marker(kind: str) -> str:
    return f"[REDACTED:{kind}]"
