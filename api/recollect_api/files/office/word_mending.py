"""Rewriting what Word shows and Mammoth would drop or misread, as plain runs of text."""

from collections import Counter
from collections.abc import Sequence

from lxml import etree

from recollect_api.files.equations import office_math
from recollect_api.files.office import drawings
from recollect_api.files.office.package import (
    Element,
    Package,
    at,
    attribute,
    is_on,
    local,
    setting,
)
from recollect_api.files.office.word_numbering import Numbering
from recollect_api.files.office.word_styles import Styles
from recollect_api.files.outline import could_be_header

LABEL_START, LABEL_END = "\U0010fffc", "\U0010fffd"
"""These enclose a paragraph's number until it is given to its list item."""
_PLAIN_TABLE_STYLES = (None, "TableGrid", "TableNormal")
_MOST_SKIPPED_COLUMNS = 63


class Mender:
    """Mends the parts of one document, and counts what it leaves out of them."""

    def __init__(self, package: Package, main: str) -> None:
        self._package = package
        self._styles = Styles(package.tree(package.related(main, "styles") or "word/styles.xml"))
        numbering = package.tree(package.related(main, "numbering") or "word/numbering.xml")
        self._numbering = Numbering(numbering, self._styles)
        self.left_out = Counter[str]()
        self.letters = 0
        """How many letters and digits the parts now show."""

    def mend(self, part: str, *, counted: bool) -> None:
        """Replace a part of the package with its mended form."""
        root = self._package.tree(part)
        namespace = str(root.tag).partition("}")[0] + "}"
        for one in [*root.iter("{*}AlternateContent")]:
            _choose(one)
        for one in [*root.iter("{*}del", "{*}moveFrom")]:
            one[:] = []
        for one in [*root.iter("{*}oMath")]:
            is_followed = (after := one.getnext()) is not None and local(after) == "oMath"
            _replace(one, [_run(namespace, [office_math(one), *[""] * is_followed])])
        for one in [*root.iter(f"{namespace}r")]:
            self._mend_run(part, one, namespace)
        for one in [*root.iter("{*}sdt")]:
            # An empty field shows a prompt, such as "Click here to enter text."
            if is_on(one, "sdtPr/showingPlcHdr"):
                for text in one.iter("{*}t"):
                    text.text = ""
        for one in root.iter(f"{namespace}p"):
            if at(one, "pPr/rPr/del") is None and (label := self._numbering.label(one)):
                run = _run(namespace, [LABEL_START + label + LABEL_END])
                one.insert(at(one, "pPr") is not None, run)
        for one in root.iter(f"{namespace}tbl"):
            _mend_table(one, namespace)
        self.left_out["embedded files"] += sum(1 for _ in root.iter("{*}OLEObject", "{*}altChunk"))
        etree.strip_tags(root, "{*}oMathPara", "{*}fldSimple", "{*}dir", "{*}bdo", "{*}customXml")
        if counted:
            texts = (one.text or "" for one in root.iter(f"{namespace}t"))
            self.letters += sum(sum(map(str.isalnum, text)) for text in texts)
        self._package.parts[part] = etree.tostring(root, encoding="utf-8")

    def _mend_run(self, part: str, run: Element, namespace: str) -> None:
        if self._has(run, "strike") or self._has(run, "dstrike") or self._has(run, "vanish"):
            text = "".join(one.text or "" for one in run.iter("{*}t"))
            kind = "hidden passages" if self._has(run, "vanish") else "struck passages"
            self.left_out[kind] += bool(text.strip())
            _replace(run, [_run(namespace, [" "])] if text != text.strip() else [])
            return
        for child in run:
            if local(child) == "fldChar" and (choices := at(child, "ffData/ddList")) is not None:
                entries = [attribute(one, "val") for one in choices.iterchildren("{*}listEntry")]
                chosen = setting(choices, "result") or setting(choices, "default") or "0"
                run.addprevious(_run(namespace, [*filter(None, entries[int(chosen) :][:1])]))
            graphic = child.find(".//{*}graphicData") if local(child) == "drawing" else None
            if graphic is not None:
                lines = drawings.lines_of(self._package, part, graphic)
                self.left_out["charts and diagrams"] += lines == []
                if lines:
                    run.addnext(_run(namespace, ["", *lines, ""]))

    def _has(self, run: Element, effect: str) -> bool:
        """Say whether a run has an effect of its own, or by its style or its paragraph's."""
        if (own := is_on(run, f"rPr/{effect}")) is not None:
            return own
        styles = setting(run, "rPr/rStyle"), setting(run.getparent(), "pPr/pStyle")
        found = (self._styles.find(style, f"rPr/{effect}") for style in styles if style)
        return any(one is not None and attribute(one, "val") not in ("0", "false") for one in found)


def _choose(alternatives: Element) -> None:
    """Keep one form of some content: the older, unless only the newer holds its words."""
    choice, fallback = at(alternatives, "Choice"), at(alternatives, "Fallback")
    is_a_picture = fallback is None or fallback.find(".//{*}t") is None
    kept = choice if choice is not None and is_a_picture else fallback
    _replace(alternatives, [] if kept is None else [*kept])


def _mend_table(table: Element, namespace: str) -> None:
    rows = table.findall("{*}tr")
    for row in rows:
        skipped = min(int(setting(row, "trPr/gridBefore") or 0), _MOST_SKIPPED_COLUMNS)
        if skipped and (first := at(row, "tc")) is not None:
            for _ in range(skipped):
                first.addprevious(etree.Element(f"{namespace}tc"))
    # A style or a shade tells a header from the first row of a form, which has pairs of cells.
    cells = rows[0].findall("{*}tc") if len(rows) > 1 else []
    if len(cells) < 4 or len(cells) % 2 or at(rows[0], "tc/tcPr/vMerge") is not None:
        return
    shades = [{attribute(s, "fill") for s in row.iterfind("{*}tc/{*}tcPr/{*}shd")} for row in rows]
    is_styled = setting(table, "tblPr/tblStyle") not in _PLAIN_TABLE_STYLES
    is_styled &= attribute(at(table, "tblPr/tblLook"), "firstRow") in ("1", "true")
    texts = ["".join(one.text or "" for one in cell.iter("{*}t")) for cell in cells]
    if (is_styled or shades[0] - shades[1]) and could_be_header(texts):
        if (properties := at(rows[0], "trPr")) is None:
            rows[0].insert(0, properties := etree.Element(f"{namespace}trPr"))
        etree.SubElement(properties, f"{namespace}tblHeader")


def _run(namespace: str, lines: Sequence[str]) -> Element:
    run = etree.Element(f"{namespace}r")
    for number, line in enumerate(lines):
        if number:
            etree.SubElement(run, f"{namespace}br")
        etree.SubElement(run, f"{namespace}t").text = line
    return run


def _replace(element: Element, others: Sequence[Element]) -> None:
    if (parent := element.getparent()) is not None:
        for one in others:
            element.addprevious(one)
        parent.remove(element)
