"""A clause with its subject resolved, ready to be read as statements."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from recollect.claims import lexicon
from recollect.claims.classes import OCCUPATIONS, PADDING, PARTIES
from recollect.claims.clauses import Clause
from recollect.claims.episodes import is_episode
from recollect.claims.grammar import (
    Phrase,
    Verb,
    find_verb,
    read_verb,
    split_phrases,
    strip_adverbs,
)
from recollect.claims.occasions import is_event, read_occasion, take_temporary, wording_cues
from recollect.claims.sorts import sort_of
from recollect.claims.statement import TEAM, Cue, Holds, Slot, Statement
from recollect.claims.subjects import (
    WE,
    Context,
    Subject,
    last_definite,
    note_names,
    resolve_objects,
    resolve_place,
    resolve_subject,
)
from recollect.claims.times import Period, take_period
from recollect.claims.values import find_value
from recollect.claims.words import Word, Words, lows, spell, terms

_DONE_TO_ME = lexicon.word_set("make promote hire fire sack lay")
# An order with one of these verbs is a standing rule: "Send invoices to…".
_STANDING_ORDERS = lexicon.word_set("use send deploy store keep call")
_CHOOSING = lexicon.word_set("choose pick select adopt")
# Whoever leaves out the subject of one of these speaks for the team: "Replaced A with B".
_SHARED_WORK = lexicon.word_set(
    "replace swap migrate ditch drop remove decommission rip_out sunset"
)
_SETTLING = (("go", "with"), ("settle", "on"), ("standardise", "on"), ("standardize", "on"))
_CUES = {cue.value: cue for cue in Cue}


@dataclass(slots=True)
class Proposition:
    clause: Clause
    context: Context
    subject: Subject
    verb: Verb
    phrases: list[Phrase]
    period: Period
    cues: set[str]
    occasion: tuple[str, ...]  # terms that limit the whole clause: a label, "today"

    @property
    def happened(self) -> bool:
        """Whether the clause reports a completed event."""
        verb = self.verb
        return verb.tense in ("past", "perfect") and not (verb.negated or verb.progressive)

    @property
    def lasts(self) -> bool:
        """Whether the clause speaks of a state that holds, or is said to have ended."""
        verb = self.verb
        if verb.tense == "perfect":
            ongoing = (verb.lemma == "be" or verb.progressive) and not verb.negated
            return ongoing or "lasting" in self.cues
        if verb.word and verb.word.low == "born":
            return True
        return verb.tense in ("present", "formerly") or self.period.end is not None

    @property
    def acts_as_person(self) -> bool:
        """Whether the subject is someone known by a role, and does something of their own."""
        person = (OCCUPATIONS | PARTIES) & set(lows(self.subject.words[-1:]))
        return bool(person) and not self.verb.passive and self.verb.lemma != "change"

    def phrase(self, *prepositions: str) -> Phrase | None:
        return next((p for p in self.phrases if p.preposition in prepositions), None)

    def other_terms(self, *used: Phrase | None) -> tuple[str, ...]:
        """The terms of every phrase but these, which are the conditions of what is said."""
        others = [p for p in self.phrases if p not in used and p.preposition != "instead"]
        return (*terms((w for p in others for w in p.words), PADDING), *self.occasion)

    def state(
        self,
        predicate: str,
        value: Words,
        *,
        slots: Iterable[Slot] = (),
        cues: Iterable[str] = (),
        conditions: tuple[str, ...] = (),
        verb: str | None = None,
    ) -> Statement:
        """A statement that takes up the whole clause."""
        said = self.cues | set(cues)
        period, positive = self.period, not self.verb.negated
        if self.verb.tense == "formerly":
            said, positive = said | {"formerly"}, not positive
        elif period.end is not None and self.verb.tense == "past":
            if period.start is None:
                said, positive, period = said | {"ended"}, False, Period(period.end)
            else:
                said = said | {"past"}
        if said & {"over", "ended", "formerly", "swap", "return"}:
            said = said | {"change"}
        things, broader = name_thing(value)
        ruled_out = self.phrase("instead")
        return Statement(
            start=self.clause.start,
            end=self.clause.end,
            subject=self.subject.text,
            predicate=predicate,
            value=spell(value),
            positive=positive,
            valid_from=period.start,
            valid_to=period.end,
            cues=tuple(sorted(_CUES[cue] for cue in said if cue in _CUES)),
            about=self.subject.about,
            speaker=self.context.me.about,
            own=self.subject.kind in ("speaker", "mine"),
            verb=self.verb.lemma if verb is None else verb,
            things=things,
            broader=broader,
            conditions=tuple(sorted({*conditions, *self.occasion})),
            slots=tuple(replace(s, holds=min(s.holds, self.subject.holds)) for s in slots),
            former=name_thing(ruled_out.words)[0] if ruled_out and positive else (),
        )


def topic(*groups: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({term for group in groups for term in group} - {TEAM}))


def name_thing(words: Words) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The name of a thing, and the broader names that also cover it."""
    whole = terms(words, PADDING) or terms(words)
    if not whole:
        return (), ()
    said = lows(words)
    broader = (
        [whole[-size:] for size in (1, 2) if not whole[-size][0].isdigit()] if whole[1:] else []
    )
    broader.append(terms(word for word in words if word.is_name))
    broader.append(tuple(term for term in whole if not term[0].isdigit()))
    lead = next((word for word in words if terms([word])), words[0])
    if lead.is_name and lead.low not in PADDING and words[-1].is_name:
        broader.append(whole[:1])  # a make without its model
    if "of" in said:
        broader.append(terms(words[said.index("of") + 1 :]))
    names = dict.fromkeys(" ".join(name) for name in broader if name and name != whole)
    return (" ".join(whole),), tuple(names)


def with_span(statement: Statement, words: Words) -> Statement:
    return replace(statement, start=words[0].start, end=words[-1].end)


def split_list(words: Words) -> list[list[Word]]:
    """The items of "a, b and c"."""
    items: list[list[Word]] = [[]]
    for word in words:
        if word.low in ("and", "or", ",", ":"):
            items.append([])
        else:
            items[-1].append(word)
    return [item for item in items if item]


def analyse(clause: Clause, context: Context) -> Proposition | None:
    """The parts of a clause, or None if it has no definite subject or is not about what is."""
    note_names(clause.words[1:], context)
    past = any(word.tag == "VBD" for word in clause.words)
    fronted, period = take_period(clause.fronted, context.said_at, Period(), past=past)
    timeless, period = take_period(clause.words, context.said_at, period, past=past)
    words, cues = strip_adverbs(timeless)
    fronted, fronted_cues = strip_adverbs(fronted)
    place = find_verb(words) if words else None
    if place is None:
        return None
    subject, verb, rest = _core(words, place, clause, context)
    context.subject = subject or context.subject
    context.last_named = last_definite(words) or context.last_named
    if subject is None or verb.tense == "unreal":
        return None
    cues |= clause.cues | fronted_cues | verb.cues | wording_cues(clause, words[:place], verb)
    cues |= {"lasting"} if len(timeless) < len(clause.words) else set()
    cues |= {"correction"} if context.correcting else set()
    cues -= set() if verb.tense == "past" or "never" in lows(words) else {"past"}
    if is_episode(clause, verb) or ("bygone" in cues and is_event(verb)):
        cues.add("past")
    verb.negated |= "negated" in cues
    rest = take_temporary(rest + fronted)[0]
    if is_event(verb):
        rest, period = take_period(rest, context.said_at, period, event=True)
    phrases = resolve_objects(split_phrases(resolve_place(rest, context)), context)
    phrases = phrases[:1] + [p for p in phrases[1:] if not _is_backdrop(p, verb, cues)]
    if verb.lemma.split()[0] in lexicon.CHANGING_VERBS and phrases and not phrases[0].preposition:
        context.changed = phrases[0].words
        context.acted_on = resolve_subject(phrases[0].words, context)
    elif subject.kind not in ("speaker", "team"):
        context.acted_on = None
    if subject.kind in ("thing", "name"):
        context.topical = list(subject.words)
    if verb.lemma == "be" and subject.kind not in ("speaker", "team"):
        context.mentioned = list(subject.words)
    occasion = read_occasion(clause, verb, cues, context.me.terms, context.said_at)
    return Proposition(clause, context, subject, verb, phrases, period, cues, occasion)


def _is_backdrop(phrase: Phrase, verb: Verb, cues: set[str]) -> bool:
    """Whether a phrase only says since when, or after what, something has been so."""
    if phrase.preposition == "after":
        return ("change" in cues or is_event(verb)) and find_value(phrase.words) is None
    during = phrase.preposition == "during" and verb.lemma in lexicon.CHANGING_VERBS
    return phrase.preposition == "since" or (during and is_event(verb))


def _core(
    words: Words, place: int, clause: Clause, context: Context
) -> tuple[Subject | None, Verb, list[Word]]:
    """The subject, the verb at `place` and the words after it, in their plainest form."""
    verb, rest = read_verb(words[place:])
    subject = _subject(take_temporary(words[:place])[0], clause, verb, context)
    if lows(words[:place]) == ["there"] and verb.lemma == "be":
        subject, rest = _container(rest, verb, context)
    elif verb.lemma in ("make", "have") and lows(rest[:1]) in (["us"], ["me"]) and _is_order(rest):
        # "They made us raise it" is "we raised it".
        tense, (verb, rest) = verb.tense, read_verb(rest[1:])
        subject, verb.tense = WE, tense
    elif verb.lemma in ("bump", "move") and lows(rest[:3]) == ["me", "up", "to"]:
        subject, rest, verb.lemma, verb.passive = context.me, rest[2:], "promote", True
    elif verb.lemma == "have" and lows(rest[:1]) == ["no"] and rest[1:]:
        rest, verb.negated = rest[1:], True
    elif verb.lemma == "get" and verb.tense == "perfect" and verb.word and verb.word.low == "got":
        verb.lemma, verb.tense = ("get", "perfect") if "to" in lows(rest) else ("have", "present")
    elif verb.lemma in _DONE_TO_ME and lows(rest[:1]) == ["me"]:
        subject, rest, verb.passive = context.me, rest[1:], True
        if lows(rest[:1]) == ["off"]:
            verb.lemma, rest = f"{verb.lemma} off", rest[1:]
    _read_decision(verb, rest)
    if verb.tense == "required":
        # A rule for things is a fact about them; what I have to do is not yet done.
        rule = subject is not None and subject.kind in ("thing", "name")
        verb.tense = "present" if rule and verb.lemma not in lexicon.CHANGING_VERBS else "unreal"
    return subject, verb, rest


def _is_order(rest: Words) -> bool:
    return len(rest) > 2 and rest[1].low in lexicon.CHANGING_VERBS


def _subject(words: Words, clause: Clause, verb: Verb, context: Context) -> Subject | None:
    while len(words) > 1 and words[0].low in ("so", "oh", "well", "ok", "okay", "yeah", "hey"):
        words = words[1:]
    if lows(words[:1]) == ["all"] and words[1:]:
        words = words[2:] if words[1].low == "of" and words[2:] else words[1:]
    altering = verb.lemma.split()[0] in lexicon.CHANGING_VERBS | {"put"}
    if lows(words) == ["you"] and verb.negated and verb.lemma == "need":
        return WE
    if lows(words) in (["they"], ["he"], ["she"]) and altering:
        said = set(lows(clause.words))
        theirs = (context.outsiders or said & {"their", "his", "her"}) and not said & {"my", "our"}
        unknown = None if theirs else Subject("they", ("@they",), "thing")
        return resolve_subject(words, context) or unknown
    if words:
        return resolve_subject(words, context)
    if clause.link in ("and", "but", "then") and context.subject:
        return context.subject
    if context.met_someone:
        return None
    # Notes leave out "I": "Moved to Oslo". A bare present is more likely an order.
    if verb.lemma in _STANDING_ORDERS and verb.tense == "present" and not verb.progressive:
        return replace(WE, holds=Holds.IF_CUED)
    if verb.word and verb.word.low in ("set", "cut"):
        if clause.link:
            return None
        # "Set it to 5" may be an order, but "set it back to 5" is mostly a report.
        verb.cues |= set() if {"back", "down"} & set(lows(clause.words)) else {"hedge"}
    if verb.tense == "past" and verb.lemma in _SHARED_WORK:
        return WE
    return context.me if verb.tense == "past" or verb.progressive else None


def _container(rest: list[Word], verb: Verb, context: Context) -> tuple[Subject | None, list[Word]]:
    """Reads "there are 3 nodes in the cluster" as "the cluster has 3 nodes"."""
    cut = next((index for index, word in enumerate(rest) if word.low in ("in", "on")), 0)
    verb.lemma = "have"
    return (resolve_subject(rest[cut + 1 :], context) if cut and rest[cut + 1 :] else None), rest[
        :cut
    ]


def _read_decision(verb: Verb, rest: Words) -> None:
    """Reads "we chose X for Y" as the state that follows from it: we use X for Y."""
    said = lows(rest)
    chose = verb.lemma in _CHOOSING or (verb.lemma, *said[:1]) in _SETTLING
    done = verb.tense in ("past", "perfect") and not (verb.negated or verb.passive)
    if chose and done and {"for", "as"} & set(said) and _opens_with_name(rest):
        verb.lemma, verb.tense = "use", "present"
        verb.cues.add("change")


def _opens_with_name(words: Words) -> bool:
    return any(word.is_name or sort_of(terms([word])) for word in words[:2])
