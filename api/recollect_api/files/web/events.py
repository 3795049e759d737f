"""Parsing HTML into events. No tree is built, so memory stays near the size of the text."""

import re
from collections.abc import Mapping
from typing import Protocol

from lxml import etree

Attributes = Mapping[str, str]
DEEPEST = 5000

_UNSEEN = {"script", "style", "template", "nav", "svg", "iframe", "noscript", "rp", "datalist"}
_UNSEEN_ROLES = {"navigation", "search"}
# The parser ends these where a paragraph starts, as a browser does not. It leaves `del` open.
_OLD_STRIKE = re.compile(r"(</?)(?:s|strike)(?=[\s>])", re.I)
_HIDING_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)


class Target(Protocol):
    def start(self, tag: str, attributes: Attributes) -> None: ...
    def end(self, tag: str) -> None: ...
    def data(self, text: str) -> None: ...
    def close(self) -> None: ...


def feed(markup: str, target: Target) -> None:
    """Tell a target of each element and piece of text, in order."""
    parser = etree.HTMLParser(target=target, encoding="utf-8", huge_tree=True)  # type: ignore[arg-type]
    parser.feed(_OLD_STRIKE.sub(r"\1del", markup).encode(errors="replace") or b" ")
    parser.close()


def is_unseen(tag: str, attributes: Attributes) -> bool:
    """Say whether an element is not shown, or shows nothing but ways to other pages."""
    if tag in _UNSEEN:
        return True
    return bool(attributes) and (
        attributes.get("role") in _UNSEEN_ROLES
        or attributes.get("hidden", "until-found") != "until-found"
        or _HIDING_STYLE.search(attributes.get("style", "")) is not None
        # KaTeX writes a formula twice: as MathML, and as glyphs in the order of their drawing.
        or attributes.get("class") == "katex-html"
    )
