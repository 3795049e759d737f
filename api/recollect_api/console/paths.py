"""The console's addresses. They hold ids and Brains' names, and never stored or typed text."""

import re

ROOT = "/console"
STATIC = f"{ROOT}/static"
SIGN_IN = f"{ROOT}/sign-in"
LINK = f"{ROOT}/link"
BRAINS = f"{ROOT}/brains"
IN_BRAIN = BRAINS + "/{name}"


def is_console(path: str) -> bool:
    return path in ("/", ROOT) or path.startswith(f"{ROOT}/")


def destination(path: str | None) -> str:
    """Where to go after signing in: a page of the console, whatever was asked for."""
    return path if path and re.fullmatch(rf"{BRAINS}(?:/\w[\w.-]*+)*+", path, re.ASCII) else "/"
