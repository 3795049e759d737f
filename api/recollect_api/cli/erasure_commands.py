"""Commands that erase, prove it, and move a Brain."""

import json
import shutil
import sys
from pathlib import Path
from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput, RecollectError
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Brain, Yes, given, require_consent
from recollect_api.cli.output import line, show_json, warn
from recollect_api.cli.remote import Remote

commands = typer.Typer()
_SHOWN = 10


@commands.command()
def forget(
    value: Annotated[
        str | None, typer.Argument(help="A value to erase wherever it occurs.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="The same as VALUE.")] = None,
    source: Annotated[UUID | None, typer.Option(help="A source, with all its versions.")] = None,
    claim: Annotated[UUID | None, typer.Option(help="A claim, with the words that say it.")] = None,
    scope: Annotated[str | None, typer.Option(help="Everything in a scope.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Erase something from every store, and fence it against coming back."""
    from recollect_api.cli.waiting import wait_until_recallable

    if [value, text, source, claim, scope].count(None) != 4:
        raise InvalidInput("give exactly one of VALUE, --source, --claim and --scope")
    ids = {"source_id": source and str(source), "claim_id": claim and str(claim)}
    target, remote = given(text=text if value is None else value, scope=scope, **ids), Remote(brain)
    if dry_run or not yes:
        preview = remote.post("erasures", target | {"dry_run": True})
        if dry_run and as_json:
            show_json(preview)
        else:
            _show_preview(remote, preview, err=not dry_run)
        if dry_run:
            return
        require_consent("Erase this for good?", yes)
    receipt = remote.post("erasures", target)
    if receipt["rewritten"]:
        wait_until_recallable(remote, receipt["rewritten"])
    if as_json:
        show_json(receipt)
    else:
        line(f"Receipt {receipt['id']}: {receipt['status']}", bold=True)
        line(f"  {_counts(receipt)}")
    for warning in receipt["warnings"]:
        warn(warning)


@commands.command()
def export(
    path: Annotated[Path, typer.Argument(help="The file to write.")], brain: Brain = "default"
) -> None:
    """Write a whole Brain to a JSON Lines file."""
    remote, draft = Remote(brain), path.with_name(f".{path.name}.part")
    remote.get("status")
    try:
        draft.touch(mode=0o600)
        with remote.download("export") as response, draft.open("w+b") as file:
            shutil.copyfileobj(response, file)
            file.seek(max(file.tell() - 100, 0))
            if b'{"type":"end",' not in file.read():
                raise RecollectError("the export was cut short")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    line(f"Wrote {path}")


@commands.command("import")
def import_(
    path: Annotated[Path, typer.Argument(help="An export.")], brain: Brain = "default"
) -> None:
    """Load an export into a new, empty Brain, and wait until it can be recalled."""
    from recollect_api.cli.waiting import wait_until_recallable

    with path.open("rb") as file:
        remote = Remote(brain)
        remote.get("status")
        result = remote.upload("import", file)
    for warning in result.pop("warnings"):
        warn(warning)
    wait_until_recallable(remote, None)
    line(", ".join(f"{name}: {count:,}" for name, count in result.items()))


@commands.command()
def prove(
    out: Annotated[Path, typer.Option(help="For report.json and report.html.")] = Path(
        "reports/proof"
    ),
) -> None:
    """Prove on this server that erased facts stay gone and outdated ones stay out."""
    from recollect_api.proof import client, report

    remote = Remote("default")
    print("Running in throwaway Brains; this takes about half a minute", file=sys.stderr)
    with client.connect(remote.url, remote.key, local=remote.local) as http:
        result = report.prove(http)
    for step, cell in result["lifecycle"].items():
        line(f"{step:<46}{one_line(cell)}")
    checks = next(iter(result["contradictions"].values()))
    line(f"\n{'':<24}" + "".join(f"{check:<12}" for check in checks).rstrip(), bold=True)
    for name, row in result["contradictions"].items():
        line(f"{name:<24}" + "".join(f"{one_line(cell):<11} " for cell in row.values()).rstrip())
    line()
    for name, value in result["measures"].items():
        line(f"{name.replace('_', ' ')}: {json.dumps(value)}")
    report.write(result, out)
    line(f"\n{report.verdict(result)}. The report is in {out}", bold=True)
    if not result["passed"]:
        raise typer.Exit(1)


def _show_preview(remote: Remote, preview: Json, *, err: bool) -> None:
    lines = [f"Would remove: {_counts(preview)}"]
    for verb, ids in (("erase", preview["erased"]), ("cut from", preview["rewritten"])):
        for id_ in ids[:_SHOWN]:
            source = remote.get(f"sources/{id_}")
            lines.append(f"  {verb} {id_}  {one_line(source['title'] or source['text'] or '', 60)}")
        lines += [f"  and {len(ids) - _SHOWN} more"] if len(ids) > _SHOWN else []
    typer.echo("\n".join(lines), err=err)


def _counts(receipt: Json) -> str:
    counts = {name.replace("_", " "): n for name, n in receipt["counts"].items() if n}
    fences = f"; fences put up: {counts.pop('fences')}" if "fences" in counts else ""
    return (", ".join(f"{name}: {n:,}" for name, n in counts.items()) or "nothing") + fences
