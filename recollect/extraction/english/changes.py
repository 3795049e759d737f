"""Reads reports of a change: something moved, was replaced, was given up or is gone."""

from dataclasses import replace

import regex

from recollect.extraction.claims import Cardinality
from recollect.extraction.english.grammar import Phrase
from recollect.extraction.english.lexicon import (
    CUES,
    EXCLUSIVE,
    GRAMMAR,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.proposition import (
    Proposition,
    name_thing,
    split_list,
    topic,
    with_span,
)
from recollect.extraction.english.slots import (
    TIME_KINDS,
    choice_slot,
    counted,
    headed_slots,
    optional_terms,
    value_slots,
    valued_phrases,
)
from recollect.extraction.english.statement import TEAM, Slot, Statement
from recollect.extraction.english.subjects import WE, Subject, resolve_subject
from recollect.extraction.english.values import Value, find_value
from recollect.extraction.english.words import Words, has_name, lows, mentions, terms
from recollect.text.dates import MONTHS

_SWITCHES = VERBS.lookup("resulting_states")
_EXTRA_CUES = {"switch": ("swap",), "migrate": ("swap",), "revert": ("return",)}
_YEAR = regex.compile(r"(?:19|20)\d\d")
_SPEAKERS = ("speaker", "team")
_PURPOSES = ("for", "in", "on", "as")


def _affected(said: Proposition) -> Subject | None:
    """Return what changed: the direct object if there is one, or else the subject."""
    direct = said.phrase("")
    definite = direct is not None and direct.words[0].low in ("the", "our", "my")
    empty = GRAMMAR.directions if definite else NOUNS.padding | GRAMMAR.directions
    if direct is None or not terms(direct.words, empty):
        return said.subject
    words = [word for word in direct.words if word.low not in GRAMMAR.directions]
    if words[0].low in ("his", "her", "their", "its"):
        spoken_of = said.subject.kind in _SPEAKERS and words[0].low in ("its", "their")
        owner = terms(said.context.topical, NOUNS.padding) if spoken_of else said.subject.terms
        owned = (*owner, *terms(words, NOUNS.padding))
        return replace(said.subject, terms=owned, kind="mine", words=tuple(words))
    found = resolve_subject(words, said.context)
    if found and said.subject.kind == "speaker" and words[0].low.endswith("s"):
        return replace(found, terms=(*said.subject.terms, *found.terms))
    return found


def read_new_value(said: Proposition) -> list[Statement]:
    """Read "X moved (from A) to B" and "we raised X to B"."""
    lemma, target = said.verb.lemma.split()[0], _destination(said)
    subject = _affected(said) if target else None
    if target is None or subject is None or said.denies:
        return []
    if subject is said.subject and said.acts_as_person and not find_value(target.words):
        subject = replace(subject, terms=(*subject.terms, "@choice"))
    changed, origin = replace(said, subject=subject), said.phrase("from")
    times = [p for p in said.phrases if p.preposition in ("at", "on") and p is not target]
    valued = valued_phrases(said, [target, *times]) if find_value(target.words) else []
    used = [target, *(phrase for phrase, _ in valued)]
    purposes = [p for p in said.phrases if p.preposition in _PURPOSES and p not in used]
    scope = terms((word for phrase in purposes for word in phrase.words), NOUNS.padding)
    around = topic(subject.terms, scope, said.occasion)
    groups = [(phrase, _figure_slots(subject, around, phrase, value)) for phrase, value in valued]
    groups = groups or [(target, _named_slots(changed, target, around))]
    cues = ["change", "arrival", *_EXTRA_CUES.get(lemma, ())]
    if lemma in ("rename", "rebrand") and not origin:
        renamed = changed.state("is renamed", target.words, slots=groups[0][1], cues=cues)
        return [replace(renamed, about=TEAM, former=name_thing(subject.words)[0])]
    statements = []
    for phrase, slots in groups:
        predicate = "uses" if subject.kind in ("speaker", "team") else "is"
        statement = changed.state(predicate, phrase.words, slots=slots, cues=cues, verb="use")
        statement = _leaving(statement, said, origin.words if origin else [], subject, scope)
        statements.append(with_span(statement, phrase.words) if len(groups) > 1 else statement)
    return statements


def _destination(said: Proposition) -> Phrase | None:
    """Return the phrase with the new value, if the clause reports a change that has been made."""
    verb, lemma = said.verb, said.verb.lemma.split()[0]
    target = said.phrase("to", "into", "onto")
    if lemma in ("rewrite", "rename", "reschedule", "set"):
        target = target or said.phrase("in", "as", "for")
    if target is None or lemma not in VERBS.changing | {"go"}:
        return None
    value = find_value(target.words, target.preposition)
    kind = value.kind if value else ""
    if lemma == "go":
        # Prices go up to a figure and teams go back to a tool, but people just go to places.
        rose = kind == "number" and said.subject.kind != "speaker"
        if not (rose or ("return" in said.cues and said.subject.kind == "team")):
            return None
    if value is None and lemma in VERBS.stepping:
        return None
    rescheduled = (verb.tense == "planned" or verb.progressive) and kind in TIME_KINDS
    stative = verb.passive and verb.tense == "present" and lemma != "set"
    stative &= not verb.progressive
    return target if said.happened or stative or rescheduled else None


def _figure_slots(
    subject: Subject, around: tuple[str, ...], phrase: Phrase, value: Value
) -> list[Slot]:
    if subject.kind in ("speaker", "team"):
        around = topic(around, counted(value))
    return value_slots(around, phrase, value, Cardinality.ONE, optional_terms(subject.words))


def _named_slots(said: Proposition, target: Phrase, around: tuple[str, ...]) -> list[Slot]:
    value = terms(target.words, NOUNS.padding)
    if said.verb.lemma in ("rename", "rebrand"):
        return [Slot(topic(around, ["name"]), "name", value), *_renamed_slots(said, around, value)]
    if around == topic(said.subject.terms) and said.subject.kind in ("speaker", "team"):
        return [choice_slot(said, value, ()), *headed_slots(around, target.words)]
    return [Slot(around, "any", value), *headed_slots(around, target.words)] if around else []


def _renamed_slots(said: Proposition, around: tuple[str, ...], name: tuple[str, ...]) -> list[Slot]:
    """A branch or a channel is its name, so renaming one gives it another value."""
    by_name = lows(said.subject.words[-1:])
    return [Slot(around, "name", name)] if NOUNS.attributes & set(by_name) else []


def _leaving(
    statement: Statement, said: Proposition, old: Words, subject: Subject, scope: tuple[str, ...]
) -> Statement:
    """Add what was given up, by whom and for what purpose."""
    if not old:
        return statement
    value = find_value(old)
    whole = value is not None and len(value.words) >= len(terms(old))
    former = (" ".join(value.value),) if value and whole and value.kind != "code" else ()
    agent = said.subject if said.subject.kind in ("speaker", "team") else subject
    within = () if subject is agent else terms(subject.words, NOUNS.padding)
    return replace(
        statement,
        about=agent.about if subject.kind == "mine" or not within else TEAM,
        former=former or name_thing(old)[0],
        conditions=topic(statement.conditions, within, scope),
    )


def read_replacement(said: Proposition) -> list[Statement]:
    """Read "we replaced A with B", "B replaces A" and "A was replaced by B"."""
    lemma, direct = said.verb.lemma.split()[0], said.phrase("")
    if said.denies or lemma not in VERBS.swapping | {"supersede", "sell"}:
        return []
    standing = lemma in ("replace", "supersede") and said.verb.tense == "present"
    if not (said.happened or (standing and not said.verb.progressive)):
        return []
    new = said.phrase("with", "by") if lemma in ("replace", "supersede") else said.phrase("for")

    actor = said.subject
    if direct and lows(direct.words) == ["support"]:
        return []
    if new and direct and actor.kind in ("speaker", "team") and lemma not in ("leave", "sell"):
        old_words, new_words = direct.words, new.words
    elif lemma in ("replace", "supersede") and actor.words and bool(direct) != bool(new):
        actor = WE
        pair = (list(said.subject.words), (direct or new or said.phrases[0]).words)
        old_words, new_words = pair if said.verb.passive else pair[::-1]
    else:
        return []
    scope = said.other_terms(direct, new)
    slots = [Slot(topic(scope), "name", terms(new_words))] if scope else []
    statement = replace(said, subject=actor).state(
        "uses", new_words, slots=slots, cues=["swap", "arrival"], conditions=scope, verb="use"
    )
    return [replace(statement, former=name_thing(old_words)[0])]


def read_new_state(said: Proposition) -> list[Statement]:
    """Read "we disabled X", "we made X public" and "I went vegan" as the state that results."""
    lemma, direct = said.verb.lemma, said.phrase("")
    if said.denies or not said.happened:
        return []
    last = direct.words[-1] if direct else None
    if last and lemma in ("turn", "switch") and last.low in ("on", "off"):
        lemma = f"turn {last.low}"
    elif lemma in ("turn", "switch") and (on := said.phrase("on")) and not direct:
        lemma, direct = "turn on", on
    words = [word for word in direct.words if word.low not in ("on", "off")] if direct else []
    if lemma in _SWITCHES:
        state = _SWITCHES[lemma]
    elif last and lemma in VERBS.becoming and last.low in EXCLUSIVE:
        state, words = last.low, words[:-1]
    else:
        return []
    subject = resolve_subject(words, said.context) if terms(words) else said.subject
    if subject is None:
        return []
    kind, value = EXCLUSIVE[state]
    slot = Slot(topic(subject.terms, said.other_terms(direct)), kind, (value,))
    statement = replace(said, subject=subject).state(
        "is", [], slots=[slot], cues=["change", "arrival"], verb="be"
    )
    return [replace(statement, value=state, things=terms([last]) if last and not words else ())]


def _may_end_something(said: Proposition) -> bool:
    stative = said.verb.passive and said.verb.tense == "present"
    return not said.denies and (said.happened or stative)


def _is_quitting(said: Proposition) -> bool:
    return said.verb.lemma in VERBS.quitting and not said.verb.passive


def _object_of_ending(said: Proposition) -> Phrase | None:
    """Return the direct object, or else what one resigns from or gives up on."""
    direct = said.phrase("")
    if direct is None and _is_quitting(said) and said.verb.lemma not in ("leave", "stop"):
        return said.phrase("from", "on")
    return direct


def read_vanishing(said: Proposition) -> list[Statement]:
    """Read "A was shut down" as saying that A no longer exists."""
    if not _may_end_something(said) or _object_of_ending(said) or said.subject.kind in _SPEAKERS:
        return []
    # A meeting ends every day, but what ended in some month or year is over.
    dated = any(word.low in MONTHS or _YEAR.fullmatch(word.low) for word in said.clause.words)
    final = said.verb.lemma in VERBS.vanishing or (said.verb.lemma == "end" and dated)
    return [_vanishing(said)] if final and not said.phrase("for", "on") else []


def read_giving_up(said: Proposition) -> list[Statement]:
    """Read "I gave up A" and "we moved off A"."""
    thing = _object_of_ending(said)
    if not (thing and _may_end_something(said) and _is_quitting(said)) or _is_passing(said, thing):
        return []
    if (purpose := said.phrase("for")) and lows(thing.words) == ["support"]:
        return [replace(_giving_up(said, purpose.words, purpose), predicate="supports")]
    items = split_list(thing.words)
    statements = [_giving_up(said, item, thing) for item in items]
    if len(items) > 1:
        return [with_span(s, item) for s, item in zip(statements, items, strict=True)]
    return statements


def read_being_off(said: Proposition) -> list[Statement]:
    """Read "I'm off A", "we're done with A" and "they took me off A"."""
    if said.denies or not said.phrases:
        return []
    first, lemma = said.phrases[0], said.verb.lemma
    opening = lows(first.words)
    if lemma == "take" and said.happened and opening[:2] == ["me", "off"] and opening[2:]:
        return [_giving_up(replace(said, subject=said.context.me), first.words[2:], first)]
    if lemma != "be" or not said.lasts or said.subject.kind not in _SPEAKERS:
        return []
    if opening[0] == "off" and opening[1:]:
        return [_giving_up(said, first.words[1:], first)]
    rest = said.phrase("with")
    return [_giving_up(said, rest.words, rest)] if rest and opening == ["done"] else []


def _is_passing(said: Proposition, thing: Phrase) -> bool:
    """Leaving or dropping something somewhere, at some hour or for an errand ends nothing."""
    lemma, purpose = said.verb.lemma, said.phrase("for")
    placed = said.phrase("at", "in", "on", "to", "with") or mentions(thing.words, CUES.briefly)
    if placed and lemma in ("leave", "drop", "lose", "stop"):
        return True
    named = has_name(thing.words)
    membership = named or mentions(thing.words, NOUNS.clubs)
    errand = purpose is not None and not has_name(purpose.words)
    return lemma == "leave" and (errand or not membership)


def _giving_up(said: Proposition, words: Words, phrase: Phrase) -> Statement:
    kept = [p for p in said.phrases if p is not phrase and p.preposition in ("for", "from")]
    if said.verb.lemma in ("leave", "quit", "sell"):
        kept = []
    if said.verb.lemma == "sell":
        kept = [p for p in said.phrases if p.preposition == "in" and p.words[-1].is_name]
    scope = terms((word for p in kept for word in p.words), NOUNS.padding)
    statement = said.state("has", words, cues=["ended"], conditions=scope, verb="")
    if said.verb.lemma == "lose":
        return replace(statement, positive=False, verb="have")
    bare = name_thing([word for word in words if word.low not in NOUNS.commitments])[0]
    owned = resolve_subject(words, said.context)
    disposed = said.verb.lemma in VERBS.vanishing | {"give away", "get rid", "rehome"}
    gone = owned.about if owned and disposed and not scope else ""
    if gone and owned and owned.kind != "mine" and mentions(words, NOUNS.household):
        gone = " ".join(topic(said.context.me.terms, owned.terms))
    if words[-1].low in NOUNS.dwellings | {"place"} and len(bare) == 1:
        bare += name_thing(words[:-1])[0]  # out of "my parents' place"
    former = tuple(dict.fromkeys(statement.things + bare))
    return replace(statement, positive=False, former=former, gone=gone)


def _vanishing(said: Proposition) -> Statement:
    subject = said.subject
    scope = said.other_terms(*(p for p in said.phrases if p.preposition != "from"))
    statement = said.state("exists", [], cues=["ended"], conditions=scope, verb="")
    owner = (
        said.context.me.about
        if subject.kind == "mine" or said.verb.lemma in ("die", "pass away")
        else TEAM
    )
    return replace(
        statement,
        positive=False,
        about=owner,
        former=name_thing(subject.words)[0],
        gone="" if statement.conditions else subject.about,
    )
