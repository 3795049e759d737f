"""Equations of Office and of MathML, on one line as someone would type them."""

import re
from collections.abc import Sequence

from lxml import etree

_SIMPLE = re.compile(r"-?(?:[\d.]++|[^\W\d]*+)|\([^()]*+\)")
_INVISIBLE = dict.fromkeys(range(0x2061, 0x2065))
_ROWS = {"eqArr": "; ", "m": "; ", "mr": ", ", "mtable": "; ", "mtr": ", "}


def office_math(element: etree._Element) -> str:
    """Return the text of an element of Office Math."""
    name = etree.QName(element).localname
    if name == "t":
        return (element.text or "").translate(_INVISIBLE)
    children = [(etree.QName(one).localname, one) for one in element.iterchildren("{*}*")]
    texts = [(part, office_math(one)) for part, one in children if not part.endswith("Pr")]
    parts = dict(texts)

    def setting(field: str, default: str) -> str:
        found = element.find(f"{{*}}{name}Pr/{{*}}{field}")
        return default if found is None else str(next(iter(found.values()), default))

    base, limits = parts.get("e", ""), _scripts(parts.get("sub", ""), parts.get("sup", ""))
    match name:
        case "del" | "moveFrom":
            return ""
        case "f":
            return _fraction(parts.get("num", ""), parts.get("den", ""))
        case "sSub" | "sSup" | "sSubSup":
            return base + limits
        case "rad":
            return _root(base, parts.get("deg", ""))
        case "nary":
            return f"{setting('chr', '∫')}{limits} {base}"
        case "d":
            inside = setting("sepChr", "|").join(text for _, text in texts)
            return setting("begChr", "(") + inside + setting("endChr", ")")
        case "func":
            return f"{parts.get('fName', '')} {base}"
        case "limLow" | "limUpp":
            return f"{base}{'_' if name == 'limLow' else '^'}{_grouped(parts.get('lim', ''))}"
        case "acc" | "bar":
            return base + setting("chr", "\u0302" if name == "acc" else "\u0305")
    return _ROWS.get(name, "").join(text for _, text in texts)


def mathml(tag: str, parts: Sequence[str]) -> str:
    """Return the text of a MathML element, given the texts of its children."""
    first, second, third, *_ = [*parts, "", "", ""]
    match tag:
        case "annotation" | "annotation-xml" | "mphantom":
            return ""
        case "mfrac":
            return _fraction(first, second)
        case "msup" | "mover":
            return first + _scripts("", second)
        case "msub" | "munder" | "msubsup" | "munderover":
            return first + _scripts(second, third)
        case "msqrt":
            return _root("".join(parts), "")
        case "mroot":
            return _root(first, second)
        case "mfenced":
            return f"({', '.join(parts)})"
    return _ROWS.get(tag, "").join(parts).translate(_INVISIBLE)


def _fraction(above: str, below: str) -> str:
    return f"{_grouped(above)}/{_grouped(below)}"


def _root(base: str, degree: str) -> str:
    return f"{_grouped(base)}^(1/{_grouped(degree)})" if degree else f"√{_grouped(base)}"


def _scripts(below: str, above: str) -> str:
    return (below and f"_{_grouped(below)}") + (above and f"^{_grouped(above)}")


def _grouped(text: str) -> str:
    return text if _SIMPLE.fullmatch(text.strip()) else f"({text})"
