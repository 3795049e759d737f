"""Commands about what is still true."""

from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Brain, Scopes, given
from recollect_api.cli.output import line, show_json
from recollect_api.cli.remote import Remote

commands = typer.Typer()


@commands.command()
def history(
    fact: Annotated[str, typer.Argument(help="A claim's id, or words to find the fact by.")],
    brain: Brain = "default",
    scopes: Scopes = None,
    as_json: AsJson = False,
) -> None:
    """Show how a fact changed, and why."""
    histories = Remote(brain).post("history", given(fact=fact, scopes=scopes))["items"]
    if as_json:
        show_json({"items": histories})
        return
    for one in histories:
        _show_history(one)
    if not histories:
        line("No fact was found.")


@commands.command()
def disputes(brain: Brain = "default", as_json: AsJson = False) -> None:
    """List the statements that disagree, with neither clearly right."""
    found = list(Remote(brain).pages("disputes"))
    if as_json:
        show_json({"items": found})
        return
    for dispute in found:
        line(f"Dispute {dispute['id']}: {dispute['explanation']}", bold=True)
        for claim in dispute["claims"]:
            _show_claim(claim)
        line()
    hint = "Settle one with: recollect resolve DISPUTE --keep CLAIM (or --keep both)"
    line(hint if found else "There are no open disputes.")


@commands.command()
def resolve(
    dispute: UUID,
    keep: Annotated[str, typer.Option(help="The id of the claim that is right, or `both`.")],
    brain: Brain = "default",
) -> None:
    """Settle a dispute."""
    decision = Remote(brain).post(f"disputes/{dispute}/resolve", {"keep": keep})
    line("Both are kept." if keep == "both" else f"Settled by decision {decision['id']}")


@commands.command()
def undo(decision: UUID, brain: Brain = "default") -> None:
    """Undo a decision that one statement replaced or disputes another."""
    Remote(brain).post(f"decisions/{decision}/undo")
    line("Undone.")


def _show_history(found: Json) -> None:
    first = found["revisions"][-1]
    line(one_line(f"{first['subject']} · {first['predicate']}"), bold=True)
    for claim in found["timeline"]:
        _show_claim(claim)
        for decision in found["decisions"]:
            if decision["loser"] == claim["id"] and not decision["ended_at"]:
                line(f"      {decision['explanation']} (decision {decision['id']})", fg="cyan")
    for revision in found["revisions"] if len(found["revisions"]) > 1 else ():
        change = f"{revision['action']} by {revision['actor']}: {revision['value']}"
        line(
            f"  revision {revision['revision']}, {revision['recorded_at'][:10]}, {one_line(change)}"
        )
    line()


def _show_claim(claim: Json) -> None:
    words = claim["text"] or f"{claim['subject']} {claim['predicate']} {claim['value']}"
    since = f" since {claim['stale_since'][:10]}" if claim["stale_since"] else ""
    line(f"  {(claim['valid_from'] or claim['said_at'])[:10]}  {one_line(words)}")
    line(
        f"      {claim['status']}{since} · {one_line(claim['author'])} · claim {claim['id']}",
        dim=True,
    )
