"""Parses a segment into the clause that the rules read, and builds statements from it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import regex

from recollect.extraction.claims import Cue
from recollect.extraction.english import grammar
from recollect.extraction.english.grammar import Phrase, Verb
from recollect.extraction.english.lexicon import CUES, NOUNS, VERBS, read_data
from recollect.extraction.english.segments import Segment
from recollect.extraction.english.statement import Slot, Statement, Terms, capped
from recollect.extraction.english.subjects import WE, Discourse, Referent, resolve_subject
from recollect.extraction.english.times import Validity, take_validity
from recollect.extraction.english.words import Tokens, lows, mentions, spell, terms

_NOT_LASTING = regex.compile("|".join(read_data("patterns")["not_lasting"]))


@dataclass(slots=True)
class Clause:
    """A subject, its verb and the phrases after it, with the cues and times taken out."""

    segment: Segment
    discourse: Discourse
    subject: Referent
    verb: Verb
    phrases: list[Phrase]
    ruled_out: Tokens  # These are the words after "instead of" or ", not".
    validity: Validity
    cues: set[str]
    label: Terms  # These terms limit the whole clause, as in "Ticket 12: …".

    @property
    def happened(self) -> bool:
        """Return whether the clause reports a completed event."""
        verb = self.verb
        return verb.tense in ("past", "perfect") and not (verb.negated or verb.progressive)

    @property
    def lasts(self) -> bool:
        """Return whether the clause speaks of a state that holds, or is said to have ended."""
        verb = self.verb
        if verb.tense == "perfect":
            ongoing = (verb.lemma == "be" or verb.progressive) and not verb.negated
            return ongoing or "lasting" in self.cues
        return verb.tense in ("present", "formerly") or self.validity.end is not None

    def phrase(self, *prepositions: str) -> Phrase | None:
        """Return the first phrase with one of these prepositions. "" finds the direct object."""
        return next((one for one in self.phrases if one.preposition in prepositions), None)

    def predicate(self, phrase: Phrase) -> str:
        """Return the verb with the preposition of a phrase, as in "runs on"."""
        return f"{self.verb.wording} {phrase.preposition}".strip()

    def conditions(self, *used: Phrase | None) -> Terms:
        """Return the terms of the label and of every phrase but these."""
        others = (word for one in self.phrases if one not in used for word in one.words)
        return (*terms(others, NOUNS.padding), *self.label)

    def statement(
        self,
        predicate: str,
        value: Tokens,
        *slots: Slot,
        cues: Iterable[str] = (),
        conditions: Terms = (),
        verb: str | None = None,
    ) -> Statement:
        """Return a statement that takes up the whole clause."""
        cues, validity, positive = {*self.cues, *cues}, self.validity, not self.verb.negated
        if self.verb.tense == "formerly":
            cues, positive = cues | {"formerly"}, not positive
        elif self.verb.tense == "past" and validity.end and validity.start:
            cues.add("past")
        elif self.verb.tense == "past" and validity.end:
            cues, positive, validity = cues | {"ended"}, False, Validity(validity.end)
        if cues & {"no longer", "ended", "formerly", "swap", "return"}:
            cues.add("change")
        things, broader = object_names(value)
        return Statement(
            start=self.segment.start,
            end=self.segment.end,
            clause_start=self.segment.start,
            clause_end=self.segment.end,
            subject=self.subject.text,
            predicate=predicate,
            value=spell(value),
            positive=positive,
            valid_from=validity.start,
            valid_to=validity.end,
            cues=tuple(sorted(cue for cue in Cue if cue in cues)),
            about=self.subject.about,
            speaker=self.discourse.me.about,
            own=self.subject.kind in ("speaker", "mine"),
            verb=self.verb.lemma if verb is None else verb,
            things=things,
            broader=broader,
            conditions=tuple(sorted({*conditions, *self.label})),
            slots=capped(slots, self.subject.holds),
            former=object_names(self.ruled_out)[0] if positive else (),
        )

    def divide(
        self, parts: list[tuple[Statement, Phrase]], *also: Phrase | None
    ) -> list[Statement]:
        """Give each statement only its own phrase, unless one statement is all that is said.

        If a phrase is neither among the parts nor `also` read, the clause never goes stale whole.
        """
        read = [*also, *(phrase for _, phrase in parts)]
        unread = [phrase for phrase in self.phrases if phrase not in read]
        if len(parts) == 1 and not unread:
            return [parts[0][0]]
        found = [replace(one, start=at.start, end=at.words[-1].end) for one, at in parts]
        if unread:
            return [replace(one, clause_start=one.start, clause_end=one.end) for one in found]
        return found


def object_names(words: Tokens) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Return the name of a thing, and the broader names that also cover it."""
    whole = terms(words, NOUNS.padding - {"old"}) or terms(words)
    if not whole:
        return (), ()
    unnumbered = tuple(term for term in whole if not term[0].isdigit())
    broader = [unnumbered, unnumbered[-2:], terms(word for word in words if word.is_name)]
    if len(words) < 2 or not words[-2].tag.startswith("NN"):
        broader.append(unnumbered[-1:])  # Green tea is tea, but ice cream is not cream.
    if words[-1].is_name and terms(word for word in words if word.is_name) == whole:
        broader.append(whole[:1])  # A make is a broader name for its model.
    names = dict.fromkeys(" ".join(name) for name in broader if name and name != whole)
    return (" ".join(whole),), tuple(names)


def list_items(phrase: Phrase) -> list[Phrase]:
    """Return a phrase for each item of "a, b and c"."""
    items: list[Phrase] = []
    for index, word in enumerate(phrase.words):
        if word.low in ("and", "or", ","):
            continue
        if not index or phrase.words[index - 1].low in ("and", "or", ","):
            items.append(Phrase(phrase.preposition, [], word.start))
        items[-1].words.append(word)
    return items


def parse_clause(segment: Segment, sentence: Tokens, discourse: Discourse) -> Clause | None:
    """Return the parts of a clause, or None unless it tells of a lasting fact or change."""
    past = any(word.tag == "VBD" for word in segment.words)
    fronted, validity = take_validity(segment.fronted, discourse.said_at, Validity(), past=past)
    timeless, validity = take_validity(segment.words, discourse.said_at, validity, past=past)
    words, cues = grammar.strip_adverbs(timeless)
    fronted, fronted_cues = grammar.strip_adverbs(fronted)
    if not words or (place := grammar.find_verb(words)) is None:
        return None
    verb, rest = grammar.read_verb(words[place:])
    if verb.lemma == "have" and lows(rest[:1]) == ["no"] and rest[1:]:
        rest, verb.negated = rest[1:], True
    discourse.subject = subject = _subject(words[:place], verb, rest, segment, discourse)
    cues |= segment.cues | fronted_cues | verb.cues | _wording_cues(segment, words[:place], verb)
    cues |= {"lasting"} if len(timeless) < len(segment.words) else set()
    cues |= {"correction"} if discourse.correcting else set()
    verb.negated |= "no longer" in cues
    is_event = verb.tense in ("past", "perfect") or bool(verb.cues & {"ended", "arrival"})
    if subject is None or verb.tense == "unreal" or "hedge" in cues:
        return None
    if _is_temporary(segment, sentence, verb, is_event=is_event):
        return None
    rest += fronted
    if is_event:
        rest, validity = take_validity(rest, discourse.said_at, validity, event=True)
    phrases = [one for one in grammar.split_phrases(rest) if not _is_background(one, verb)]
    ruled_out = next((one.words for one in phrases if one.preposition == "instead"), [])
    phrases = [one for one in phrases if one.preposition != "instead"]
    label = tuple(t for t in terms(segment.label, CUES.empty_labels) if t not in discourse.me.terms)
    return Clause(segment, discourse, subject, verb, phrases, ruled_out, validity, cues, label)


def _is_background(phrase: Phrase, verb: Verb) -> bool:
    """Return whether a phrase says only since when, or after what, something has been so."""
    # "I stopped eating after dinner" and "I quit coffee after 3pm" give a time of day.
    once = verb.tense in ("past", "perfect") and not phrase.words[0].has_digit
    return phrase.preposition == "since" or (phrase.preposition == "after" and once)


def _subject(
    words: Tokens, verb: Verb, rest: Tokens, segment: Segment, discourse: Discourse
) -> Referent | None:
    """Return the subject that these words name, or the one that is understood without them."""
    if lows(words) in (["they"], ["he"], ["she"]):
        # Whoever they are, what they changed is known if it is the speaker's.
        ours = verb.lemma in VERBS.changing and lows(rest[:1]) in (["my"], ["our"])
        return WE if ours else None
    if words:
        return resolve_subject(words, discourse)
    if segment.link in ("and", "but", "then"):
        return discourse.subject
    # Notes leave out "I", as in "Moved to Oslo". After a name, it may be that person's news.
    if verb.tense != "past" or discourse.last_name:
        return None
    if verb.form in ("set", "cut") and not mentions(rest, frozenset({"back", "down"})):
        return None  # "Set it to 5" may be an order.
    return WE if verb.lemma in VERBS.team_work else discourse.me


def _wording_cues(segment: Segment, subject: Tokens, verb: Verb) -> set[str]:
    """Return the cues that a clause gives by other means than its adverbs."""
    lowered = set(lows(segment.words + segment.fronted))
    cues = set()
    if "instead" in lowered or ("new" in lows(subject) and verb.lemma == "be"):
        cues.add("change")
    if lowered & {"always", "never", "since", "years"}:
        cues.add("lasting")
    admitted = "actually" in lowered or "change" in segment.cues
    if verb.tense != "present" and "never" in lowered and admitted:
        cues.add("correction")
    # The new server may run beside the old one.
    if lowered & CUES.additions or ("new" in lows(subject) and verb.lemma != "be"):
        cues.add("addition")
    return cues


def _is_temporary(segment: Segment, sentence: Tokens, verb: Verb, *, is_event: bool) -> bool:
    """Return whether a clause holds for one occasion, or tells of a change that has not lasted."""
    words = segment.words + segment.fronted
    changing = verb.lemma.split()[0] in VERBS.altering or bool(verb.cues & {"ended", "arrival"})
    if is_event and changing:
        return bool(_NOT_LASTING.search(" ".join(lows(sentence))))
    if verb.progressive and verb.tense == "present" and mentions(words, CUES.for_the_time_being):
        return True
    return mentions(words, CUES.temporary) and not mentions(words, CUES.from_today)
