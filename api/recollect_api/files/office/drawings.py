"""The words and figures of the charts and diagrams that Word and PowerPoint share."""

from collections.abc import Iterator

from recollect_api.files.office.package import Element, Package, at, attribute
from recollect_api.files.outline import row_line, squeezed


def lines_of(package: Package, part: str, graphic: Element) -> list[str] | None:
    """Return what a `graphicData` shows, or None if it is neither a chart nor a diagram."""
    if (chart := at(graphic, "chart")) is not None:
        return [*_chart(package.tree(package.related(part, attribute(chart, "id"))))]
    if (diagram := at(graphic, "relIds")) is not None:
        return [*paragraphs(package.tree(package.related(part, attribute(diagram, "dm"))))]
    return None


def paragraphs(element: Element | None) -> Iterator[str]:
    """Yield the text of each paragraph of a drawing."""
    for paragraph in () if element is None else element.iter("{*}p"):
        if text := squeezed("".join(one.text or "" for one in paragraph.iter("{*}t"))):
            yield text


def _chart(root: Element) -> Iterator[str]:
    """A chart keeps a copy of the figures that it shows."""
    yield from paragraphs(at(root, "chart/title"))
    for series in root.iter("{*}ser"):
        labels = _points(series, "cat") or _points(series, "xVal")
        values = _points(series, "val") or _points(series, "yVal")
        name = " ".join(squeezed(one.text or "") for one in series.iterfind("{*}tx//{*}v"))
        if line := row_line([labels.get(index, "") for index in values], [*values.values()]):
            yield f"{name}: {line}" if name else line


def _points(series: Element, axis: str) -> dict[str | None, str]:
    points: dict[str | None, str] = {}
    for point in series.iterfind(f"{{*}}{axis}//{{*}}pt"):
        text = squeezed(point.findtext("{*}v") or "")
        # A stored float has more digits than it was typed with.
        is_long_number = len(text) > 15 and text.lstrip("-").replace(".", "", 1).isdecimal()
        points.setdefault(point.get("idx"), f"{float(text):.15g}" if is_long_number else text)
    return points
