"""Cuts an English sentence into clauses, and keeps those that the speaker asserts."""

from dataclasses import dataclass, field, replace

from recollect.extraction.english.amounts import NUMBER_WORDS
from recollect.extraction.english.grammar import find_verb, strip_adverbs, verb_lemma
from recollect.extraction.english.lexicon import (
    AUXILIARIES,
    CUES,
    GRAMMAR,
    VERBS,
)
from recollect.extraction.english.words import Word, Words, lows, mentions, phrase_at
from recollect.text.dates import MONTHS

_BREAKS = frozenset(",;:—–-()…")
_QUOTES = frozenset('"“”')


@dataclass(slots=True)
class Clause:
    words: list[Word]
    start: int
    end: int
    link: str = ""  # the conjunction or mark before it
    fronted: list[Word] = field(default_factory=list)  # "In staging, …"
    label: list[Word] = field(default_factory=list)  # "Ticket 12: …"
    cues: set[str] = field(default_factory=set)


def asserted_clauses(words: Words) -> list[Clause]:
    """Return the clauses of a sentence, less questions, suppositions and reported speech."""
    if mentions(words, CUES.joking):
        return []
    clauses = _join(_segments(words))
    if any(word.low == "?" for word in words[-3:]):
        asking = [index for index, clause in enumerate(clauses) if _asks(clause)]
        clauses = clauses[: asking[0]] if asking else []
    begins, ends = _supposed(words)
    return _drop_unasserted(
        [c for c in clauses if c.words[-1].end <= begins or c.words[0].start > ends], words
    )


def _supposed(words: Words) -> tuple[int, int]:
    """Return the supposed part: from the last full break before an "if" to the next "but"."""
    lowered, begins, end = lows(words), words[0].start, words[-1].end
    for index, word in enumerate(words):
        if word.low in (";", "—", "–") or (word.low in ("but", "so") and lowered[index - 1] == ","):
            begins = begins if "only" in lowered[index + 1 : index + 2] else word.start
        elif phrase_at(lowered, index, CUES.supposing):
            turn = next((i for i in range(index, len(lowered)) if lowered[i] == "but"), None)
            opens = word.start == words[0].start and word.low in ("if", "suppose", "imagine")
            if turn is None or opens or mentions(words[turn:], CUES.supposing):
                return begins, end
            return begins, words[turn].start
    return end, end


def _segments(words: Words) -> list[Clause]:
    """Return the stretches between every place where a clause might begin."""
    segments = [Clause([], words[0].start, words[0].end)]
    for index, word in enumerate(words):
        last = segments[-1]
        linking = word.low in _BREAKS or _is_link(words, index)
        if last.words and (linking or _starts_clause(word, last)):
            last = Clause([], word.start, word.end)
            segments.append(last)
        if linking:
            last.link = word.low
        elif not word.is_mark or word.low in "$€£¥₹%":
            last.words.append(word)
        last.end = word.end
    return segments


def _is_link(words: Words, index: int) -> bool:
    low = words[index].low
    following = words[index + 1].low if index + 1 < len(words) else ""
    if low in GRAMMAR.ambiguous_links:
        reported = low == "that" and index > 0
        return following in GRAMMAR.subject_pronouns or (
            reported and following in GRAMMAR.determiners
        )
    if low in ("why", "which") and index and words[index - 1].low in ("of", "is", "'s"):
        return False  # "that is why I…" takes what follows for granted
    if low == "so":
        opens = following in GRAMMAR.subject_pronouns | GRAMMAR.determiners
        return opens or (following not in ("much", "many", "than") and words[index].tag != "RB")
    return low in GRAMMAR.clause_links and not (index and words[index].is_name)


def _starts_clause(word: Word, current: Clause) -> bool:
    first, last = current.words[0], current.words[-1]
    if word.low in ("i", "we"):
        inverted = last.low in GRAMMAR.modals | frozenset(AUXILIARIES)
        return not (inverted and len(current.words) == 1)
    if word.low not in ("the", "my", "our", "it"):
        return False
    if " ".join(lows(current.words[-2:])) in GRAMMAR.clause_openers and len(current.words) < 5:
        return True
    # "Since the fix the job is stable" needs no comma.
    fronted = first.low in GRAMMAR.fronted_prepositions | GRAMMAR.background_prepositions | {
        "under"
    } and not any(other.tag in ("VBZ", "VBP", "VBD") for other in current.words)
    return fronted and len(current.words) > 1 and last.tag.startswith(("NN", "CD"))


def _join(segments: list[Clause]) -> list[Clause]:
    """Give each segment that has no verb to the clause that it belongs to."""
    clauses: list[Clause] = []
    waiting: list[Clause] = []
    for index, segment in enumerate(segments):
        core, cues = strip_adverbs(segment.words)
        if _is_aside(segment.words, core):
            lowered = set(lows(segment.words))
            segment.cues = (cues - {"over"}) | (
                {"change"} if lowered & CUES.change_asides else set()
            )
            segment.cues |= {"correction"} if mentions(segment.words, CUES.corrections) else set()
            segment.words = []
            waiting.append(segment)
        elif clauses and not waiting and (auxiliary := _shared_auxiliary(clauses[-1], segment)):
            segment.words = [
                replace(auxiliary, start=segment.start, end=segment.start),
                *segment.words,
            ]
            segment.link = "and"
            clauses.append(segment)
        elif _has_verb(segment, core):
            clauses.append(_with_lead(segment, waiting))
            waiting = []
        elif clauses and not waiting and (shared := _gapped(clauses[-1], segment)):
            segment.words = shared + segment.words
            clauses.append(segment)
        elif clauses and not waiting and _continues(segment, segments[index + 1 :]):
            link = Word(segment.link, segment.link, segment.start, segment.start + 1, "CC")
            clauses[-1].words += [link, *segment.words]
            clauses[-1].end = segment.end
        else:
            waiting.append(segment)
    if clauses and waiting and not any(segment.words for segment in waiting):
        clauses[-1].end = waiting[-1].end
        clauses[-1].cues.update(*(segment.cues for segment in waiting))
    return clauses


def _is_aside(words: Words, core: Words) -> bool:
    """Return whether the words only chat or apologise: "Big news", "I was wrong to say that"."""
    if mentions(words, CUES.corrections) and lows(words[:2]) != ["i", "meant"]:
        return len(core) < 8 and not any(word.has_digit or word.is_name for word in core[1:])
    return all(word.low in CUES.chatter for word in core)


def _has_verb(segment: Clause, core: Words) -> bool:
    if core[0].low in GRAMMAR.contrast_openers or "than" in lows(core[:3]):
        return False
    if len(core) == 2 and core[1].has_digit and core[0].text.istitle():
        return False  # a label: "Run 12"
    verb = find_verb(core)
    # After "and", a word that could be a verb is more often the next item of a list.
    return verb is not None and (len(core) > 1 or segment.link not in ("and", "or", ","))


def _gapped(clause: Clause, segment: Clause) -> list[Word]:
    """Return the subject and verb that "…and B for Y" leaves out after "we use A for X"."""
    marks = [
        [low for low in lows(c.words[1:]) if low in GRAMMAR.purpose_prepositions]
        for c in (clause, segment)
    ]
    place = find_verb(clause.words)
    if segment.link == "and" and place and _counts_another(clause.words[place:], segment.words):
        return clause.words[: place + 1]
    if segment.link != "and" or len(marks[0]) != 1 or marks[0] != marks[1] or not place:
        return []
    following = clause.words[place + 1 : place + 2]
    direct = bool(following) and not following[0].tag.startswith(("V", "IN", "RB"))
    named = bool(following) and following[0].is_name
    return clause.words[: place + 1] if named or (direct and segment.words[0].is_name) else []


def _counts_another(predicate: Words, item: Words) -> bool:
    """Return whether "has 4 cores" goes on to a second thing had: "and 8 GB of memory"."""
    if len(predicate) < 3 or len(item) < 2 or predicate[0].low not in ("has", "have"):
        return False
    counts = [word.low[0].isdigit() or word.low in NUMBER_WORDS for word in (predicate[1], item[0])]
    detailed = any(word.low in ("in", "of", "at") for word in predicate)
    opens = counts[0] or (detailed and predicate[1].low in ("a", "an"))
    return opens and (counts[1] or item[0].low in ("a", "an"))


def _shared_auxiliary(clause: Clause, segment: Clause) -> Word | None:
    """Return the "is" that "…and owned by B" leaves out after "it is written in A"."""
    if segment.link not in ("and", ",") or len(segment.words) < 3:
        return None
    first, second = segment.words[:2]
    participle = first.low.endswith("ed") or first.tag == "VBN"
    place = next((i for i, word in enumerate(clause.words[:-1]) if word.low in ("is", "are")), -1)
    if place < 0 or not participle or verb_lemma(first) in VERBS.changing:
        return None
    passive = clause.words[place + 1].tag == "VBN" and clause.words[0].low not in ("we", "my")
    shares = second.low == "by" or (passive and second.low in GRAMMAR.prepositions)
    return clause.words[place] if shares else None


def _continues(segment: Clause, following: list[Clause]) -> bool:
    first = segment.words[0].low
    if first in GRAMMAR.contrast_openers or "than" in lows(segment.words[:4]):
        return True
    remark = first in GRAMMAR.remark_openers or (
        segment.words[0].tag == "VB" and len(segment.words) > 2
    )
    listed = any(other.link in ("and", "or", ",") for other in following[:1])
    plain = all(word.text.islower() and word.tag[:2] in ("NN", "JJ") for word in segment.words)
    remark |= plain and len(segment.words) > 1 and not listed
    if segment.link == "," and (remark or _is_background(segment.words)):
        return False
    leads_on = bool(following) and (
        not following[0].link or first in GRAMMAR.fronted_prepositions | {"speaking"}
    )
    return segment.link in ("and", "or", ",", ":") and not leads_on and len(segment.words) < 8


def _with_lead(clause: Clause, waiting: list[Clause]) -> Clause:
    """Attach what stands before a clause: asides, a fronted phrase, half of its subject."""
    adjacent, link = True, clause.link
    for lead in reversed(waiting):
        clause.cues |= lead.cues
        if not lead.words:
            pass
        elif link == "and" and adjacent and len(lead.words) < 4 and not _is_verbal(lead.words):
            clause.words = [
                *lead.words,
                Word("and", "and", lead.end, lead.end, "CC"),
                *clause.words,
            ]
        elif _is_background(lead.words):
            clause.cues |= {"change"} if lead.words[0].low == "since" else set()
            adjacent = adjacent and not link
        elif _is_fronted(lead.words):
            clause.fronted = _limiting(lead.words, clause) + clause.fronted
        else:
            clause.cues |= {"correction"} if mentions(lead.words, CUES.corrections) else set()
            earlier = any(word.is_name or word.has_digit for word in lead.words[1:])
            if lead.words[0].low in ("before", "prior") and earlier:
                clause.cues.add("past")
            if link == ":":
                clause.label = _without_excuse(lead.words)
            elif not link and lead.words[-1].tag.startswith("NN") and adjacent:
                clause.link = "which"  # "the films I like"
            adjacent = False
        link = lead.link
        if adjacent:
            clause.start = lead.start
            clause.link = (
                clause.link if clause.link in GRAMMAR.subordinators else link or clause.link
            )
    return clause


def _without_excuse(label: list[Word]) -> list[Word]:
    """A label such as "One thing before dinner" says when it is said, and not when it holds."""
    cut = next((i for i, word in enumerate(label) if word.low in ("before", "after", "from")), 0)
    chatty = all(word.low in CUES.chatter | {"one", "more", "last"} for word in label[:cut])
    return label[:cut] if cut and chatty else label


def _is_fronted(words: Words) -> bool:
    timed = words[0].low == "yesterday" or words[-1].low == "ago"
    return words[0].low in GRAMMAR.fronted_prepositions or timed or mentions(words, CUES.temporary)


def _limiting(lead: list[Word], clause: Clause) -> list[Word]:
    """Of a remark such as "Long day today", only the time bears on the clause, if even that."""
    if lead[0].low in GRAMMAR.fronted_prepositions or not mentions(lead[2:], CUES.temporary):
        return lead
    lowered = lows(lead)
    start = next(i for i in range(2, len(lowered)) if phrase_at(lowered, i, CUES.temporary))
    return [] if strip_adverbs(clause.words)[1] & {"change", "over"} else lead[start:]


def _is_verbal(words: Words) -> bool:
    return any(word.tag.startswith("V") and not word.is_name for word in words)


def _is_background(words: Words) -> bool:
    """Return whether a phrase gives a cause or a source: "after the outage", "since Bo's fix"."""
    first = words[0].low
    if first == "since":
        return not any(word.has_digit or word.low in MONTHS for word in words)
    if first == "under":
        return "new" in lows(words)
    return first in GRAMMAR.background_prepositions or mentions(words, CUES.discourse_markers)


def _asks(clause: Clause) -> bool:
    first = clause.words[0].low
    opening = first in GRAMMAR.modals or first in AUXILIARIES
    return opening or first in GRAMMAR.question_words or clause.link in GRAMMAR.question_words


def _drop_unasserted(clauses: list[Clause], words: Words) -> list[Clause]:
    kept: list[Clause] = []
    quotes = [word.start for word in words if word.low in _QUOTES]
    stance, closed = "", False
    for index, clause in enumerate(clauses):
        if clause.link in ("but", ";", "yet", "so") or (clause.link == "," and closed):
            stance = ""
        quoted = sum(quote < clause.words[0].start for quote in quotes) % 2 == 1
        if clause.link in ("when", "whenever"):
            _restrict(clauses, index)
        next_link = clauses[index + 1].link if clauses[index + 1 :] else ""
        ongoing = any(word.tag == "VBG" for word in clause.words)
        if next_link == "until" and ongoing:
            clause.cues.add("meanwhile")
        if stance == "hedge" or (next_link == "while" and ongoing):
            clause.cues.add("hedge")
        own_stance, inner = _stance(clause)
        if inner and own_stance == "hedge":
            clause.words = inner
            clause.cues.add("hedge")
        asserted = not own_stance or bool(inner and own_stance == "hedge")
        if (
            asserted
            and stance != "report"
            and not quoted
            and clause.link not in GRAMMAR.subordinators
        ):
            kept.append(clause)
        stance = stance if stance == "report" else own_stance or stance
        # "I don't know why I said that" reports nothing that follows it.
        closed = clause.words[0].low == "i" and 0 < len(inner) < 3
    return kept


def _restrict(clauses: list[Clause], index: int) -> None:
    """A "when" clause is a condition of the clause beside it, or else puts it in the past."""
    condition = clauses[index].words
    if len(clauses) > 1 and any(word.tag == "VBD" for word in condition):
        clauses[index - 1 if index else 1].cues.add("past")
    elif len(clauses) > 1:
        during = Word("when", "during", condition[0].start, condition[0].start)
        clauses[index - 1 if index else 1].fronted += [during, *condition]


def _stance(clause: Clause) -> tuple[str, list[Word]]:
    """Return whether a clause hedges or reports what follows, and the part of it that follows."""
    for index, word in enumerate(clause.words[:6]):
        is_verb = word.tag.startswith("V") or (index > 0 and clause.words[index - 1].low == "i")
        lemma = verb_lemma(word)
        if is_verb and lemma in VERBS.reporting and index:
            rest = clause.words[index + 1 :]
            if lemma in ("write", "feel", "state") and rest:
                continue
            before = lows(clause.words[:index])
            own = before[0] == "i" and "not" not in before and word.low == lemma
            hedges = own and lemma in VERBS.opinion
            if own and lemma in ("say", "mention", "tell"):
                return "", []
            return ("hedge" if hedges else "report"), rest
    return "", []
