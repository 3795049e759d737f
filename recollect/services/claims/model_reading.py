"""Having a Brain's chat model read one passage, unless it has read the same words before."""

import hmac
from functools import partial

from recollect.embedding.space import Deferred
from recollect.errors import RecollectError
from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.model import EarlierClaim, ModelExtractor, PassageAfter
from recollect.models.filters import Filter
from recollect.models.stored_claim import StoredClaim
from recollect.provider.chat import Prompt
from recollect.provider.endpoint import TimedOut
from recollect.search import ranking
from recollect.search.changes.drafts import COMPARED_CHARS
from recollect.search.fetching import fetch
from recollect.services.claims import extracting
from recollect.services.process.runtime import Runtime
from recollect.services.recall.preparing import prepare
from recollect.store import brains, proposals
from recollect.store.brains import Brain
from recollect.store.eligibility import Eligibility, Visible
from recollect.store.reading import PassageToRead
from recollect.store.search import Search
from recollect.text.hashing import content_digest

# The model is shown this many earlier claims, from the passages that are most like the new one
# and from those just before it, to which "no, Tuesday" may refer without sharing a word.
_SHOWN, _ALIKE, _JUST_BEFORE = 12, 24, 2
# Turning the model on wakes the jobs at once.
_RECHECK_S = 60


def read(runtime: Runtime, brain: Brain, passage: PassageToRead) -> list[ExtractedClaim]:
    """Return a passage's claims, with offsets that count from the start of the passage."""
    if reason := runtime.chat.why_off(brain, "extraction"):
        raise Deferred(reason, _RECHECK_S, code="no_model")
    model = runtime.chat.required().model
    said = content_digest(model, passage.speaker, passage.heading, passage.text)
    digest = hmac.digest(brain.secret, said, "sha256")
    with runtime.database.connection(brain.id) as connection:
        kept = proposals.kept_reading(connection, brain.id, passage.source_id, digest)
    if kept is not None:
        return [StoredClaim.model_validate(one).content(brain.extractor) for one in kept]

    earlier = _earlier_claims(runtime, brain, passage)
    extractor = ModelExtractor(partial(_complete, runtime, brain), model)
    given = PassageAfter(passage.text, passage.heading, passage.speaker, passage.said_at, earlier)
    (claims,) = extracting.extract(extractor, [given])
    stored = [StoredClaim.of(claim).model_dump(mode="json") for claim in claims]
    with runtime.database.transaction(brain.id) as connection:
        brains.lock(connection, brain.id)
        usable = None if extractor.unusable else stored
        proposals.keep_reading(connection, brain.id, passage, digest, usable)
    return claims


def _complete(runtime: Runtime, brain: Brain, prompt: Prompt) -> str:
    try:
        return "".join(runtime.chat.answer(brain, prompt, "extraction"))
    except TimedOut as error:
        # Each try may be paid for, so a passage that the model never finishes has only a few.
        raise RecollectError(str(error), code=error.code) from None


def _earlier_claims(runtime: Runtime, brain: Brain, passage: PassageToRead) -> list[EarlierClaim]:
    """A document without a date replaces nothing, since the order of loading is not time."""
    if passage.kind == "document" and not passage.dated:
        return []
    before = Filter.model_validate({"occurred_at": {"lte": passage.said_at}})
    with runtime.database.connection(brain.id) as connection:
        search = Search(
            connection, Eligibility(Visible(brain.id, [passage.scope_id]), where=before)
        )
        text = passage.text[:COMPARED_CHARS]
        indexes, query = prepare(runtime, brain, search, text, ["lexical", "semantic"])
        found = fetch(indexes, query, _ALIKE).eligible.values()
        alike = [one.match.id for one in ranking.alone(found)]
        last = proposals.just_before(search, passage, _JUST_BEFORE)
        in_order = [*dict.fromkeys([*alike[:4], *last, *alike])]
        return proposals.earlier_claims(search, passage, in_order, _SHOWN)
