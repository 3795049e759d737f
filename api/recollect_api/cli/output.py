"""What commands print. Stored text is made printable first, so it cannot drive the terminal."""

import json
import os
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import typer

from recollect.client.endpoint import Json
from recollect.text.cleaning import one_line, printable

_CONFIDENT = 0.5
_HOPS = {
    "mentions": "{seed} mentions {entity}",
    "mentioned_by": "this mentions {seed}",
    "shares_name": "{seed} also names {entity}",
    "links_to": "{seed} links here as {entity}",
    "linked_from": "this links to {seed}",
    "named_in_query": "the query names {entity}",
    "next_to": "this was said just before or after {seed}",
    "superseded_by": "this replaces what {seed} said",
    "disputed_by": "this disagrees with {seed}",
}


def tell(message: str) -> None:
    print(one_line(message, 1000), file=sys.stderr)


def warn(message: str) -> None:
    print(f"warning: {one_line(message, 1000)}", file=sys.stderr)


def complain(message: str) -> None:
    print(f"error: {one_line(message, 1000)}", file=sys.stderr)


def show_json(answer: Json) -> None:
    """Escaped to ASCII, which keeps control characters off the terminal too."""
    print(json.dumps(answer, indent=2))


def line(text: str = "", **style: Any) -> None:
    typer.secho(text, **({} if os.environ.get("NO_COLOR") else style))


def quote(text: str) -> None:
    width = min(shutil.get_terminal_size().columns, 100) - 6 if sys.stdout.isatty() else 10**6
    for paragraph in printable(text).splitlines():
        for part in textwrap.wrap(paragraph, width, break_on_hyphens=False) or [""]:
            line(f"    │ {part}".rstrip())


def show_list(items: Iterable[Json], as_json: bool, row: Callable[[Json], Sequence[str]]) -> None:
    if as_json:
        show_json({"items": list(items)})
        return
    table = [[one_line(cell, 1000) for cell in row(item)] for item in items]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for cells in table:
        line("  ".join(map(str.ljust, cells, widths)).rstrip())
    if not table:
        tell("There are none.")


def show_recall(answer: Json) -> None:
    numbers: dict[str, int] = {}
    for number, item in enumerate(answer["items"], 1):
        numbers.setdefault(item["source_id"], number)
    if answer["items"] and all(item.get("confidence", 1) < _CONFIDENT for item in answer["items"]):
        line("Low confidence: nothing in memory clearly answers this.\n", fg="yellow")
    for number, item in enumerate(answer["items"], 1):
        _show_item(number, item, numbers)
    if not answer["items"]:
        line("Nothing relevant was found.")
    _tell_diagnosis(answer["diagnosis"])


def show_context(window: Json) -> None:
    line(printable(window["context"]))
    _tell_diagnosis(window["diagnosis"])


def _tell_diagnosis(diagnosis: Json) -> None:
    if {report["state"] for report in diagnosis["routes"].values()} - {"off"} == {"empty"}:
        tell(
            "There is nothing to search yet. `recollect add` and `recollect remember` put text in."
        )
    for route, report in diagnosis["routes"].items():
        if report["state"] in ("partial", "unavailable"):
            warn(f"the {route} route is {report['state']}: {report['reason']}")
    for warning in diagnosis["warnings"]:
        warn(warning)


def _show_item(number: int, item: Json, numbers: dict[str, int]) -> None:
    steps = dict.fromkeys(filter(None, [item["title"], *item["heading"].split(" › ")]))
    author = f" by {item['author']}" if item["author"] else ""
    heading = " › ".join(steps) or item["kind"].capitalize()
    marks = [] if item["status"] == "current" else [item["status"].replace("_", " ")]
    if later := [f"[{numbers[id_]}]" for id_ in item.get("newer", ()) if id_ in numbers]:
        marks.append(f"probably outdated by {' and '.join(later)}")
    status = f" ({', '.join(marks)})" if marks else ""
    line(one_line(f"[{number}] {heading}{author}") + status, bold=True)
    quote(item["text"])
    for hop in item["path"]:
        cited = f"[{numbers[hop['source_id']]}] " if hop["source_id"] in numbers else ""
        seed = cited + (hop["title"] or "a note")
        step = _HOPS[hop["relation"]].format(seed=seed, entity=hop["entity"])
        line(f"    path: {one_line(step)}", fg="cyan")
    date = (item["occurred_at"] or item["recorded_at"])[:10]
    rating = f"{item['score']:.2f}"
    rating += f" · confidence {item['confidence']:.2f}" if "confidence" in item else ""
    line(f"    {_origin(item)} · {date} · {', '.join(item['routes'])} · {rating}", dim=True)
    line()


def _origin(item: Json) -> str:
    origin = one_line(item["file"] or item["key"] or f"source {item['source_id']}", 300)
    origin += f":{item['line']}" if item["line"] else ""
    return origin + (f", page {item['page']}" if item["page"] else "")


def show_citations(answer: Json) -> None:
    for one in answer["citations"]:
        item = answer["items"][one["number"] - 1]
        line(
            f"\n[{one['number']}] {one_line(item['title'] or item['kind'].capitalize())}", bold=True
        )
        quote(one["text"])
        line(f"    {_origin(item)}", dim=True)
    for warning in answer["warnings"]:
        warn(warning)
    _tell_diagnosis(answer["diagnosis"])


def show_status(status: Json) -> None:
    jobs = status["jobs"]
    line(f"Brain {status['brain']}, graph in {status['graph']}", bold=True)
    line("  " + ", ".join(f"{name}: {count:,}" for name, count in status["counts"].items()))
    line(f"  jobs: {jobs['pending']} pending, {jobs['retrying']} retrying, {jobs['failed']} failed")
    for error in jobs["errors"]:
        line(f"    {one_line(error)}")
    for route, coverage in status["coverage"].items():
        reason = f" ({one_line(coverage['reason'])})" if coverage["reason"] else ""
        indexed = f"{coverage['indexed']:,} of {coverage['total']:,}"
        line(f"  {route:<9}{coverage['state']}, {indexed}{reason}")
    line(f"  claims: {_reading(status['reading'])}")
    for usage in status["usage"]:
        done = f"{usage['passages']:,} passages, {usage['tokens']:,} tokens"
        line(f"  model: {one_line(usage['model'])} ({usage['provider']}), {done}")


def show_embedder(found: Json) -> None:
    for name in ("active", "next"):
        if space := found[name]:
            where = "at the provider" if space["provider"] else "local"
            done = f"{space['embedded']:,} of {found['passages']:,} passages"
            line(f"{name}: {one_line(space['model'])} ({where}), {done}")
    _show_tokens(found)


def show_model(found: Json) -> None:
    line(f"chat model: {one_line(found['model'] or 'none is set on the server')}")
    line(", ".join(f"{use}: {'on' if found[use] else 'off'}" for use in ("ask", "extract", "hide")))
    if found["extract"]:
        line(f"{found['answers']:,} passages read, {found['to_read']:,} to go")
    _show_tokens(found)
    if found["unusable"]:
        warn(f"{found['unusable']:,} of its answers were not the JSON that was asked for")
    if found["problem"]:
        warn(found["problem"])


def _show_tokens(found: Json) -> None:
    if found["token_ceiling"]:
        line(f"tokens this month: {found['tokens_this_month']:,} of {found['token_ceiling']:,}")


def show_extractor(found: Json) -> None:
    line(_reading(found))
    line(f"installed: {one_line(', '.join(found['installed']), 500)}")
    if found["problem"]:
        warn(found["problem"])


def _reading(progress: Json) -> str:
    left = f", {progress['to_reread']:,} to read again" if progress["to_reread"] else ""
    return f"{one_line(progress['extractor'])}, {progress['read']:,} passages read{left}"


def show_checks(checks: Json) -> None:
    for check in checks["items"]:
        colour = {"warning": "yellow", "failing": "red"}.get(check["state"])
        line(f"{check['state']:<9}{check['name']:<14}{one_line(check['detail'], 500)}", fg=colour)
