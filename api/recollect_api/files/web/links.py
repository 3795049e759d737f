"""A page's links to the pages beside it, kept in its metadata so that its text stays plain."""

import json
import re
from dataclasses import dataclass, field

from recollect.text.addresses import slug

# Another site, another protocol, or a place in the same page.
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//|#|$")
# This leaves room below the server's default limit for metadata.
_MOST_BYTES = 10_000
_LONGEST_LABEL = 80


@dataclass
class PageLinks:
    """Gathers links and anchors as the page is read."""

    left_out: int = 0
    _targets: dict[str, str] = field(default_factory=dict)
    """By label."""
    _headings: dict[str, str] = field(default_factory=dict)
    """By an id that the heading's own words would not give."""
    _id: str = ""
    """The last id, unless text has come since."""
    _bytes: int = 0

    @property
    def metadata(self) -> dict[str, dict[str, str]]:
        """The fields `links` and `anchors`, where they are not empty."""
        fields = {"links": self._targets, "anchors": self._headings}
        return {name: value for name, value in fields.items() if value}

    def add(self, label: str, target: str) -> None:
        """Keep a link, if it leads to another page of the same site."""
        label, target = label[:_LONGEST_LABEL], target.strip()
        if not label or _ELSEWHERE.match(target):
            return
        # Two links may both say "here". A label is found by its words, so spaces tell them apart.
        while self._targets.get(label, target) != target and self._bytes < _MOST_BYTES:
            label += " "
        self.left_out += not self._keep(self._targets, label, target)

    def note_id(self, id_: str) -> None:
        """Remember an element's id, which a heading takes if it comes next."""
        self._id = id_

    def pass_text(self) -> None:
        """Forget the last id, since it was not a heading's."""
        self._id = ""

    def pass_heading(self, heading: str) -> None:
        """Keep the id by which links reach this heading. Links get the most of the room."""
        if self._id and slug(self._id) != slug(heading) and self._bytes < _MOST_BYTES // 4:
            self._keep(self._headings, self._id, heading)
        self._id = ""

    def _keep(self, kept: dict[str, str], name: str, value: str) -> bool:
        if kept.get(name) != value:
            self._bytes += len(json.dumps({name: value}))
            if self._bytes > _MOST_BYTES:
                return False
            kept[name] = value
        return True
