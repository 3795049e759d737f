"""Finds the subject, verb, tense and phrases of one English clause.

It goes by word order and part-of-speech tags. A small dependency parser misreads too many
technical sentences, where nearly every noun could be a verb.
"""

from dataclasses import dataclass, field

from recollect.extraction.english.lexicon import (
    AUXILIARIES,
    CUES,
    EXCLUSIVE,
    GRAMMAR,
    VERBS,
)
from recollect.extraction.english.words import Word, Words, lows, phrase_at, stem

_CUE_OF = CUES.lookup("adverbs")
_IRREGULAR_PASTS = VERBS.lookup("irregular_pasts")
_VERB_SYNONYMS = VERBS.lookup("synonyms")
_ADVERBIALS = frozenset(_CUE_OF) | GRAMMAR.adverbs | {"for now"}
_KNOWN = {stem(verb): verb for verb in sorted(VERBS.known)}
_BOUNDS = {"at least": "minimum", "at most": "maximum"}
_NEGATIONS = ("not", "never")
_MARKERS = (
    GRAMMAR.contrast_markers
    | GRAMMAR.old_value_markers
    | GRAMMAR.reason_markers
    | {"in favor of", "in favour of"}
)


@dataclass(slots=True)
class Phrase:
    preposition: str  # empty for a direct object, "instead" for what is ruled out
    words: list[Word]
    start: int


@dataclass(slots=True)
class Verb:
    """A chain of auxiliaries and verbs, reduced to its last verb and what the others add."""

    lemma: str = ""
    word: Word | None = None
    tense: str = "present"  # or past, perfect, formerly, planned, required, unreal
    negated: bool = False
    passive: bool = False
    progressive: bool = False
    cues: set[str] = field(default_factory=set)

    @property
    def wording(self) -> str:
        """The verb as it reads after a name: "runs", "is stored"."""
        if self.passive and self.word:
            return f"is {self.word.low}"
        first, space, particle = self.lemma.partition(" ")
        if first.endswith("y") and first[-2:-1] not in "aeou":
            first = f"{first[:-1]}ie"
        elif first.endswith(("s", "sh", "ch", "x", "o")):
            first += "e"
        return {"be": "is", "have": "has"}.get(first, f"{first}s") + space + particle


def strip_adverbs(words: Words) -> tuple[list[Word], set[str]]:
    """Return the words without adverbs, and the cues that those adverbs gave."""
    lowered = lows(words)
    kept: list[Word] = []
    cues: set[str] = set()
    index = 0
    while index < len(words):
        if bound := _BOUNDS.get(" ".join(lowered[index : index + 2])):
            kept.append(Word(bound, bound, words[index].start, words[index + 1].end, "NN"))
            index += 2
            continue
        if (
            lowered[index] == "since"
            and index
            and lowered[index - 1] in ("have", "has", "'s")
            and words[index + 1 :]
        ):
            index += 1
            continue
        phrase = phrase_at(lowered, index, _ADVERBIALS)
        if not phrase or phrase == "for now" or lowered[index : index + 2] == ["instead", "of"]:
            length = len(phrase.split()) or 1
            kept += words[index : index + length]
            index += length
            continue
        if phrase in ("no longer", "no more"):
            cues.add("negated")
        if phrase in _CUE_OF and not (phrase == "too" and lowered[index + 1 :]):
            cues.add(_CUE_OF[phrase])
        index += len(phrase.split())
    return kept, cues


def verb_lemma(word: Word) -> str:
    """Return the base form of a word that is taken for a verb."""
    if word.low in AUXILIARIES:
        return AUXILIARIES[word.low]
    if word.low in _IRREGULAR_PASTS:
        return _IRREGULAR_PASTS[word.low]
    if word.tag.startswith("V") and word.lemma in VERBS.known:
        return word.lemma
    known = _KNOWN.get(stem(word.low), "")
    inflected = word.low == known or word.low.endswith(("s", "ed", "ing"))
    return known if known and inflected else word.lemma or word.low


def find_verb(words: Words) -> int | None:
    """Return where the finite verb of a clause is, if it has one."""
    if len(words) > 1 and words[0].low in GRAMMAR.subject_pronouns and words[1].low != "and":
        return 1
    places = [i for i in range(1, len(words)) if _may_precede_verb(words[i - 1])]
    places = [i for i in places if not _is_numbered(words, i)]
    tagged = [i for i in places if words[i].tag in ("VBZ", "VBP", "VBD")]
    auxiliary = next((i for i, word in enumerate(words) if _is_auxiliary(word)), None)
    if auxiliary is not None:
        # In "Mei runs what is left" the verb comes first; in "max retries is 5" it does not.
        embedded = words[auxiliary - 1].low in GRAMMAR.embedded_subjects
        early = (i for i in tagged if i < auxiliary - 2 and (embedded or not _is_past(words[i])))
        return next((i for i in early if not words[i + 1].tag.startswith(("NN", "JJ"))), auxiliary)
    if _opens_with_verb(words):
        return 0
    known = [i for i in places if i < len(words) - 1 and _looks_finite(words, i)]
    found = [i for i in tagged if i in known] or tagged or known
    # Of two such words in a row, as in "the backups run", the first is the subject.
    found = [i for i in found if i + 1 not in known or _is_past(words[i])] or found
    if found := found or [i for i in places if _follows_subject(words, i)]:
        return found[0]
    return 0 if words[0].tag in ("VBZ", "VBP", "VBD") or _is_known_past(words[0]) else None


def _is_numbered(words: Words, index: int) -> bool:
    """Return whether a word labels the number after it, as in "test run 12", and so is no verb."""
    word, numbered = words[index], any(w.has_digit for w in words[index + 1 : index + 2])
    inflected = word.low.endswith("s") or _is_past(word) or words[index - 1].low.endswith("s")
    inflected &= lows(words[index + 2 : index + 3]) != ["about"]
    return numbered and not inflected and words[index - 1].low not in GRAMMAR.subject_pronouns


def _follows_subject(words: Words, index: int) -> bool:
    """Return whether a seeming plural noun is the verb: "the breaker trips after 5 errors"."""
    if words[0].low not in ("the", "my", "our") or index < 2 or index + 1 >= len(words):
        return False
    following = words[index + 1]
    leads_on = following.low in GRAMMAR.prepositions | GRAMMAR.determiners or following.has_digit
    return words[index].tag == "NNS" and words[index - 1].tag in ("NN", "NNP") and leads_on


def _opens_with_verb(words: Words) -> bool:
    """Return whether the subject is left out: "Moved the standup", "Use the mirror"."""
    if len(words) < 2:
        return False
    first, second = words[0], words[1]
    opening = GRAMMAR.determiners | GRAMMAR.prepositions | {"me"}
    known = verb_lemma(first) in VERBS.known
    # "Build logs go to…" opens with a noun, though "build" could give an order.
    plural = second.low.endswith("s") and second.tag.startswith("NN") and not _is_past(first)
    if plural and len(words) > 3 and words[2].low in VERBS.known:
        return False
    if first.low in ("living", "working", "using", "driving"):
        return not any(word.tag in ("VBZ", "VBD", "VBP") for word in words[1:])
    if first.low.endswith("ed") and verb_lemma(first) in VERBS.changing_or_swapping | {"turn"}:
        return not any(word.tag in ("VBZ", "VBD", "VBP") for word in words[3:])
    # The second of two verbs that share a subject: "I moved and work at Acme".
    if known and first.text.islower() and (first.tag == "VBZ" or second.low in ("at", "for")):
        return not any(word.tag in ("VBZ", "VBD", "VBP") for word in words[1:])
    if first.text in ("cycle", "walk", "drive", "bike", "commute") and second.low == "to":
        return True
    if first.low == "use":
        return second.low not in ("of", "case", "cases")
    if known and first.tag == "VB" and first.low in VERBS.known:
        return not any(word.tag in ("VBZ", "VBD") for word in words)
    return second.low in opening and (first.tag == "VBD" or _is_known_past(first))


def _is_known_past(word: Word) -> bool:
    known = word.low in _IRREGULAR_PASTS or verb_lemma(word) in VERBS.known
    return known and _is_past(word)


def _is_auxiliary(word: Word) -> bool:
    if word.low == "'s":
        return word.tag.startswith("V")
    if word.low in GRAMMAR.modals:
        return word.tag == "MD" and word.text != "May"
    return (
        word.low in AUXILIARIES
        and word.low not in ("be", "being", "been")
        and (word.low != "am" or word.tag.startswith("V"))
    )


def _may_precede_verb(word: Word) -> bool:
    if word.text == "A" or word.low in ("this", "that"):
        return True
    return word.low not in GRAMMAR.determiners | GRAMMAR.prepositions | {"of", "'s"}


def _looks_finite(words: Words, index: int) -> bool:
    """Return whether a known verb agrees with the word before it."""
    word = words[index]
    if verb_lemma(word) not in VERBS.known or word.is_name or word.low.endswith("ing"):
        return False
    agrees = word.low.endswith("s") != words[index - 1].low.endswith("s")
    return agrees or _is_past(word) or word.tag == "VBZ"


def read_verb(words: Words) -> tuple[Verb, list[Word]]:
    """Read the verbs at the start of `words`; returns them and the words after them."""
    verb = Verb(tense="past" if _is_past(words[0]) else "present")
    rest = list(words)
    while rest:
        word = rest.pop(0)
        if word.low in _NEGATIONS:
            verb.negated = True
            continue
        verb.word, verb.lemma = word, verb_lemma(word)
        ongoing = word.low.endswith("ing") and "completed" not in verb.cues
        verb.progressive |= ongoing and verb.lemma != word.low
        while rest and rest[0].low in _NEGATIONS:
            verb.negated = True
            rest.pop(0)
        _take_particle(verb, rest)
        verb.lemma = _VERB_SYNONYMS.get(verb.lemma, verb.lemma)
        if not rest or not _leads_on(verb, word, rest):
            break
    _take_late_particle(verb, rest)
    return verb, rest


def _take_late_particle(verb: Verb, rest: list[Word]) -> None:
    """Read "gave it up" as "gave up it"."""
    for index, word in enumerate(rest[1:6], 1):
        joined = f"{verb.lemma} {word.low}"
        joined = _VERB_SYNONYMS.get(joined, joined)
        closes = lows(rest[index + 1 : index + 2]) in ([], ["for"], ["in"], ["after"], ["because"])
        closes |= word.low == "away"
        if closes and joined in VERBS.quitting | VERBS.swapping:
            verb.lemma = joined
            del rest[index]
            return


def _is_past(word: Word) -> bool:
    if word.low in VERBS.known:
        return word.low in VERBS.unmarked_pasts
    regular = word.low.endswith("ed") and not word.low.endswith("eed")
    irregular = word.low in VERBS.unmarked_pasts or word.low in _IRREGULAR_PASTS
    return word.tag in ("VBD", "VBN") or regular or irregular


def _take_particle(verb: Verb, rest: list[Word]) -> None:
    if rest[1:] and rest[0].low in ("right", "straight") and rest[1].low in GRAMMAR.particles:
        rest.pop(0)
    if rest and rest[0].low == "back" and len(rest) > 1:
        verb.cues.add("return")
        rest.pop(0)
    elif verb.lemma == "trade" and lows(rest[:1]) == ["in"]:
        verb.lemma = "trade in"
        rest.pop(0)
    elif rest and rest[0].low in GRAMMAR.particles and verb.lemma not in ("be", "have", "do"):
        if lows(rest[:2]) not in (["up", "from"], ["down", "from"]) or verb.lemma == "step":
            verb.lemma += f" {rest[0].low}"
        rest.pop(0)


def _leads_on(verb: Verb, word: Word, rest: list[Word]) -> bool:
    """Return whether another verb follows this one.

    If so, notes what this one adds and drops any "to".
    """
    following = rest[0]
    gerund = following.low.endswith("ing") and (following.tag == "VBG" or not following.is_name)
    gerund &= stem(following.low) != following.low  # not "spring"
    infinitive = (
        following.low == "to"
        and len(rest) > 1
        and not rest[1].is_name
        and (rest[1].tag.startswith("V") or rest[1].low in VERBS.known)
    )
    if word.low in GRAMMAR.modals:
        if word.low == "will":
            verb.tense = "planned"
        elif word.low in ("must", "shall"):
            verb.tense = "required"
        elif word.low != "can":
            verb.tense = "unreal"
        return True
    if verb.lemma == "do":
        emphatic = following.tag == "VB" and (word.low != "did" or following.low in _KNOWN.values())
        return word.low != "doing" and (verb.negated or emphatic)
    if verb.lemma == "have" and (following.low in ("been", "got") or _is_participle(following)):
        verb.tense = "perfect" if verb.tense == "present" else verb.tense
        return True
    if verb.lemma == "be" and lows(rest[:2]) in (["up", "to"], ["down", "to"]):
        verb.lemma, verb.tense = "change", "perfect" if verb.tense == "present" else verb.tense
        rest.pop(0)
        return False
    if verb.lemma == "be" and "return" in verb.cues and following.low == "to" and rest[1:]:
        rest.pop(0)
        return rest[0].low.endswith("ing")
    if verb.lemma in ("be", "get"):
        if word.low == "'s" and following.low == "been":
            verb.tense = "perfect"
            return True
        state = following.low in EXCLUSIVE or following.low == "used"
        after = rest[1].low if rest[1:] else ""
        state &= after not in ("down", "every") and EXCLUSIVE.get(after, ("",))[0] != "frequency"
        if _is_participle(following) and (not state or lows(rest[1:2]) in (["for"], ["by"])):
            verb.passive = True
            return True
        return verb.lemma == "be" and gerund and not state and following.tag != "JJ"
    if verb.lemma == "find" and following.low == "myself" and len(rest) > 1:
        rest[0] = Word("am", "am", following.start, following.end, "VBP", "be")
        verb.tense = "present"
        return True
    if not (gerund or infinitive) or not _takes_verb(verb, word, following, infinitive=infinitive):
        return False
    if infinitive:
        rest.pop(0)
    return True


def _is_participle(word: Word) -> bool:
    inflected = word.low.endswith(("d", "t", "n", "ne", "de", "ome", "ung")) or word.tag == "VBD"
    return not word.is_name and ((word.tag in ("VBN", "VBD") and inflected) or _is_known_past(word))


def _takes_verb(verb: Verb, word: Word, following: Word, *, infinitive: bool) -> bool:
    real = verb.tense not in ("unreal", "planned", "required")
    if word.low == "used" and infinitive:
        verb.tense = "formerly"
    elif (
        verb.lemma in ("finish", "complete", "end up")
        and verb_lemma(following) in VERBS.changing_or_swapping
    ):
        verb.cues.add("completed")
    elif verb.lemma in VERBS.stopping and not infinitive:
        if verb.negated or verb.progressive or verb.tense not in ("past", "perfect"):
            verb.tense = "unreal"
        else:
            verb.tense, verb.negated = "present", True
            verb.cues.add("ended")
    elif verb.lemma in VERBS.starting | {"end up", "take up", "switch", "go"} and (
        verb.tense in ("past", "perfect") and (verb.lemma != "go" or "return" in verb.cues)
    ):
        verb.tense = "present"
        verb.cues |= {"change", "arrival"} | ({"return"} if verb.lemma == "resume" else set())
    elif verb.lemma in ("decide", "agree", "choose") or (word.low == "going" and infinitive):
        verb.tense = "planned" if real else verb.tense
    elif verb.lemma in ("have", "manage") and infinitive:
        verb.tense = verb.tense if _is_past(word) else "required"
    elif verb.lemma in VERBS.intending:
        verb.tense = "unreal"
    elif verb.lemma not in VERBS.continuing:
        return False
    return True


def split_phrases(words: Words) -> list[Phrase]:
    """Cut what follows a verb at each preposition. Reasons are left out."""
    lowered = lows(words)
    phrases = [Phrase("", [], words[0].start)] if words else []
    index = 0
    while index < len(words):
        word = words[index]
        marker = phrase_at(lowered, index, _MARKERS)
        if marker in GRAMMAR.reason_markers or _is_aim(words, index):
            break
        if marker:
            role = (
                "instead"
                if marker in GRAMMAR.contrast_markers
                else "from"
                if marker in GRAMMAR.old_value_markers
                else "for"
            )
            phrases.append(Phrase(role, [], word.start))
        elif word.low in GRAMMAR.prepositions and _has_object(lowered, index):
            if phrases[-1].words or phrases[-1].preposition != "instead":
                phrases.append(Phrase(word.low, [], word.start))
        else:
            phrases[-1].words.append(word)
        index += len(marker.split()) or 1
    return [part for phrase in phrases if phrase.words for part in _part_frequency(phrase)]


def _part_frequency(phrase: Phrase) -> list[Phrase]:
    """Part "customers monthly" into what is acted on and how often."""
    *front, last = phrase.words
    if not front or not front[-1].tag.startswith("NN") or front[-1].has_digit:
        return [phrase]
    if EXCLUSIVE.get(last.low, ("",))[0] != "frequency":
        return [phrase]
    return [Phrase(phrase.preposition, front, phrase.start), Phrase("every", [last], last.start)]


def _is_aim(words: Words, index: int) -> bool:
    """Return whether "to fix the bug" begins here, after a phrase that has given a value."""
    if words[index].low != "to" or index + 2 >= len(words):
        return False
    placed = bool(GRAMMAR.prepositions - {"from"} & set(lows(words[:index])))
    return placed and words[index + 1].tag == "VB" and not words[index + 1].is_name


def _has_object(lowered: list[str], index: int) -> bool:
    """Return the "on" of "it is on for staging" is a state, and has none."""
    switch = index == 0 and lowered[0] == "on" and lowered[1:2] in (["for"], ["in"], ["by"])
    return index + 1 < len(lowered) and not switch
