"""The tools. A class's docstring and fields are what a model is told."""

import hashlib
import hmac
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from recollect import AsyncClient
from recollect.client.endpoint import encode
from recollect.errors import Conflict, InvalidInput, NotFound
from recollect.models.base import Request
from recollect.models.context import PageAddress, PageId
from recollect.models.sources import Source
from recollect_api.mcp import wording

Scopes = Annotated[list[str] | None, Field(description="Look only in these scopes.")]
Scope = Annotated[
    str, Field(description="Such as `project:atlas`. Leave it out for the repository's own.")
]
_TIME = "ISO 8601, such as 2026-03-01."
_MOST_SHOWN, _MOST_ENTITIES = 10, 30
_BEST = 3


class Tool(Request):
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "reads"

    async def run(self, client: AsyncClient) -> str:
        raise NotImplementedError

    def arguments(self, *without: str) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, exclude=set(without))


class _Search(Tool):
    conversation: list[str] | None = Field(
        default=None,
        description='The turns before a follow-up such as "and how do I delete it?", oldest first.',
    )
    timezone: str | None = Field(
        default=None, description='For dates such as "yesterday": an IANA name like Asia/Tokyo.'
    )
    min_confidence: float | None = Field(
        default=None, description="From 0 to 1. At 0.5, what is unlikely to bear on it is left out."
    )


class Recall(_Search):
    """Search long-term memory for the evidence that answers a question: documents, notes and past
    conversations, cited and best first. It follows links between sources, and leaves out facts that
    are no longer true. Use it before saying that you do not know something about the user or their
    work."""

    query: str = Field(description="A plain question, or an identifier, path or quoted phrase.")
    limit: int = Field(default=8, description="At most this many passages.")
    max_bytes: int = Field(default=8000, description="The size of the answer.")
    scopes: Scopes = None
    valid_at: str | None = Field(default=None, description=f"What was true then. {_TIME}")
    filter: dict[str, Any] | None = Field(
        default=None,
        description="Conditions on kind, author, thread, tags, occurred_at or metadata, such as "
        '{"kind": "note", "occurred_at": {"gte": "2026-03-01"}}.',
    )

    async def run(self, client: AsyncClient) -> str:
        found = await client.recall(**self.arguments())
        return wording.evidence(found.context, found.diagnosis)


class Ask(_Search):
    """Have memory's own language model answer a question from the evidence, with citations. It
    works only if an admin has turned a model on. To judge the evidence yourself, use `recall`."""

    query: str = Field(description="A plain question.")
    scopes: Scopes = None

    async def run(self, client: AsyncClient) -> str:
        return wording.answer(await client.ask(**self.arguments()))


class Context(_Search):
    """Load working memory within a token budget: pinned sources first, then pages that you keep
    open, the best matches for the query however old they are, and recent sources. Use it at the
    start of a task. For one question, use `recall`."""

    query: str | None = Field(default=None, description="What the task is about.")
    max_tokens: int = 2000
    open: list[str] = Field(default=[], description="Source ids from labels, to keep in view.")
    scopes: Scopes = None
    known_at: str | None = Field(default=None, description=f"Replay an earlier window. {_TIME}")

    async def run(self, client: AsyncClient) -> str:
        window = await client.context(**self.arguments(), label_ids=True)
        return wording.evidence(window.context, window.diagnosis)


class Brief(Tool):
    """Load what to know before any task, within a token budget: pinned sources, standing rules and
    preferences, decisions, open work, disputes and the latest events. It takes no query."""

    max_tokens: int = 2000
    scopes: Scopes = None

    async def run(self, client: AsyncClient) -> str:
        window = await client.brief(**self.arguments(), label_ids=True)
        return wording.evidence(window.context, window.diagnosis)


class Open(Tool):
    """Read more of a source that `recall` or `context` cited. The answer names the ids of the
    pages before and after."""

    id: str = Field(description="What follows `source` in a label.")
    max_tokens: int = 2000

    async def run(self, client: AsyncClient) -> str:
        return wording.opened(await client.open(self.id, max_tokens=self.max_tokens))


class Remember(Tool):
    """Save a fact, decision or preference for later sessions. Write one that stands alone, with
    names in place of pronouns; "I" means the user. Saving the same text twice stores it once.
    When it makes an earlier note untrue, put that note's source id in `replaces`: the earlier one
    moves to history. If you learn of such a note only from this tool's answer, which lists those
    that it may replace, call `replace` with the two ids."""

    effect = "adds"

    text: str
    title: str | None = None
    scope: Scope = "default"
    everywhere: bool = Field(
        default=False, description="It is about the user, and holds in every repository."
    )
    tags: list[str] = Field(default=[])
    author: str | None = Field(default=None, description="Who said it, if not the user.")
    occurred_at: str | None = Field(default=None, description=f"When, if not now. {_TIME}")
    key: str | None = Field(default=None, description="Saving to a known key replaces its text.")
    pinned: bool | None = Field(default=None, description="Show it in every `context`.")
    replaces: list[PageId] = Field(
        default=[],
        description="Ids of sources in this scope that are now wholly out of date. Restate "
        "whatever in them is still true.",
    )
    expires_at: str | None = Field(default=None, description=f"When it stops being true. {_TIME}")

    async def run(self, client: AsyncClient) -> str:
        replaces = [PageAddress.parse(id_).source_id for id_ in self.replaces]
        result = await client.remember(
            **self.arguments("replaces", "everywhere"), replaces=replaces
        )
        if result.id is None:
            raise InvalidInput("nothing was saved: this text has been erased", code="fenced")
        claims = (await client.claims(source_id=result.id))[:_MOST_SHOWN]
        histories = [(await client.history(claim.id))[0] for claim in claims]
        answer = wording.saved(result, histories)
        if replaces and isinstance(stored := await client.source(result.id), Source):
            answer += "".join(f"\n\nIt replaces source {id_}." for id_ in stored.replaces)
        return answer


class Replace(Tool):
    """Settle whether a later source outdates an earlier one, as when `remember` lists notes that it
    may replace, or `recall` labels an item as probably outdated. `confirm` moves ALL of the earlier
    source to history, so use it only if nothing else in that source is still needed. `keep_both`
    says that both are true, and stops the label. `undo` takes either back."""

    effect = "adds"

    earlier: PageId = Field(description="The source id of what may be out of date.")
    later: PageId = Field(description="The source id of what may take its place.")
    action: Literal["confirm", "keep_both", "undo"] = "confirm"
    whole: bool = Field(default=False, description="Needed to replace a long source.")

    async def run(self, client: AsyncClient) -> str:
        earlier, later = (PageAddress.parse(id_).source_id for id_ in (self.earlier, self.later))
        if self.action == "confirm":
            await client.replace(earlier, later, whole=self.whole)
            return f"Source {earlier} is replaced by source {later}, and stays in history."
        if self.action == "keep_both":
            await client.keep_both(earlier, later)
            return "Both are kept."
        for one in await client.replacements(earlier):
            if not one.ended_at and {one.earlier, one.later} == {earlier, later}:
                await client.undo_replacement(one.id)
                return "Undone."
        raise NotFound("nothing stands between these two sources", code="replacement_not_found")


class Suggest(Tool):
    """Check a draft note before saving it: is it a duplicate of a stored note, an update to one,
    related, or new? It saves nothing."""

    text: str
    scope: Scope = "default"

    async def run(self, client: AsyncClient) -> str:
        return wording.suggestion(await client.suggest(**self.arguments()))


class History(Tool):
    """Show how a fact changed over time: what was said, what replaced or disputes it, when and
    why. Unlike `recall`, it includes what is no longer true, labelled."""

    fact: str = Field(description="Words that describe the fact, or a claim's id.")
    scopes: Scopes = None

    async def run(self, client: AsyncClient) -> str:
        histories = await client.history(self.fact, scopes=self.scopes)
        found = await client.recall(self.fact, scopes=self.scopes, mode="history", max_bytes=8000)
        parts = [wording.timelines(histories)] if histories else []
        # A timeline ties claims, so it does not show what replaced a whole source.
        if not histories or any(item.ended_at for item in found.items[:_BEST]):
            parts.append(wording.evidence(found.context, found.diagnosis))
        return "\n\n".join(parts)


class _OfEntities(Tool):
    scopes: Scopes = None
    valid_at: str | None = Field(default=None, description=f"What was true then. {_TIME}")


class Entities(_OfEntities):
    """Find a person, team, system or other named thing, and get its id for `entity` and `paths`."""

    q: str = Field(default="", description="A name, an alias or part of one. None for the latest.")

    async def run(self, client: AsyncClient) -> str:
        return wording.entities((await client.entities(**self.arguments()))[:_MOST_ENTITIES])


class Entity(_OfEntities):
    """Read what memory holds on one named thing: what is true of it now, what was true before, the
    passages that name it, and the things that it is most closely tied to."""

    id: str = Field(description="From `entities` or `paths`.")

    async def run(self, client: AsyncClient) -> str:
        return wording.entity(await client.entity(self.id, **self.arguments("id")))


class Paths(_OfEntities):
    """Find how two named things are connected: the shortest chains of passages from one to the
    other, with each step quoted. An ambiguous name gets its candidates."""

    start: str = Field(description="A name, an alias or an entity's id.")
    end: str

    async def run(self, client: AsyncClient) -> str:
        return wording.paths(await client.paths(**self.arguments()))


class Forget(Tool):
    """Erase something from memory for good, and block it from being saved again. Only when the user
    asks for that; to update a fact, use `remember`. Give exactly one target. The first call only
    previews, and returns a code. Show the preview to the user, and once they agree, call again with
    the same target and that code as `confirm`."""

    effect = "destroys"

    text: str | None = Field(default=None, description="A value to erase wherever it occurs.")
    source_id: PageId | None = Field(default=None, description="A whole source.")
    claim_id: str | None = Field(default=None, description="A claim, from `history`.")
    scope: str | None = Field(default=None, description="Everything in a scope.")
    author: str | None = Field(default=None, description="All that one person wrote.")
    fence: Literal["scope", "brain", "none"] | None = Field(
        default=None,
        description="Where to block it: by default everywhere for `text`, or else where it was.",
    )
    confirm: str | None = Field(default=None, description="The code from the preview.")

    async def run(self, client: AsyncClient) -> str:
        target = self.arguments("confirm")
        if self.source_id:
            target["source_id"] = PageAddress.parse(self.source_id).source_id
        preview = await client.forget(**target, dry_run=True)
        # It stands for what the preview showed, so it needs no state and cannot outlive a change.
        shown = encode([client.brain, target, preview.erased, preview.rewritten])
        code = hashlib.sha256(shown).hexdigest()[:12]
        if self.confirm is None:
            ids = [*preview.erased, *preview.rewritten][:_MOST_SHOWN]
            return wording.preview(preview, [await client.source(id_) for id_ in ids], code)
        if not hmac.compare_digest(self.confirm.encode(errors="replace"), code.encode()):
            raise Conflict(
                "nothing was erased: that is not the code of this target as it stands now; "
                "preview it again",
                code="stale_preview",
            )
        return wording.receipt(await client.forget(**target))


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool
    for tool in (
        *(Recall, Context, Brief, Open, Remember, Replace, Suggest, History, Forget),
        *(Ask, Entities, Entity, Paths),
    )
}
