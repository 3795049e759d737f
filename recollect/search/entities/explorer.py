"""One request's way from an entity to its passages, and from passages to their entities."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from recollect.models.entities import MOST_COUNTED
from recollect.models.graph import HUB, EntityPassages, Graph
from recollect.search.entities.naming import Naming, Passage, possible_in
from recollect.search.title_cache import Keys
from recollect.store import entities
from recollect.store.postings import Postings, holding_all
from recollect.store.search import Search
from recollect.text import addresses, names
from recollect.text.hashing import Hasher
from recollect.text.words import terms

# The newest passages that are checked for one entity, and the sources that may share its title.
_TRIED, _NAMESAKES, _OWN_PASSAGES = 1000, 20, 200
_ANY_SIZE = 2**31
# A word is a name if at most this many times as many passages hold it as mention it.
_MOSTLY = 2


@dataclass
class Thing:
    """An entity with all that it answers to."""

    id: int
    name: str
    keys: set[int]
    aliases: list[str] = field(default_factory=list)
    versions: list[int] = field(default_factory=list)
    """Of the sources that are about it."""


class Explorer:
    """It asks the graph store and Postgres once about each entity and passage."""

    def __init__(
        self,
        search: Search,
        graph: Graph,
        hasher: Hasher,
        postings: Callable[[Collection[int]], Mapping[int, Postings]],
        likely_titles: Callable[[Keys], Keys],
    ) -> None:
        self.search, self.hasher = search, hasher
        self._graph, self._postings, self._likely_titles = graph, postings, likely_titles
        self._view = search.eligible.view
        self.titles: dict[int, str] = {}
        """By key, those that the loaded passages may name."""
        self.graph_seq: int | None = None
        self._checked: set[int] = set()
        self._around: dict[int, EntityPassages | None] = {}
        self._terms: dict[int, Postings] = {}
        self._namings: dict[int, list[Naming]] = {}
        self._places: dict[tuple[int, int], list[Naming]] = {}

    def load(self, ids: Sequence[int], limit: int, holding: Collection[int] = ()) -> list[Passage]:
        """Return the first eligible ones among some passages."""
        rows = entities.naming(self.search, ids, limit, holding) if ids else []
        return [*map(Passage, rows)]

    def learn_titles(self, passages: Sequence[Passage]) -> None:
        """Find out which of these passages' spans are titles, so that their names can be told."""
        likely = self._likely_titles(possible_in(passages)).tolist() if passages else ()
        if new := {*likely} - self._checked:
            self.titles |= entities.titles_among(self.search, new)
            self._checked |= new

    def namings(self, passage: Passage) -> list[Naming]:
        if passage.row.id not in self._namings:
            self._namings[passage.row.id] = passage.namings(self.titles)
        return self._namings[passage.row.id]

    def places(self, passage: Passage, thing: Thing) -> list[Naming]:
        """Return where a passage names a thing. Its titles must have been learnt."""
        if (pair := (passage.row.id, thing.id)) not in self._places:
            self._places[pair] = passage.places_of(thing.id, thing.keys, self.titles)
        return self._places[pair]

    def around(self, wanted: Collection[int]) -> dict[int, EntityPassages]:
        """Return the passages that the graph ties to each of these, and leave out the hubs."""
        if new := [one for one in wanted if one not in self._around]:
            found = self._graph.around(self._view, new, HUB)
            self.graph_seq = found.mark.seq
            self._around |= dict.fromkeys(new)
            self._around |= {one.entity: one for one in found.entities if not one.is_hub}
        return {one: held for one in wanted if (held := self._around[one])}

    def mentioning(self, key: int) -> list[int]:
        """Return the newest passages that mention an entity, however many there are."""
        if tied := self.around([key]):
            return tied[key].mentions[::-1]
        found = self._graph.around(self._view, [key], _ANY_SIZE).entities
        return [id_ for one in found for id_ in one.mentions[::-1][:_TRIED]]

    def things(self, spelt: Mapping[int, str]) -> dict[int, list[Thing]]:
        """Return what each key may mean: the titles that answer to it, or else its own spelling.

        A whole title comes first. A key without a spelling may mean nothing.
        """
        titled = self.search.by_title(spelt, _NAMESAKES) if spelt else []
        leads = {one.row.id: one for one in self.load([*{t.id: 0 for t in titled}], len(titled))}
        meant: defaultdict[int, dict[int, Thing]] = defaultdict(dict)
        for one in titled:
            if (lead := leads.get(one.id)) and lead.subject is not None:
                if lead.subject not in meant[one.entity]:
                    meant[one.entity][lead.subject] = self._titled(lead)
                thing = meant[one.entity][lead.subject]
                thing.keys.update(lead.own)
                thing.versions.append(one.version_id)
        return {
            key: sorted(meant[key].values(), key=lambda one: (one.id != key, one.name))
            or [Thing(key, name, {key})] * bool(name)
            for key, name in spelt.items()
        }

    def candidates(self, thing: Thing) -> list[int]:
        """Return the passages that may name a thing, newest first, apart from its own.

        The graph lacks a title that is written in plain words, and gives none of a hub's.
        """
        tied = (one.mentions for one in self.around(thing.keys).values())
        return sorted({*chain(*tied), *self.worded(thing)[-_TRIED:].tolist()}, reverse=True)

    def worded(self, thing: Thing) -> NDArray[np.int64]:
        """Return the passages that hold all the words of one of its names, oldest first."""
        return reduce(np.union1d, map(self.with_words, [thing.name, *thing.aliases]))

    def with_words(self, text: str) -> NDArray[np.int64]:
        return holding_all(self._postings_of(text))

    def own_passages(self, thing: Thing) -> list[int]:
        """Return the passages of the sources that are about a thing, openings first."""
        return entities.with_the_rest(self.search, thing.versions, _OWN_PASSAGES)[:_OWN_PASSAGES]

    def read_ahead(self, things: Sequence[Thing]) -> None:
        """Ask for all that their candidates need at once."""
        self.around({key for one in things for key in one.keys})
        self._postings_of("\n".join(name for one in things for name in (one.name, *one.aliases)))

    def telling(self, spelt: Mapping[int, str]) -> dict[int, int]:
        """Return those names that say something of two passages, each with its number of passages.

        That leaves out the hubs, and a single word such as "Baby" that mostly stands for no name.
        """
        sizes = {key: len(o.about) + len(o.mentions) for key, o in self.around(spelt).items()}
        doubtful = {key: spelt[key] for key in sizes if self._is_a_mere_word(key, spelt[key])}
        self._postings_of("\n".join(doubtful.values()))
        for key, word in doubtful.items():
            held = max((one.live for one in self._postings_of(word)), default=math.inf)
            if held > _MOSTLY * sizes[key]:
                del sizes[key]
        return sizes

    def count_sources(self, things: Sequence[Thing]) -> list[int]:
        self.read_ahead(things)
        about = self.around({one.id for one in things})
        wanted = [
            (one.keys, [*(about[one.id].about if one.id in about else ()), *self.candidates(one)])
            for one in things
        ]
        return entities.count_sources(self.search, wanted, MOST_COUNTED)

    def _is_a_mere_word(self, key: int, name: str) -> bool:
        title = self.titles.get(key)
        is_whole = title is not None and (not title or terms(name) == terms(title))
        return len(terms(name)) < 2 and not is_whole

    def _postings_of(self, text: str) -> list[Postings]:
        wanted = {*map(self.hasher.term, terms(text))}
        if new := wanted - self._terms.keys():
            self._terms |= self._postings(new)
        return [self._terms[term] for term in wanted]

    def _titled(self, lead: Passage) -> Thing:
        assert lead.subject is not None
        row, hasher = lead.row, self.hasher
        written = (one.name for one in lead.places_of(lead.subject, lead.own, {}))
        spelt = {lead.subject: row.title}
        given = addresses.aliases_of(row.metadata or {})
        for name in (names.bare_title(row.title), *given, *written):
            for key in names.title_keys(name)[:1]:
                spelt.setdefault(hasher.entity(key), name)
        aliases = [name for key, name in spelt.items() if key in lead.own[1:]]
        return Thing(lead.subject, row.title, set(), aliases)
