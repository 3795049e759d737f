"""Turning a Brain's uses of the chat model on and off."""

from collections.abc import Iterator
from contextlib import contextmanager

from recollect.errors import InvalidInput, NotFound, RecollectError, Unavailable
from recollect.extraction import model
from recollect.extraction.extractor import name_in
from recollect.models.chat import ModelChoice, ModelInfo
from recollect.models.embedders import CONSENT_FOR, CallPurpose, Consent
from recollect.services.access import Access
from recollect.services.claims.deleting import WEIGH_AGAIN
from recollect.services.costs import reading_tokens
from recollect.services.process.metered import CEILING_REACHED
from recollect.services.process.runtime import Runtime
from recollect.store import audit, brains, decisions, jobs, ledger, proposals, reading
from recollect.store.database import Connection, now
from recollect.store.jobs import NewJob

_PURPOSES: tuple[CallPurpose, ...] = ("answer", "extraction")


def choose_model(runtime: Runtime, access: Access, choice: ModelChoice) -> ModelInfo:
    """Apply a choice. Consent is for the server's present model, which is tried first."""
    access.require_whole_brain("choosing the chat model")
    fingerprint = _tried(runtime, access, choice) if choice.ask or choice.extract else None
    with runtime.database.transaction(access.brain.id) as connection:
        access = access.locked(connection)
        brain, consents = access.brain, {*access.brain.consents}
        if fingerprint and fingerprint != brain.chat_model:
            consents &= {"embeddings"}
            ledger.set_chat_model(connection, brain.id, fingerprint)
        wanted: dict[Consent, bool | None] = {"answers": choice.ask, "extraction": choice.extract}
        consents |= {one for one, is_on in wanted.items() if is_on}
        consents -= {one for one, is_on in wanted.items() if is_on is False}
        if choice.hide and "extraction" not in consents:
            raise InvalidInput("hide: is for a Brain whose text the model reads; turn on `extract`")
        if choice.token_ceiling and not consents:
            raise InvalidInput("token_ceiling: is for a Brain that uses a provider")
        give_consent(connection, access, consents, choice.token_ceiling)
        if choice.hide is not None and "extraction" in consents:
            _set_hiding(connection, access, choice.hide)
        is_reading = name_in(brain.extractor) == model.NAME
        if choice.extract is not None and choice.extract != is_reading:
            extractors = runtime.extractors
            chosen = extractors.named(model.NAME) if choice.extract else extractors.default
            reading.switch_extractor(connection, brain.id, chosen.id)
            audit.record(connection, brain.id, access.member, "extractor.changed")
    return describe_model(runtime, access)


def give_consent(
    connection: Connection, access: Access, consents: set[Consent], ceiling: int | None = None
) -> None:
    """Set all that a Brain may use a provider for. `access` holds its lock.

    The ceiling stays unless another is given, and goes with the last consent.
    """
    brain = access.brain
    ceiling = (ceiling or brain.token_ceiling) if consents else None
    ledger.set_consents(connection, brain.id, consents, ceiling)
    for one in sorted(consents.symmetric_difference(brain.consents) - {"embeddings"}):
        action = f"model.{one}_turned_{'on' if one in consents else 'off'}"
        audit.record(connection, brain.id, access.member, action)
    if "extraction" not in consents:
        _set_hiding(connection, access, False)
    jobs.wake(connection, brain.id)


def describe_model(runtime: Runtime, access: Access) -> ModelInfo:
    access.require_whole_brain("reading the chat model's state")
    with runtime.database.connection(access.brain.id) as connection:
        if (brain := brains.by_id(connection, access.brain.id)) is None:
            raise NotFound("the Brain no longer exists", code="brain_not_found")
        answers, unusable = proposals.count_readings(connection, brain.id)
        to_read, size = proposals.size_to_read(connection, brain.id)
        spent = ledger.spent(connection, brain.id)
    chat, used = runtime.chat, [one for one in _PURPOSES if CONSENT_FOR[one] in brain.consents]
    problem = used and (chat.why_off(brain, used[0]) or chat.required().problem())
    return ModelInfo(
        model=chat.provider.model if chat.provider else None,
        ask="answers" in brain.consents,
        extract="extraction" in brain.consents,
        hide=brain.proposals_hide,
        token_ceiling=brain.token_ceiling,
        tokens_this_month=spent,
        answers=answers,
        unusable=unusable,
        to_read=to_read,
        tokens_to_read=reading_tokens(to_read, size),
        problem=problem or None,
    )


@contextmanager
def trying_the_provider() -> Iterator[None]:
    """Report what goes wrong in the first calls to the admin who is turning the provider on."""
    try:
        yield
    except InvalidInput:
        raise
    except RecollectError as error:
        if error.code == CEILING_REACHED:
            raise InvalidInput("token_ceiling: is too low even to try the provider") from None
        hint = "" if isinstance(error, Unavailable) else "; check its URL, key and model"
        raise Unavailable(f"{error}{hint}", code=error.code) from None


def _tried(runtime: Runtime, access: Access, choice: ModelChoice) -> str:
    """Return the fingerprint of the server's model, once it is known to answer."""
    provider, brain = runtime.chat.required(), access.brain
    if not (ceiling := choice.token_ceiling or brain.token_ceiling):
        raise InvalidInput("token_ceiling: give the most tokens that a month may cost")
    if provider.fingerprint != brain.chat_model:
        with trying_the_provider():
            runtime.chat.try_out(brain, ceiling)
    return provider.fingerprint


def _set_hiding(connection: Connection, access: Access, hides: bool) -> None:
    """Bring hidden text back at once, or queue the proposals to be weighed again."""
    brain = access.brain.id
    if hides == access.brain.proposals_hide:
        return
    ledger.set_hiding(connection, brain, hides)
    if hides:
        versions = proposals.proposing_versions(connection, brain)
        again = [NewJob("claims", *one, bulk=True, cost=100, part=WEIGH_AGAIN) for one in versions]
        jobs.enqueue(connection, brain, again)
    else:
        decisions.end(connection, brain, proposals.in_force(connection, brain), now(connection))
    audit.record(
        connection, brain, access.member, f"model.hiding_turned_{'on' if hides else 'off'}"
    )
