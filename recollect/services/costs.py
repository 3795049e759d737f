"""Estimating what text costs at a provider, before any of it is sent."""

from recollect.extraction.model import INSTRUCTIONS
from recollect.models.chat import Amount, Estimate, Load
from recollect.services.access import Access
from recollect.services.process.runtime import Runtime
from recollect.store import ledger

_BYTES_A_TOKEN, _BYTES_A_PASSAGE = 4, 800
# The earlier claims that are shown with a passage, and the least of an answer.
_AROUND_A_PASSAGE = 350
# An answer quotes much of its passage, and then names the parts of each fact.
_ANSWER_PER_TOKEN = 1.5


def estimate(runtime: Runtime, access: Access, load: Load) -> Estimate:
    """Return about how many tokens a load would cost. Text that is stored already costs none."""
    brain, left = access.brain, None
    embeds, extracts = "embeddings" in brain.consents, "extraction" in brain.consents
    # What has been spent would tell a key with scopes of the others' work.
    if brain.token_ceiling and access.scopes is None:
        with runtime.database.connection(brain.id) as connection:
            left = max(brain.token_ceiling - ledger.spent(connection, brain.id), 0)
    size = load.statements.bytes + load.documents.bytes + load.other_turns.bytes
    sure = extracts * _reading(load.statements)
    return Estimate(
        is_paid=embeds or extracts,
        embedding=embeds * -(-size // _BYTES_A_TOKEN),
        extraction=sure,
        extraction_at_most=sure + extracts * _reading(load.documents),
        tokens_left=left,
    )


def reading_tokens(passages: int, size: int) -> int:
    """Return about how many tokens a chat model needs to read passages of so many bytes in all."""
    each = len(INSTRUCTIONS) // _BYTES_A_TOKEN + _AROUND_A_PASSAGE
    return passages * each + int(size / _BYTES_A_TOKEN * (1 + _ANSWER_PER_TOKEN))


def _reading(amount: Amount) -> int:
    return reading_tokens(max(amount.sources, amount.bytes // _BYTES_A_PASSAGE), amount.bytes)
