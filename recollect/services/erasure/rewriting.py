"""A version with something cut from it, and where its offsets and passages have moved."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from recollect.models.sources import SourceInput
from recollect.store.erasing import StoredVersion
from recollect.text.fingerprints.tokens import MARKER
from recollect.text.sentences import Span
from recollect.text.splitting import count_parts, layout_of, split


@dataclass(frozen=True)
class Rewrite:
    version: StoredVersion
    """As it was."""
    source: SourceInput
    """As it will be."""
    spans: list[Span]
    """What is cut from the text, in order."""

    def overlaps(self, span: Span) -> bool:
        """Whether anything is cut from a span of the old text."""
        return bool(overlapping(self.spans, span))

    def moved(self, span: Span) -> Span:
        """Return where a span lies in the new text. It takes in any marker that it reaches into."""
        cuts = overlapping(self.spans, span)
        start, end = span
        if cuts:
            start, end = min(start, self.spans[cuts[0]][0]), max(end, self.spans[cuts[-1]][1])
        return start + self._shifts[cuts.start], end + self._shifts[cuts.stop]

    def made_only_of(self, old_starts: Collection[int]) -> list[Span]:
        """Return the new passages that hold nothing but old passages with these starts."""
        others = [self.moved(one) for one in self.old_passages if one[0] not in old_starts]
        return [one for one in self._new_passages if not overlapping(others, one)]

    @cached_property
    def old_passages(self) -> list[Span]:
        return _passages(self.version.source)

    @cached_property
    def _new_passages(self) -> list[Span]:
        return _passages(self.source)

    @cached_property
    def _shifts(self) -> list[int]:
        return [0, *accumulate(len(MARKER) - (end - start) for start, end in self.spans)]


def overlapping(spans: list[Span], span: Span) -> range:
    """Return the places of those among some ordered spans that overlap another."""
    first = bisect_right(spans, span[0], key=lambda one: one[1])
    return range(first, max(first, bisect_left(spans, span[1], key=lambda one: one[0])))


def _passages(source: SourceInput) -> list[Span]:
    format_ = source.metadata.get("format")
    layout = layout_of(source.kind, format_ if isinstance(format_, str) else None)
    parts = range(count_parts(source.text))
    found = (split(source.text, part, title=source.title or "", layout=layout) for part in parts)
    return [(one.start, one.end) for passages in found for one in passages]
