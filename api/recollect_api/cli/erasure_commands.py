"""Commands that erase, prove it, and lift its fences."""

import json
from pathlib import Path
from typing import Annotated, Literal
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.errors import InvalidInput
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Brain, Yes, argument, given, option, require_consent
from recollect_api.cli.output import line, show_json, show_list, tell, warn
from recollect_api.cli.remote import Remote

commands = typer.Typer()
fences = typer.Typer(help="List and lift the fences around erased text.", no_args_is_help=True)
commands.add_typer(fences, name="fences")
_SHOWN = 10


@commands.command()
def forget(
    text: Annotated[str | None, argument("TEXT", "A value to erase wherever it occurs.")] = None,
    source_id: Annotated[UUID | None, option("ID", "A source, with all its versions.")] = None,
    claim_id: Annotated[UUID | None, option("ID", "A claim, with the words that say it.")] = None,
    scope: Annotated[str | None, option("NAME", "Everything in a scope.")] = None,
    author: Annotated[str | None, option("NAME", "All that one person wrote.")] = None,
    fence: Annotated[
        Literal["scope", "brain", "none"] | None,
        option("REACH", "How far to fence it: `scope`, `brain` or `none`."),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Yes = False,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """Erase something from every store, for good.

    It previews and asks first. What is erased is also fenced: it is cut from later input, in
    the whole Brain for TEXT, and otherwise in the scopes that held it.
    """
    from recollect_api.cli.waiting import wait_until_recallable

    target = given(text=text, source_id=source_id, claim_id=claim_id, scope=scope, author=author)
    if len(target) != 1:
        raise InvalidInput(
            "give exactly one of TEXT, --source-id, --claim-id, --scope and --author"
        )
    target |= given(fence=fence)
    remote = Remote(brain)
    target |= given(scope=remote.writing(scope))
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
    _warn_of(remote, receipt)


@commands.command()
def prove(
    out: Annotated[Path, option("FOLDER", "For report.json and report.html.")] = Path(
        "reports/proof"
    ),
) -> None:
    """Prove that erased and outdated facts stay out of recall.

    It works in throwaway Brains on this server, and needs the owner's key.
    """
    from recollect_api.proof import client, report

    server = Remote().endpoint
    tell("Running in throwaway Brains; this takes about half a minute")
    with client.connect(server.url, server.key, local=server.local) as http:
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


@fences.command("list")
def list_fences(
    wide: Annotated[
        bool, typer.Option("--wide", help="Only those of 0.1.0 that reach further than they need.")
    ] = False,
    brain: Brain = "default",
    as_json: AsJson = False,
) -> None:
    """List the fences. They hold no text, so each shows its receipt."""
    show_list(Remote(brain).items("fences", wide=wide or None), as_json, _fence_row)


@fences.command("lift")
def lift_fence(
    fence_id: Annotated[UUID, argument("FENCE_ID", "Or a receipt's id, for all of its fences.")],
    brain: Brain = "default",
) -> None:
    """Let erased text be written again. Nothing comes back by itself."""
    remote = Remote(brain)
    remote.call("DELETE", remote.route(f"fences/{fence_id}"))
    line("Lifted.")


def _fence_row(fence: Json) -> list[str]:
    day, receipt = fence["created_at"][:10], f"receipt {fence['erasure_id']}"
    scopes = ", ".join(fence["scopes"] or ()) or "an erased scope"
    reach = "the whole Brain" if fence["reach"] == "brain" else one_line(scopes, 60)
    size = f"{fence['matches']}, tokens: {fence['tokens']}"
    return [fence["id"], day, size, receipt, f"in {reach}" + " (wide)" * fence["wide"]]


def _show_preview(remote: Remote, preview: Json, *, err: bool) -> None:
    lines = [f"Would remove: {_counts(preview)}"]
    lines += _named(remote, "erase", preview["erased"])
    lines += _named(remote, "cut from", preview["rewritten"])
    typer.echo("\n".join(lines), err=err)
    _warn_of(remote, preview)


def _warn_of(remote: Remote, receipt: Json) -> None:
    for warning in receipt["warnings"]:
        warn(warning)
    if leftovers := receipt["leftovers"]:
        warn("some sources seem to hold it in a spelling that is not cut; erase that one too")
        typer.echo("\n".join(_named(remote, "left in", leftovers)), err=True)


def _named(remote: Remote, verb: str, ids: list[str]) -> list[str]:
    sources = {id_: remote.get(f"sources/{id_}") for id_ in ids[:_SHOWN]}
    lines = [
        f"  {verb} {id_}  {one_line(source['title'] or source['text'] or '', 60)}"
        for id_, source in sources.items()
    ]
    return lines + [f"  and {len(ids) - _SHOWN} more"] * (len(ids) > _SHOWN)


def _counts(receipt: Json) -> str:
    counts = {name.replace("_", " "): n for name, n in receipt["counts"].items() if n}
    put_up = f"; fences put up: {counts.pop('fences')}" if "fences" in counts else ""
    return (", ".join(f"{name}: {n:,}" for name, n in counts.items()) or "nothing") + put_up
