"""A clause with its subject resolved, ready to be read as statements."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.clauses import Clause
from recollect.extraction.english.episodes import is_episode
from recollect.extraction.english.grammar import (
    Phrase,
    Verb,
    find_verb,
    read_verb,
    split_phrases,
    strip_adverbs,
)
from recollect.extraction.english.lexicon import (
    GRAMMAR,
    NOUNS,
    VERBS,
)
from recollect.extraction.english.occasions import (
    is_event,
    read_occasion,
    take_temporary,
    wording_cues,
)
from recollect.extraction.english.sorts import sort_of
from recollect.extraction.english.statement import TEAM, Slot, Statement
from recollect.extraction.english.subjects import (
    WE,
    Context,
    Subject,
    last_definite,
    note_names,
    resolve_objects,
    resolve_place,
    resolve_subject,
)
from recollect.extraction.english.times import Period, take_period
from recollect.extraction.english.values import find_value
from recollect.extraction.english.words import Word, Words, lows, spell, terms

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
    def holds_now(self) -> bool:
        """Whether the clause speaks of a state, and not of a planned one."""
        return self.lasts and self.verb.tense != "planned"

    @property
    def denies(self) -> bool:
        """Whether the clause is negated outright, and not by a verb such as "stopped"."""
        return self.verb.negated and "ended" not in self.cues

    @property
    def acts_as_person(self) -> bool:
        """Whether the subject is someone known by a role, and does something of their own."""
        person = (NOUNS.occupations | NOUNS.personal_roles) & set(lows(self.subject.words[-1:]))
        return bool(person) and not self.verb.passive and self.verb.lemma != "change"

    @property
    def affirmed_phrases(self) -> list[Phrase]:
        """The phrases, less any that is ruled out by words such as "instead of"."""
        return [phrase for phrase in self.phrases if phrase.preposition != "instead"]

    def phrase(self, *prepositions: str) -> Phrase | None:
        """Return the first phrase with one of these prepositions. "" finds the direct object."""
        return next((p for p in self.phrases if p.preposition in prepositions), None)

    def other_terms(self, *used: Phrase | None) -> tuple[str, ...]:
        """Return the terms of every phrase but these, which are the conditions of what is said."""
        others = [phrase for phrase in self.affirmed_phrases if phrase not in used]
        return (*terms((w for p in others for w in p.words), NOUNS.padding), *self.occasion)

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
        """Return a statement that takes up the whole clause."""
        all_cues = self.cues | set(cues)
        period, positive = self.period, not self.verb.negated
        if self.verb.tense == "formerly":
            all_cues, positive = all_cues | {"formerly"}, not positive
        elif period.end is not None and self.verb.tense == "past":
            if period.start is None:
                all_cues, positive, period = all_cues | {"ended"}, False, Period(period.end)
            else:
                all_cues = all_cues | {"past"}
        if all_cues & {"over", "ended", "formerly", "swap", "return"}:
            all_cues = all_cues | {"change"}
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
            cues=tuple(sorted(_CUES[cue] for cue in all_cues if cue in _CUES)),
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


ClauseReader = Callable[[Proposition], list[Statement]]


def about_a_person(read: ClauseReader) -> ClauseReader:
    """Limit a rule to clauses that are about a person and are no plan."""

    def read_if_personal(said: Proposition) -> list[Statement]:
        person = _person(said)
        if person is None or said.verb.tense == "planned":
            return []
        return read(replace(said, subject=person))

    return read_if_personal


def _person(said: Proposition) -> Subject | None:
    """Return the person spoken of. At home and in love, "we" is the speaker."""
    subject = said.subject
    if subject.kind == "team":
        return said.context.me if said.verb.lemma.split()[0] in VERBS.domestic else None
    couple = all(word.is_name or word.low == "and" for word in subject.words)
    return subject if subject.kind != "thing" or couple else None


def topic(*groups: Iterable[str]) -> tuple[str, ...]:
    """Return the terms of these groups as a slot's topic: sorted, and once each."""
    return tuple(sorted({term for group in groups for term in group} - {TEAM}))


def name_thing(words: Words) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the name of a thing, and the broader names that also cover it."""
    whole = terms(words, NOUNS.padding) or terms(words)
    if not whole:
        return (), ()
    lowered = lows(words)
    broader = (
        [whole[-size:] for size in (1, 2) if not whole[-size][0].isdigit()] if whole[1:] else []
    )
    broader.append(terms(word for word in words if word.is_name))
    broader.append(tuple(term for term in whole if not term[0].isdigit()))
    lead = next((word for word in words if terms([word])), words[0])
    if lead.is_name and lead.low not in NOUNS.padding and words[-1].is_name:
        broader.append(whole[:1])  # a make without its model
    if "of" in lowered:
        broader.append(terms(words[lowered.index("of") + 1 :]))
    names = dict.fromkeys(" ".join(name) for name in broader if name and name != whole)
    return (" ".join(whole),), tuple(names)


def with_span(statement: Statement, words: Words) -> Statement:
    """Return a statement that covers only these words."""
    return replace(statement, start=words[0].start, end=words[-1].end)


def split_list(words: Words) -> list[list[Word]]:
    """Return the items of "a, b and c"."""
    items: list[list[Word]] = [[]]
    for word in words:
        if word.low in ("and", "or", ",", ":"):
            items.append([])
        else:
            items[-1].append(word)
    return [item for item in items if item]


def parse_clause(clause: Clause, context: Context) -> Proposition | None:
    """Return the parts of a clause, or None if it is unreal or has no definite subject."""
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
    phrases = phrases[:1] + [p for p in phrases[1:] if not _is_background(p, verb, cues)]
    if verb.lemma.split()[0] in VERBS.changing and phrases and not phrases[0].preposition:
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


def _is_background(phrase: Phrase, verb: Verb, cues: set[str]) -> bool:
    """Return whether a phrase only says since when, or after what, something has been so."""
    if phrase.preposition == "after":
        return ("change" in cues or is_event(verb)) and find_value(phrase.words) is None
    during = phrase.preposition == "during" and verb.lemma in VERBS.changing
    return phrase.preposition == "since" or (during and is_event(verb))


def _core(
    words: Words, place: int, clause: Clause, context: Context
) -> tuple[Subject | None, Verb, list[Word]]:
    """Return the subject, the verb at `place` and the words after it, in their plainest form."""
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
    elif verb.lemma in VERBS.done_to_me and lows(rest[:1]) == ["me"]:
        subject, rest, verb.passive = context.me, rest[1:], True
        if lows(rest[:1]) == ["off"]:
            verb.lemma, rest = f"{verb.lemma} off", rest[1:]
    _read_decision(verb, rest)
    if verb.tense == "required":
        # A rule for things is a fact about them; what I have to do is not yet done.
        rule = subject is not None and subject.kind in ("thing", "name")
        verb.tense = "present" if rule and verb.lemma not in VERBS.changing else "unreal"
    return subject, verb, rest


def _is_order(rest: Words) -> bool:
    return len(rest) > 2 and rest[1].low in VERBS.changing


def _subject(words: Words, clause: Clause, verb: Verb, context: Context) -> Subject | None:
    while len(words) > 1 and words[0].low in GRAMMAR.interjections:
        words = words[1:]
    if lows(words[:1]) == ["all"] and words[1:]:
        words = words[2:] if words[1].low == "of" and words[2:] else words[1:]
    altering = verb.lemma.split()[0] in VERBS.changing | {"put"}
    if lows(words) == ["you"] and verb.negated and verb.lemma == "need":
        return WE
    if lows(words) in (["they"], ["he"], ["she"]) and altering:
        lowered = set(lows(clause.words))
        theirs = (context.outsiders or lowered & {"their", "his", "her"}) and not lowered & {
            "my",
            "our",
        }
        unknown = None if theirs else Subject("they", ("@they",), "thing")
        return resolve_subject(words, context) or unknown
    if words:
        return resolve_subject(words, context)
    if clause.link in ("and", "but", "then") and context.subject:
        return context.subject
    if context.met_someone:
        return None
    # Notes leave out "I": "Moved to Oslo". A bare present is more likely an order.
    if verb.lemma in VERBS.standing_orders and verb.tense == "present" and not verb.progressive:
        return replace(WE, holds=Cardinality.IF_CUED)
    if verb.word and verb.word.low in ("set", "cut"):
        if clause.link:
            return None
        # "Set it to 5" may be an order, but "set it back to 5" is mostly a report.
        verb.cues |= set() if {"back", "down"} & set(lows(clause.words)) else {"hedge"}
    if verb.tense == "past" and verb.lemma in VERBS.team_work:
        return WE
    return context.me if verb.tense == "past" or verb.progressive else None


def _container(rest: list[Word], verb: Verb, context: Context) -> tuple[Subject | None, list[Word]]:
    """Read "there are 3 nodes in the cluster" as "the cluster has 3 nodes"."""
    cut = next((index for index, word in enumerate(rest) if word.low in ("in", "on")), 0)
    verb.lemma = "have"
    return (resolve_subject(rest[cut + 1 :], context) if cut and rest[cut + 1 :] else None), rest[
        :cut
    ]


def _read_decision(verb: Verb, rest: Words) -> None:
    """Read "we chose X for Y" as the state that follows from it: we use X for Y."""
    lowered = lows(rest)
    chose = verb.lemma in VERBS.choosing or (verb.lemma, *lowered[:1]) in _SETTLING
    done = verb.tense in ("past", "perfect") and not (verb.negated or verb.passive)
    if chose and done and {"for", "as"} & set(lowered) and _opens_with_name(rest):
        verb.lemma, verb.tense = "use", "present"
        verb.cues.add("change")


def _opens_with_name(words: Words) -> bool:
    return any(word.is_name or sort_of(terms([word])) for word in words[:2])
