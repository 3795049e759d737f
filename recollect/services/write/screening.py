"""Limits, cleaning and secrets: what happens to a source before anything is stored."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from recollect.errors import InvalidInput, TooLarge
from recollect.models.base import is_label
from recollect.models.sources import SourceInput
from recollect.services.write.cutting import split_key
from recollect.settings import Settings
from recollect.text.cleaning import storable
from recollect.text.secrets import is_secret_field, marker, redact

_LONGEST = {"title": 2000, "key": 2000, "author": 200, "thread": 500}
_MOST_TAGS = 100
# Cutting a number from metadata also puts it in quotes.
_MARKER = re.compile(r'"\[erased\]"|\[erased\]|\[REDACTED:[a-z_]{1,20}\]')


def screen(
    source: SourceInput, settings: Settings, place: str, *, imported: bool = False
) -> tuple[SourceInput, list[str]]:
    """Return the source as it may be stored, with a warning for each change.

    `place` names the source in an error. An `imported` one keeps a key, scope or tag that looks
    like a credential, since the release that stored it may not have thought so.
    """
    _check_sizes(source, settings, place)
    _check_labels(source.tags, f"{place}.tags")
    cleaner = _Cleaner(settings.max_metadata_depth, place)
    # Redacting a name could make two different ones equal.
    names = {"tags": source.tags, "key": [source.key or ""], "scope": [source.scope]}
    for field, texts in names.items():
        if not imported:
            refuse_secrets(texts, f"{place}.{field}")
        elif any(redact(text)[1] for text in texts):
            cleaner.warnings[f"{field}: seems to hold a credential, and was kept"] = None

    changes: dict[str, Any] = {
        name: cleaner.text(value, name) if (value := getattr(source, name)) else None
        for name in ("text", *_LONGEST)
    }
    changes["tags"] = list(dict.fromkeys(source.tags))
    changes["metadata"] = cleaner.metadata(source.metadata)
    packed = json.dumps(changes["metadata"], ensure_ascii=False, separators=(",", ":"))
    if _more_bytes_than(packed, settings.max_metadata_bytes):
        raise too_large(f"{place}.metadata", "bytes", settings, "max_metadata_bytes")
    return source.model_copy(update=changes), list(cleaner.warnings)


def too_large(place: str, unit: str, settings: Settings, setting: str) -> TooLarge:
    limit = getattr(settings, setting)
    return TooLarge(f"{place}: more than {limit:,} {unit} (RECOLLECT_{setting.upper()})")


def check_tags(tags: Sequence[str], place: str) -> None:
    _check_labels(tags, place)
    refuse_secrets(tags, place)


def _check_labels(tags: Sequence[str], place: str) -> None:
    if len(tags) > _MOST_TAGS or not all(map(is_label, tags)):
        raise InvalidInput(
            f"{place}: give at most {_MOST_TAGS} tags, each 1 to 200 printable characters "
            "with no space at either end",
            code="invalid_tag",
        )


def refuse_secrets(texts: Sequence[str], place: str) -> None:
    for text in texts:
        if kinds := redact(text)[1]:
            raise InvalidInput(f"{place}: holds a credential ({kinds[0]})", code="secret_detected")


def _check_sizes(source: SourceInput, settings: Settings, place: str) -> None:
    if not source.text.strip():
        raise InvalidInput(f"{place}.text: is empty", code="empty_text")
    if source.key == "":
        raise InvalidInput(f"{place}.key: is empty; leave it out instead")
    if _more_bytes_than(source.text, settings.max_source_bytes):
        raise too_large(f"{place}.text", "bytes", settings, "max_source_bytes")
    for name, longest in _LONGEST.items():
        value = getattr(source, name) or ""
        if len(value) > longest and len(_unmarked(value)) > longest:
            raise InvalidInput(f"{place}.{name}: more than {longest:,} characters")


def _more_bytes_than(text: str, limit: int) -> bool:
    def size(text: str) -> int:
        return len(text.encode(errors="surrogatepass"))

    return size(text) > limit and size(_unmarked(text)) > limit


def _unmarked(text: str) -> str:
    """Return a text with each marker as one character, the least that it can have replaced.

    What was within a limit before it was cut or redacted can then always be written again.
    """
    return _MARKER.sub("x", split_key(text)[0])


class _Cleaner:
    def __init__(self, max_depth: int, place: str) -> None:
        self._max_depth = max_depth
        self._place = f"{place}.metadata"
        self.warnings: dict[str, None] = {}

    def text(self, text: str, field: str) -> str:
        clean = storable(text)
        if clean != text:
            self.warnings[f"{field}: NUL or an unpaired surrogate was replaced by U+FFFD"] = None
        clean, kinds = redact(clean)
        for kind in kinds:
            self._redacted(field, kind)
        return clean

    def metadata(self, value: Any, name: str = "", depth: int = 0) -> Any:
        if isinstance(value, dict | list) and depth >= self._max_depth:
            raise InvalidInput(
                f"{self._place}: more than {self._max_depth} levels deep "
                "(RECOLLECT_MAX_METADATA_DEPTH)"
            )
        match value:
            case dict():
                clean = {
                    self.text(key, "metadata"): self.metadata(inner, key, depth + 1)
                    for key, inner in value.items()
                }
                if len(clean) < len(value):
                    raise InvalidInput(f"{self._place}: two field names are equal once cleaned")
                return clean
            case list():
                return [self.metadata(inner, name, depth + 1) for inner in value]
            case bool():
                return value
            case str() | int() if is_secret_field(name, str(value)):
                self._redacted("metadata", "password")
                return marker("password")
            case str():
                return self.text(value, "metadata")
            case float() if not math.isfinite(value):
                raise InvalidInput(f"{self._place}: NaN and infinity are not JSON numbers")
        return value

    def _redacted(self, field: str, kind: str) -> None:
        self.warnings[f"{field}: a credential ({kind}) was redacted"] = None
