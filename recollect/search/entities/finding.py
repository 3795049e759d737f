"""From a name, some of its words or an id to the entities that it may mean."""

from collections import Counter
from collections.abc import Sequence

from recollect.models.claims import AsOf
from recollect.search.entities.explorer import Explorer, Thing
from recollect.search.entities.naming import Passage
from recollect.store import claim_views, entities
from recollect.text import names
from recollect.text.words import terms

# The passages that are looked through for names, and the most that are told apart.
_LOOKED_THROUGH, _TRIED, _MOST_FOUND = 100, 1000, 200
_SAMPLE = 20


def called(explorer: Explorer, name: str) -> list[Thing]:
    """Return the one thing that a name means, or else all that it may."""
    exact = _exactly(explorer, name)
    if exact and exact[0].id == _key_of(explorer, name):
        return exact[:1]
    return exact or _with_words(explorer, name)


def search(explorer: Explorer, words: str) -> list[Thing]:
    """Return what answers to some words, and then what holds them, the most often named first.

    Without words, it returns what the latest sources name.
    """
    if words:
        return _distinct([*_exactly(explorer, words), *_with_words(explorer, words)])
    latest = entities.latest_passages(explorer.search, _TRIED)
    return _named_in(explorer, explorer.load(latest, _LOOKED_THROUGH), set())


def with_id(explorer: Explorer, entity: int) -> list[Thing]:
    """Return the thing that has an id, if the caller can see any trace of it.

    A name that several titles answer to stays as it is written.
    """
    found = _with_key(explorer, entity, entity)
    is_ambiguous = len(found) > 1 and found[0].id != entity
    return ((is_ambiguous and _written(explorer, entity)) or found)[:1]


def _exactly(explorer: Explorer, name: str) -> list[Thing]:
    """Return what answers to a name, with or without its article."""
    article, _, rest = name.partition(" ")
    for form in [name, rest] if rest and article.lower() == "the" else [name]:
        subject = explorer.hasher.entity(names.name_key(form))
        if found := _with_key(explorer, _key_of(explorer, form), subject):
            return found
    return []


def _key_of(explorer: Explorer, name: str) -> int:
    return explorer.hasher.entity(next(iter(names.title_keys(name)), ""))


def _with_key(explorer: Explorer, key: int, subject: int) -> list[Thing]:
    """A key is a title, a name in some text, or the subject of a claim."""
    return (
        explorer.things({key: ""})[key]
        or _written(explorer, key)
        or _claimed(explorer, key, subject)
    )


def _written(explorer: Explorer, key: int) -> list[Thing]:
    """Return the thing that some text names by a key, other than as a part of a title."""
    for passage in explorer.load(explorer.mentioning(key), _SAMPLE):
        explorer.learn_titles([passage])
        for place in passage.places_of(key, [key], explorer.titles):
            # The index also holds the last word of a name that opens a sentence.
            if " " in place.name or place in explorer.namings(passage):
                return [Thing(key, place.name, {key})]
    return []


def _claimed(explorer: Explorer, key: int, subject: int) -> list[Thing]:
    eligible = explorer.search.eligible
    as_of = AsOf.model_construct(**{name: eligible.params[name] for name in AsOf.model_fields})
    ids = entities.claims_about(explorer.search, [subject], _SAMPLE)
    for claim in claim_views.by_ids(explorer.search.connection, eligible.visible, ids, as_of):
        if claim.lifecycle == "active":
            return [Thing(subject, claim.subject, {key, _key_of(explorer, claim.subject)})]
    return []


def _with_words(explorer: Explorer, words: str) -> list[Thing]:
    newest = explorer.with_words(words)[::-1][:_TRIED].tolist()
    return _named_in(explorer, explorer.load(newest, _LOOKED_THROUGH), {*terms(words)})


def _named_in(explorer: Explorer, passages: Sequence[Passage], wanted: set[str]) -> list[Thing]:
    explorer.learn_titles(passages)
    spelt: dict[int, str] = {}
    counts: Counter[int] = Counter()
    for passage in passages:
        named = [
            o for o in explorer.namings(passage) if not o.is_own or o.entity == passage.subject
        ]
        counts.update({one.entity for one in named})
        for one in named:
            spelt.setdefault(one.entity, one.name)
    fitting = [key for key, name in spelt.items() if not wanted or wanted <= {*terms(name)}]
    best = sorted(fitting, key=lambda key: -counts[key])[:_MOST_FOUND]
    meant = explorer.things({key: spelt[key] for key in best})
    return _distinct([thing for key in best for thing in meant[key]])


def _distinct(things: Sequence[Thing]) -> list[Thing]:
    return [*{one.id: one for one in things}.values()]
