"""Finds the verb, tense and phrases of one English clause.

It goes by word order and part-of-speech tags. A small dependency parser misreads too many
technical sentences, where nearly every noun could be a verb.
"""

from dataclasses import dataclass, field

from recollect.extraction.english.lexicon import AUXILIARIES, CUES, GRAMMAR, STATES, VERBS
from recollect.extraction.english.words import Token, Tokens, lows, phrase_at, stem

_CUE_OF = CUES.lookup("adverbs")
_ADVERBIALS = frozenset(_CUE_OF) | GRAMMAR.adverbs | {"for now", "instead of"}
_IRREGULAR_PASTS = VERBS.lookup("irregular_pasts")
_VERB_SYNONYMS = VERBS.lookup("synonyms")
_KNOWN = {stem(verb): verb for verb in sorted(VERBS.known)}
_MARKERS = GRAMMAR.lookup("markers")
_FINITE = ("VBZ", "VBP", "VBD")


@dataclass(slots=True)
class Phrase:
    """An object. Its preposition is empty if it is direct, and "instead" if it is ruled out."""

    preposition: str
    words: list[Token]
    start: int


@dataclass(slots=True)
class Verb:
    """A chain of auxiliaries and verbs, reduced to its last verb and what the others add."""

    lemma: str = ""
    form: str = ""
    tense: str = "present"  # The others are past, perfect, formerly and unreal.
    negated: bool = False
    passive: bool = False
    progressive: bool = False
    cues: set[str] = field(default_factory=set)

    @property
    def wording(self) -> str:
        """Return the verb as it reads after a name: "runs", "is stored"."""
        if self.passive:
            return f"is {self.form}"
        first, space, particle = self.lemma.partition(" ")
        if first.endswith("y") and first[-2:-1] not in "aeou":
            first = f"{first[:-1]}ie"
        elif first.endswith(("s", "sh", "ch", "x", "o")):
            first += "e"
        return {"be": "is", "have": "has"}.get(first, f"{first}s") + space + particle


def strip_adverbs(words: Tokens) -> tuple[list[Token], set[str]]:
    """Return the words without adverbs, and the cues that those adverbs gave."""
    lowered, index = lows(words), 0
    kept: list[Token] = []
    cues: set[str] = set()
    while index < len(words):
        phrase = phrase_at(lowered, index, _ADVERBIALS)
        length = len(phrase.split()) or 1
        if phrase in ("", "for now", "instead of"):
            kept += words[index : index + length]
        elif phrase in _CUE_OF and not (phrase == "too" and lowered[index + 1 :]):
            cues.add(_CUE_OF[phrase])
        index += length
    return kept, cues


def verb_lemma(word: Token) -> str:
    """Return the base form of a word that is taken for a verb."""
    if irregular := AUXILIARIES.get(word.low) or _IRREGULAR_PASTS.get(word.low):
        return irregular
    if word.tag.startswith("V") and word.lemma in VERBS.known:
        return word.lemma
    known = _KNOWN.get(stem(word.low), "")
    inflected = word.low == known or word.low.endswith(("s", "ed", "ing"))
    return known if known and inflected else word.lemma or word.low


def find_verb(words: Tokens) -> int | None:
    """Return where the finite verb of a clause is, if it has one."""
    if len(words) > 1 and words[0].low in GRAMMAR.subject_pronouns and words[1].low != "and":
        return 1
    places = [index for index in range(1, len(words)) if _may_be_verb(words, index)]
    tagged = [index for index in places if words[index].tag in _FINITE]
    auxiliary = next((i for i, word in enumerate(words) if _is_auxiliary(word)), None)
    if auxiliary is not None:
        # In "Mei runs what is left" the verb comes first; in "max retries is 5" it does not.
        embedded = words[auxiliary - 1].low in GRAMMAR.embedded_subjects
        early = (i for i in tagged if i < auxiliary - 2 and (embedded or not _is_past(words[i])))
        return next((i for i in early if not words[i + 1].tag.startswith(("NN", "JJ"))), auxiliary)
    if _opens_with_verb(words):
        return 0
    known = [index for index in places if index < len(words) - 1 and _looks_finite(words, index)]
    found = [index for index in tagged if index in known] or tagged or known
    # Of two such words in a row, as in "the backups run", the first is the subject.
    found = [index for index in found if index + 1 not in known or _is_past(words[index])] or found
    if found:
        return found[0]
    return 0 if words[0].tag in _FINITE or _is_known_past(words[0]) else None


def _may_be_verb(words: Tokens, index: int) -> bool:
    """Rule out a word after an article or a preposition, and a label such as "test run 12"."""
    before, word = words[index - 1], words[index]
    numbered = any(other.has_digit for other in words[index + 1 : index + 2])
    if numbered and not (word.low.endswith("s") or _is_past(word) or before.low.endswith("s")):
        return False
    return before.text == "A" or before.low not in GRAMMAR.before_nouns


def _opens_with_verb(words: Tokens) -> bool:
    """Return whether the subject is left out: "Moved the standup", "…and work at Acme"."""
    if len(words) < 2:
        return False
    first, second = words[:2]
    if first.low.endswith("ed") and verb_lemma(first) in VERBS.changing | VERBS.swapping:
        return not any(word.tag in _FINITE for word in words[3:])
    shares_subject = first.text.islower() and (first.tag == "VBZ" or second.low in ("at", "as"))
    if shares_subject and verb_lemma(first) in VERBS.known:
        return not any(word.tag in _FINITE for word in words[1:])
    return second.low in GRAMMAR.before_nouns and (first.tag == "VBD" or _is_known_past(first))


def _is_auxiliary(word: Token) -> bool:
    if word.low in GRAMMAR.modals:
        return word.tag == "MD" and word.text != "May"
    if word.low in ("'s", "am"):
        return word.tag.startswith("V")
    return word.low in AUXILIARIES and word.low not in ("be", "being", "been")


def _looks_finite(words: Tokens, index: int) -> bool:
    """Return whether a known verb agrees with the word before it."""
    word = words[index]
    if verb_lemma(word) not in VERBS.known or word.is_name or word.low.endswith("ing"):
        return False
    agrees = word.low.endswith("s") != words[index - 1].low.endswith("s")
    return agrees or _is_past(word) or word.tag == "VBZ"


def _is_past(word: Token) -> bool:
    if word.low in VERBS.known | VERBS.unmarked_pasts:
        return word.low in VERBS.unmarked_pasts
    regular = word.low.endswith("ed") and not word.low.endswith("eed")
    return word.tag in ("VBD", "VBN") or regular or word.low in _IRREGULAR_PASTS


def _is_known_past(word: Token) -> bool:
    return _is_past(word) and (word.low in _IRREGULAR_PASTS or verb_lemma(word) in VERBS.known)


def read_verb(words: Tokens) -> tuple[Verb, list[Token]]:
    """Read the verbs at the start of `words`, and return them with the words after them."""
    verb = Verb(tense="past" if _is_past(words[0]) else "present")
    rest = list(words)
    while rest:
        word = rest.pop(0)
        if word.low in ("not", "never"):
            verb.negated = True
            continue
        verb.form, verb.lemma = word.low, verb_lemma(word)
        verb.progressive |= word.low.endswith("ing") and verb.lemma != word.low
        while rest and rest[0].low in ("not", "never"):
            verb.negated = True
            rest.pop(0)
        _take_particle(verb, rest)
        verb.lemma = _VERB_SYNONYMS.get(verb.lemma, verb.lemma)
        if not rest or not (_is_helping(verb, rest) or _takes_verb(verb, rest)):
            break
    return verb, rest


def _take_particle(verb: Verb, rest: list[Token]) -> None:
    """Move the "up" of "give up" from the words after a verb into its lemma."""
    if rest[1:] and rest[0].low == "right" and rest[1].low in GRAMMAR.particles:
        rest.pop(0)
    if rest[1:] and rest[0].low == "back":
        verb.cues.add("return")
        rest.pop(0)
    elif rest and rest[0].low in GRAMMAR.particles and verb.lemma not in ("be", "have", "do"):
        verb.lemma += f" {rest.pop(0).low}"


def _is_helping(verb: Verb, rest: Tokens) -> bool:
    """Return whether a verb is an auxiliary of the next word, and if so note what it adds."""
    following = rest[0]
    if verb.form in GRAMMAR.modals:
        verb.tense = verb.tense if verb.form == "can" else "unreal"
        return True
    if verb.lemma == "do":
        return verb.form != "doing" and (verb.negated or following.tag == "VB")
    inflected = following.low.endswith(("d", "t", "n", "ne", "de", "ome", "ung"))
    tagged = following.tag == "VBD" or (following.tag == "VBN" and inflected)
    participle = not following.is_name and (tagged or _is_known_past(following))
    if following.low == "been" or (verb.lemma == "have" and participle):
        verb.tense = "perfect" if verb.tense == "present" else verb.tense
        return True
    # "It is shut" gives a state, but "it was shut down" and "it is taken daily" do not.
    is_state = following.low in STATES and {*lows(rest[1:2])} <= GRAMMAR.prepositions - {"by"}
    if verb.lemma not in ("be", "get") or is_state:
        return False
    verb.passive = participle
    return participle or (verb.lemma == "be" and _is_gerund(following) and following.tag != "JJ")


def _is_gerund(word: Token) -> bool:
    inflected = word.low.endswith("ing") and stem(word.low) != word.low
    return inflected and (word.tag == "VBG" or not word.is_name)


def _takes_verb(verb: Verb, rest: list[Token]) -> bool:
    """Return whether a verb such as "stop" leads to another, and if so note what it adds."""
    infinitive = rest[0].low == "to" and len(rest) > 1 and not rest[1].is_name
    infinitive = infinitive and (rest[1].tag.startswith("V") or rest[1].low in VERBS.known)
    if not (infinitive or _is_gerund(rest[0])):
        return False
    done = verb.tense in ("past", "perfect") and not (verb.negated or verb.progressive)
    if verb.form == "used" and infinitive:
        verb.tense = "unreal" if verb.passive else "formerly"
    elif verb.lemma in VERBS.stopping and done and not infinitive:
        verb.tense, verb.negated = "present", True
        verb.cues.add("ended")
    elif verb.lemma in VERBS.starting and done:
        verb.tense = "present"
        verb.cues |= {"change", "arrival"}
    elif verb.lemma in VERBS.intending | VERBS.stopping or verb.form == "going":
        verb.tense = "unreal"
    else:
        return False
    if infinitive:
        rest.pop(0)
    return True


def head_noun(words: Tokens) -> str:
    """Return the head of a noun phrase: the "owner" of "the owner of search"."""
    cut = next((i for i, w in enumerate(words) if i and w.low in GRAMMAR.noun_prepositions), None)
    return words[:cut][-1].low if words else ""


def split_phrases(words: Tokens) -> list[Phrase]:
    """Cut what follows a verb at each preposition. Reasons are left out."""
    lowered, index = lows(words), 0
    phrases = [Phrase("", [], words[0].start)] if words else []
    while index < len(words):
        word, marker = words[index], phrase_at(lowered, index, _MARKERS)
        if _MARKERS.get(marker) == "reason":
            break
        # The "on" of "it is on for staging" is a state, and has no object.
        is_state = index == 0 and lowered[:2] in (["on", "for"], ["on", "in"], ["on", "by"])
        if marker:
            phrases.append(Phrase(_MARKERS[marker], [], word.start))
        elif word.low not in GRAMMAR.prepositions or is_state or index + 1 == len(words):
            phrases[-1].words.append(word)
        elif phrases[-1].words or phrases[-1].preposition != "instead":
            phrases.append(Phrase(word.low, [], word.start))
        index += len(marker.split()) or 1
    return [phrase for phrase in phrases if phrase.words]
