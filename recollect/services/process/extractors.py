"""The extractors of this process: the built-in one, and those that other packages supply."""

import threading
from importlib.metadata import entry_points

from recollect.errors import InvalidInput, Unavailable, safe_summary
from recollect.extraction import model
from recollect.extraction.english.extractor import EnglishExtractor
from recollect.extraction.extractor import Extractor, name_in
from recollect.models.base import is_label
from recollect.provider.chat import Prompt
from recollect.services.process.language import Language

_GROUP = "recollect.extractors"


class Extractors:
    """Imports a package only once a Brain uses its extractor."""

    def __init__(self, language: Language, *, has_model: bool = False) -> None:
        self._language, self._has_model = language, has_model
        self.default: Extractor = EnglishExtractor(language.reader)
        self._loaded: dict[str, Extractor] = {self.default.name: self.default}
        # This one only compares and interprets. Reading needs a Brain, to pay and to consent.
        self._loaded[model.NAME] = model.ModelExtractor(_without_a_brain)
        self._loading = threading.Lock()

    def installed(self) -> list[str]:
        own = [self.default.name, *[model.NAME] * self._has_model]
        return sorted({*own, *entry_points(group=_GROUP).names})

    def named(self, name: str) -> Extractor:
        """Return an extractor, or raise `Unavailable` with the reason that there is none."""
        if name not in self._loaded:
            with self._loading:
                if name not in self._loaded:
                    self._loaded[name] = _load(name)
        return self._loaded[name]

    def chosen(self, name: str) -> Extractor:
        """Return the extractor that a caller has asked for, or refuse the name."""
        if name not in (installed := self.installed()):
            message = f"name: must be an installed extractor: {', '.join(installed)}"
            raise InvalidInput(message, code="extractor_not_found")
        return self.named(name)

    def with_id(self, extractor_id: str) -> Extractor:
        """Return a Brain's extractor, or raise `Unavailable` if this process lacks that version."""
        found = self.named(name_in(extractor_id))
        if found.id != extractor_id:
            raise _unavailable(f"the Brain uses {extractor_id}, but this process has {found.id}")
        return found

    def problem(self, extractor_id: str) -> str | None:
        """Return why an extractor cannot run just now, as far as is known without running it."""
        try:
            found = self.with_id(extractor_id)
        except Unavailable as error:
            return str(error)
        return self._language.problem() if found is self.default else None


def _without_a_brain(prompt: Prompt) -> str:
    raise _unavailable("the chat model reads only for a Brain that has turned it on")


def _load(name: str) -> Extractor:
    entry = next(iter(entry_points(group=_GROUP, name=name)), None)
    if entry is None:
        raise _unavailable(f"the extractor {name} is not installed")
    try:
        made: Extractor = entry.load()()
    except (Exception, SystemExit) as error:
        cause = safe_summary(error)
        raise _unavailable(f"the extractor {name} cannot be loaded: {cause}") from None
    if not _fits(made, name):
        raise _unavailable(
            f"the extractor {name} must be a recollect.extraction.Extractor with a version, "
            "and with the name of its entry point"
        )
    return made


def _fits(made: object, name: str) -> bool:
    # A subclass counts as an `Extractor` even if it sets neither attribute.
    named = getattr(made, "name", None) == name and "/" not in name and hasattr(made, "version")
    return named and isinstance(made, Extractor) and is_label(made.id)


def _unavailable(message: str) -> Unavailable:
    return Unavailable(message, code="extractor_unavailable")
