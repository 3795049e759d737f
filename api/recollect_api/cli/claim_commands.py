"""Commands about what is still true."""

from collections.abc import Iterator
from typing import Annotated
from uuid import UUID

import typer

from recollect.client.endpoint import Json
from recollect.errors import NotFound
from recollect.text.cleaning import one_line
from recollect_api.cli.options import AsJson, Brain, Scopes, argument, given, option
from recollect_api.cli.output import line, show_json, tell
from recollect_api.cli.remote import Remote
from recollect_api.cli.replacement_commands import show_replaced

commands = typer.Typer()
_MOST_CLAIMS_TOLD = 10


@commands.command()
def history(
    fact: Annotated[str, argument("FACT", "A claim's id, or words to find the fact by.")],
    brain: Brain = "default",
    scopes: Scopes = None,
    as_json: AsJson = False,
) -> None:
    """Show how a fact changed, and why."""
    remote = Remote(brain)
    scopes = remote.reading(scopes)
    histories = remote.post("history", given(fact=fact, scopes=scopes))["items"]
    if as_json:
        show_json({"items": histories})
        return
    for one in histories:
        _show_history(one)
    if not (show_replaced(remote, fact, scopes) or histories):
        line("No fact was found.")


@commands.command()
def disputes(brain: Brain = "default", as_json: AsJson = False) -> None:
    """List the claims that disagree, with neither clearly right."""
    found = list(Remote(brain).items("disputes"))
    if as_json:
        show_json({"items": found})
        return
    for dispute in found:
        line(f"Dispute {dispute['id']}: {dispute['explanation']}", bold=True)
        for claim in dispute["claims"]:
            show_claim(claim)
        line()
    hint = "Settle one with: recollect resolve DISPUTE_ID --keep CLAIM_ID (or --keep both)"
    line(hint if found else "There are no open disputes.")


@commands.command()
def resolve(
    dispute_id: Annotated[UUID, argument("DISPUTE_ID", "From `recollect disputes`.")],
    keep: Annotated[str, option("CLAIM_ID", "The claim that is right, or `both` to keep all.")],
    brain: Brain = "default",
) -> None:
    """Settle a dispute.

    The claim that you keep replaces all that disagree with it.
    """
    decision = Remote(brain).post(f"disputes/{dispute_id}/resolve", {"keep": keep})
    line("Every claim is kept." if keep == "both" else f"Settled by decision {decision['id']}")


@commands.command()
def undo(
    decision_id: Annotated[
        UUID, argument("DECISION_ID", "From `recollect history` or `recollect replacements`.")
    ],
    brain: Brain = "default",
) -> None:
    """Undo a decision between claims, a replacement, an expiry or the keeping of a pair."""
    remote = Remote(brain)
    try:
        remote.post(f"decisions/{decision_id}/undo")
    except NotFound as error:
        try:
            remote.post(f"replacements/{decision_id}/undo")
        except NotFound:
            raise error from None
    line("Undone.")


def tell_effects(remote: Remote, source_id: str) -> None:
    """Say what a new note replaces, is replaced by, or disagrees with."""
    claims = remote.get("claims", source_id=source_id, limit=_MOST_CLAIMS_TOLD)["items"]
    found = {claim["id"]: remote.get(f"claims/{claim['id']}/history") for claim in claims}
    effects = [*dict.fromkeys(one for pair in found.items() for one in _effects(*pair))]
    for effect in effects[:_MOST_CLAIMS_TOLD]:
        tell(effect)
    if len(effects) > _MOST_CLAIMS_TOLD:
        tell("It bears on more; see `recollect history`.")


def _effects(claim_id: str, found: Json) -> Iterator[str]:
    timeline = {claim["id"]: claim for claim in found["timeline"]}
    for decision in found["decisions"]:
        winner, loser = timeline.get(decision["winner"]), timeline.get(decision["loser"])
        if decision["ended_at"] or not (winner and loser):
            continue
        other = {winner["id"]: loser, loser["id"]: winner}.get(claim_id)
        if other and decision["kind"] == "disputes":
            yield f"This disagrees with: {_words(other)}"
        # What had fallen before is no news.
        elif other and loser["stale_since"] == decision["effective_at"]:
            yield f"This {'replaces' if other is loser else 'is replaced by'}: {_words(other)}"
    disputed = [id_ for id_, claim in timeline.items() if claim["status"] == "disputed"]
    if claim_id in disputed and len(disputed) > 2:
        yield "More claims are in this dispute; see `recollect disputes`."


def _words(claim: Json) -> str:
    return one_line(claim["text"] or f"{claim['subject']} {claim['predicate']} {claim['value']}")


def _show_history(found: Json) -> None:
    first = found["revisions"][-1]
    line(one_line(f"{first['subject']} · {first['predicate']}"), bold=True)
    for claim in found["timeline"]:
        show_claim(claim)
        # The decisions of one dispute or choice are undone together, so they are shown as one.
        reasons = {
            one.get("part_of") or one["id"]: one["explanation"]
            for one in found["decisions"]
            if one["loser"] == claim["id"] and not one["ended_at"]
        }
        for id_, explanation in reasons.items():
            line(f"      {explanation} (decision {id_})", fg="cyan")
    for revision in found["revisions"] if len(found["revisions"]) > 1 else ():
        change = f"{revision['action']} by {revision['actor']}: {revision['value']}"
        line(
            f"  revision {revision['revision']}, {revision['recorded_at'][:10]}, {one_line(change)}"
        )
    line()


def show_claim(claim: Json) -> None:
    since = f" since {claim['stale_since'][:10]}" if claim["stale_since"] else ""
    since += f", {claim['lifecycle']}" if claim["lifecycle"] in ("archived", "deleted") else ""
    line(f"  {(claim['valid_from'] or claim['said_at'])[:10]}  {_words(claim)}")
    line(
        f"      {claim['status']}{since} · {one_line(claim['author'])} · claim {claim['id']}",
        dim=True,
    )
