"""The chat model of one process, and whether a Brain may use it."""

from collections.abc import Generator

from recollect.errors import InvalidInput
from recollect.models.embedders import CONSENT_FOR, CallPurpose
from recollect.provider.chat import ChatProvider, Limits, Prompt
from recollect.services.process.metered import BrainLedger
from recollect.settings import Settings
from recollect.store.brains import Brain
from recollect.store.database import Database

_SET_UP = "set RECOLLECT_CHAT_URL and RECOLLECT_CHAT_MODEL on the server"
_FLAGS: dict[CallPurpose, str] = {"answer": "--ask", "extraction": "--extract"}
_TRIAL, _TRIAL_TOKENS = Prompt("Answer in one word.", "Say yes."), 256


class ChatModel:
    def __init__(self, settings: Settings, database: Database) -> None:
        self._database, self.provider = database, None
        if settings.chat_model and (url := settings.chat_url or settings.provider_url):
            # A key goes only to the provider that it was given for.
            key = settings.chat_key or (None if settings.chat_url else settings.provider_key)
            self.provider = ChatProvider(
                url,
                key.get_secret_value() if key else None,
                settings.chat_model,
                settings.provider_concurrency,
                Limits(settings.chat_max_tokens, settings.chat_seconds),
            )

    def required(self) -> ChatProvider:
        if self.provider is None:
            raise InvalidInput(f"the server has no chat model; {_SET_UP}", code="no_model")
        return self.provider

    def why_off(self, brain: Brain, purpose: CallPurpose) -> str | None:
        """Return why a Brain may not use the model for a purpose, and how to turn that on."""
        turn_on = f"`recollect model {_FLAGS[purpose]} --token-ceiling N`"
        if self.provider is None:
            return f"no chat model is turned on; {_SET_UP}, and then run {turn_on}"
        if CONSENT_FOR[purpose] not in brain.consents:
            return f"no chat model is turned on for this; the Brain's admin can run {turn_on}"
        if brain.chat_model != self.provider.fingerprint:
            return f"the server's chat model has changed; the Brain's admin can run {turn_on} again"
        return None

    def answer(
        self, brain: Brain, prompt: Prompt, purpose: CallPurpose
    ) -> Generator[str, None, bool]:
        """Yield an answer at a Brain's expense, and return whether it was cut short."""
        if reason := self.why_off(brain, purpose):
            raise InvalidInput(reason, code="no_model")
        return self.required().answer(prompt, purpose, BrainLedger(self._database, brain.id))

    def try_out(self, brain: Brain, ceiling: int) -> None:
        """Make one small call with no stored text, so that a wrong setting shows at once."""
        ledger = BrainLedger(self._database, brain.id, ceiling)
        "".join(self.required().answer(_TRIAL, "answer", ledger, _TRIAL_TOKENS))
