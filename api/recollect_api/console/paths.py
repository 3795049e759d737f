"""The console's addresses. They hold ids and Brains' names, and never stored or typed text."""

import re

ROOT = "/console"
STATIC = f"{ROOT}/static"
SIGN_IN = f"{ROOT}/sign-in"
LINK = f"{ROOT}/link"
BRAINS = f"{ROOT}/brains"
IN_BRAIN = BRAINS + "/{name}"
# A citation's span, or the source that a note is to replace.
_PLACE = re.compile(r"(?:(?:version|start|end|replaces)=[0-9a-f-]{1,36}+&?){1,3}")


def is_console(path: str) -> bool:
    return path in ("/", ROOT) or path.startswith(f"{ROOT}/")


def destination(path: str | None) -> str:
    """Where to go after signing in: a page of the console, whatever was asked for."""
    page, _, query = (path or "").partition("?")
    if not re.fullmatch(rf"{BRAINS}(?:/\w[\w.-]*+)*+", page, re.ASCII):
        return "/"
    return f"{page}?{query}" if _PLACE.fullmatch(query) else page
