"""From one part of a version to its passages, with all that the indexes hold of each."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from recollect.store.passages import Mention, NewPassage, VersionToIndex
from recollect.text import addresses, markup, names, sketches, turns
from recollect.text.entities import entities_in
from recollect.text.hashing import Hasher, content_digest
from recollect.text.markup import Hyperlink, Plain
from recollect.text.names import Name
from recollect.text.purposes import purposes, voice_of
from recollect.text.sentences import Span, sentences
from recollect.text.sketches import LinkSpan
from recollect.text.splitting import PassageSpan, layout_of, split
from recollect.text.subjects import Subject, subject
from recollect.text.weights import UNSEEN_WEIGHT, cited_as, indexed_text
from recollect.text.words import terms, within, words

_OPENING = 2000


class Part:
    """One part of a version, and what its passages have in common."""

    def __init__(self, version: VersionToIndex, number: int, scope: int, hasher: Hasher) -> None:
        self._version, self._number, self._scope, self._hasher = version, number, scope, hasher
        self._path = addresses.path_of(version.metadata, version.key)
        self._format = version.metadata.get("format")
        self._voice = voice_of(version.kind, version.role, version.metadata)

    def passages(self) -> Iterator[NewPassage]:
        """Yield the passages in order."""
        for index, span in enumerate(self._spans):
            yield self._passage(span, lead=self._number == 0 and index == 0)

    @cached_property
    def _spans(self) -> list[PassageSpan]:
        version = self._version
        layout = layout_of(version.kind, self._format if isinstance(self._format, str) else None)
        return split(version.text, self._number, title=version.title or "", layout=layout)

    @cached_property
    def _subject(self) -> Subject:
        title = self._version.title or ""
        if self._version.kind != "document":
            return Subject(title, [])
        return subject(title, markup.plain(self._version.text[:_OPENING]).text)

    @cached_property
    def _own_names(self) -> dict[str, bool]:
        """The keys that the source answers to, each with whether it is only an alias."""
        own = dict.fromkeys(names.title_keys(self._subject.title), False)
        given = addresses.aliases_of(self._version.metadata)
        aliases = [*self._subject.aliases, *(key for a in given for key in names.title_keys(a)[:1])]
        return own | {key: True for key in aliases if key not in own}

    @cached_property
    def _own_addresses(self) -> list[int]:
        path = "" if self._version.kind == "turn" else self._path
        return [*map(self._hasher.address, addresses.addresses_of(path))]

    @cached_property
    def _blocks(self) -> list[Span]:
        text = self._version.text
        return [(0, len(text))] if self._format == "code" else markup.fenced(text, len(text))

    @cached_property
    def _targets(self) -> dict[str, str]:
        return markup.definitions(self._version.text)

    @cached_property
    def _lower_case(self) -> set[str]:
        """The words that the part writes in lower case, in prose and outside any identifier."""
        written = self._version.text[self._spans[0].start : self._spans[-1].end].split()
        return {word for word in map(_without_stop, set(written)) if word.islower()}

    def _passage(self, span: PassageSpan, *, lead: bool) -> NewPassage:
        version, hasher, own = self._version, self._hasher, self._own_names
        text = version.text[span.start : span.end]
        plain = markup.plain(text, self._blocks_in(span), self._targets)
        seen, read, parts = plain.text, list(words(plain.text)), list(sentences(text))
        edges = [plain.from_written(*part) for part in parts]
        held = (terms(seen[a:b], indexing=True, read=within(read, a, b)) for a, b in edges)
        front = cited_as(version.title, version.author, span.heading, seen)
        if lead:
            path = self._path if version.kind == "document" else ""
            front += "\n" + addresses.described(version.metadata, version.tags, path)
        sketch = sketches.sketch(names.bare_title(self._subject.title), front, held, hasher)
        anchors = self._anchors(text)
        unseen = [*self._unseen_terms(plain, lead=lead), *anchors]
        weights = dict.fromkeys(unseen, UNSEEN_WEIGHT) | sketch.weights

        proper = [n for n in entities_in(plain, read, self._lower_case) if n.key not in own]
        named = dict.fromkeys([*proper, *names.possible_titles(seen, read)])
        written = (Name(key, *plain.to_written(start, end)) for key, start, end in named)
        links = [*self._links([*plain.links, *self._listed_links(text)], parts)]
        return NewPassage(
            version_id=version.id,
            scope_id=self._scope,
            start=span.start,
            line=span.line,
            page=span.page,
            lead=lead,
            digest=content_digest(indexed_text(version.title, version.author, span.heading, text)),
            heading=span.heading,
            text=text,
            terms=list(weights),
            weights=list(weights.values()),
            sketch=sketch.packed,
            spans=sketches.pack_spans(own, written, parts, hasher),
            links=sketches.pack_links(self._own_addresses, anchors, links),
            traits=turns.traits(text) if version.kind == "turn" else None,
            purposes=purposes(text, self._voice, span.heading).value,
            mentions=self._mentions(seen, proper, links, lead=lead),
        )

    def _blocks_in(self, span: PassageSpan) -> list[Span]:
        """Return the blocks of code that reach into a passage, by its own offsets."""
        first = bisect_right(self._blocks, span.start, key=lambda block: block[1])
        last = bisect_right(self._blocks, span.end - 1, key=lambda block: block[0])
        return [
            (max(start, span.start) - span.start, min(end, span.end) - span.start)
            for start, end in self._blocks[first:last]
        ]

    def _anchors(self, text: str) -> list[int]:
        """Return the hashed anchors of a passage, with the ids that a page gives its headings."""
        found = set() if self._format == "code" else addresses.anchors_in(text)
        ids = _listed(self._version.metadata, "anchors") if found else {}
        found |= {addresses.slug(id_) for id_, name in ids.items() if addresses.slug(name) in found}
        return [*map(self._hasher.anchor, sorted(found))]

    def _unseen_terms(self, plain: Plain, *, lead: bool) -> Iterator[int]:
        """Yield the hashed terms that find a passage, though a reader sees none of them in it."""
        version = self._version
        yield from map(self._hasher.term, terms(" ".join(plain.hidden), indexing=True))
        if lead:
            given = [*version.tags, *addresses.aliases_of(version.metadata)]
            labels = addresses.labels_of(str(version.source_id), version.key, self._path, given)
            yield from map(self._hasher.label, sorted(labels))

    def _listed_links(self, text: str) -> Iterator[Hyperlink]:
        """Yield the links that a page's reader took out of its text, each at its label."""
        for label, target in _listed(self._version.metadata, "links").items():
            if label.strip() and (start := text.find(label.strip())) >= 0:
                yield Hyperlink(target, start, start + len(label.strip()))

    def _links(self, links: Sequence[Hyperlink], parts: Sequence[Span]) -> Iterator[LinkSpan]:
        """Yield every address that each link may mean, the likeliest first."""
        hasher = self._hasher
        for link in links:
            if to := addresses.destination(link, self._path):
                titles = map(hasher.entity, names.title_keys(to.title)[:1])
                anchor = hasher.anchor(to.anchor) if to.anchor else 0
                part = sketches.part_at(link.start, parts)
                for address in (*map(hasher.address, to.addresses), *titles):
                    yield LinkSpan(address, anchor, link.start, link.end, part)

    def _mentions(
        self, text: str, proper: Sequence[Name], links: Sequence[LinkSpan], *, lead: bool
    ) -> list[Mention]:
        """Return a passage's edges in the graph, one for each entity or address.

        The first passage stands for its whole source, so it alone is about the title. Later
        passages do not mention their own title either: one long source would make it a hub.
        """
        entity, title = self._hasher.entity, self._subject.title
        own = [
            *(Mention(entity(key), True, title or key, a) for key, a in self._own_names.items()),
            *(Mention(address, True, "") for address in self._own_addresses),
        ]
        found = {one.address: Mention(one.address, False, "") for one in links}
        for key, start, end in reversed(proper):
            found[entity(key)] = Mention(entity(key), False, text[start:end])
        for one in own:
            found.pop(one.entity, None)
        return [*(own if lead else ()), *found.values()]


def _without_stop(word: str) -> str:
    return word.rstrip(".,;:!?\\")


def _listed(metadata: Mapping[str, object], field: str) -> dict[str, str]:
    """Return a field of the metadata that maps text to text, or nothing if it is anything else."""
    listed = metadata.get(field)
    pairs = listed.items() if isinstance(listed, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}
