"""Cuts an English sentence into segments of one clause each, and keeps those that it asserts."""

from dataclasses import dataclass, field, replace

from recollect.extraction.english.grammar import find_verb, strip_adverbs, verb_lemma
from recollect.extraction.english.lexicon import AUXILIARIES, CUES, GRAMMAR, VERBS
from recollect.extraction.english.words import Token, Tokens, has_name, lows, mentions, phrase_at

_BREAKS = frozenset(",;:—–-()…")
QUOTES = frozenset('"“”')


@dataclass(slots=True)
class Segment:
    """A stretch of a sentence, with what stood before it."""

    words: list[Token]
    start: int
    end: int
    link: str = ""  # This is the conjunction or mark before it.
    fronted: list[Token] = field(default_factory=list)  # An example is "In staging, …".
    label: list[Token] = field(default_factory=list)  # An example is "Ticket 12: …".
    cues: set[str] = field(default_factory=set)


def asserted_segments(words: Tokens) -> list[Segment]:
    """Return the clauses of a sentence, less questions, suppositions and reported speech."""
    if not words or mentions(words, CUES.joking) or _ends_in_report(words):
        return []
    segments = _join(_split(words))
    if "?" in lows(words[-3:]):
        asking = [index for index, segment in enumerate(segments) if _asks(segment)]
        segments = segments[: asking[0]] if asking else []
    begins, ends = _supposition(words)
    return [
        segment
        for segment in _without_reports(segments)
        if (segment.words[-1].end <= begins or segment.words[0].start > ends)
        and segment.link not in GRAMMAR.subordinators
        and not _is_quoted(segment, words)
    ]


def _is_quoted(segment: Segment, words: Tokens) -> bool:
    """Return whether a segment opens within quotation marks, or lies wholly within backticks."""
    before = [word.low for word in words if word.end <= segment.words[0].start]
    ticks = sum(word.low == "`" and word.end <= segment.words[-1].start for word in words)
    in_code = ticks % 2 == 1 and ticks == before.count("`")
    return in_code or sum(low in QUOTES for low in before) % 2 == 1


def _ends_in_report(words: Tokens) -> bool:
    """Return whether a sentence closes as a quotation does: ", said Tom" or ", she thought"."""
    ending = [word for word in words if word.low != "."][-3:]
    return lows(ending[:1]) == [","] and any(verb_lemma(word) in VERBS.reporting for word in ending)


def _supposition(words: Tokens) -> tuple[int, int]:
    """Return the supposed part: from the last full break before an "if" to the next "but"."""
    lowered, start, end = lows(words), words[0].start, words[-1].end
    for index, word in enumerate(words):
        if word.low in (";", "—", "–") or (word.low in ("but", "so") and lowered[index - 1] == ","):
            start = start if lowered[index + 1 : index + 2] == ["only"] else word.start
        elif phrase_at(lowered, index, CUES.supposing):
            turn = lowered.index("but", index) if "but" in lowered[index:] else None
            resumes = index and turn and not mentions(words[turn:], CUES.supposing)
            return start, words[turn].start if turn and resumes else end
    return end, end


def _split(words: Tokens) -> list[Segment]:
    """Return the stretches between every place where a clause might begin."""
    segments = [Segment([], words[0].start, words[0].end)]
    for index, word in enumerate(words):
        last = segments[-1]
        linking = word.low in _BREAKS or _is_link(words, index)
        if last.words and (linking or _starts_clause(word, last.words)):
            last = Segment([], word.start, word.end)
            segments.append(last)
        if linking:
            last.link = word.low
        elif not word.is_mark or word.low in "$€£¥₹%":
            last.words.append(word)
        last.end = word.end
    return segments


def _is_link(words: Tokens, index: int) -> bool:
    word = words[index]
    following = words[index + 1].low if index + 1 < len(words) else ""
    if word.low in GRAMMAR.ambiguous_links:
        reported = word.low == "that" and index > 0 and following in GRAMMAR.determiners
        return reported or following in GRAMMAR.subject_pronouns
    if word.low == "why" and index and words[index - 1].low in ("of", "is", "'s"):
        return False  # "That is why I…" takes what follows for granted.
    if word.low == "so" and following not in GRAMMAR.subject_pronouns | GRAMMAR.determiners:
        return following not in ("much", "many", "than") and word.tag != "RB"
    return word.low in GRAMMAR.clause_links and not (index and word.is_name)


def _starts_clause(word: Token, before: Tokens) -> bool:
    """Return whether a new subject begins here, though no comma or conjunction comes first."""
    if word.low in ("i", "we"):
        return len(before) > 1 or before[0].low not in GRAMMAR.modals | set(AUXILIARIES)
    # "Since the fix the job is stable" needs no comma.
    opens = before[0].low in GRAMMAR.fronted_prepositions | GRAMMAR.background_prepositions
    fronted = opens and before[-1].tag.startswith(("NN", "CD")) and not _has_verb_tag(before)
    return fronted and word.low in ("the", "my", "our")


def _join(pieces: list[Segment]) -> list[Segment]:
    """Give each piece that has no verb to the clause that it belongs to."""
    segments: list[Segment] = []
    waiting: list[Segment] = []
    for index, piece in enumerate(pieces):
        core, cues = strip_adverbs(piece.words)
        previous = segments[-1] if segments and not waiting else None
        if _is_aside(piece.words, core):
            piece.cues = cues | ({"change"} if mentions(piece.words, CUES.change_asides) else set())
            piece.cues |= {"correction"} if mentions(piece.words, CUES.corrections) else set()
            waiting.append(replace(piece, words=[]))
        elif previous and (auxiliary := _shared_auxiliary(previous, piece)):
            auxiliary = replace(auxiliary, start=piece.start, end=piece.start)
            segments.append(replace(piece, words=[auxiliary, *piece.words], link="and"))
        elif _is_clause(piece, core):
            segments.append(_with_lead(piece, waiting))
            waiting = []
        elif previous and _continues(previous, piece, pieces[index + 1 : index + 2]):
            link = Token(piece.link, piece.link, piece.start, piece.start + 1, "CC")
            previous.words += [link, *piece.words]
            previous.end = piece.end
        else:
            waiting.append(piece)
    if segments and waiting and not any(piece.words for piece in waiting):
        segments[-1].end = waiting[-1].end
        segments[-1].cues.update(*(piece.cues for piece in waiting))
    return segments


def _is_aside(words: Tokens, core: Tokens) -> bool:
    """Return whether the words only chat or apologise: "Big news", "I was wrong to say that"."""
    if mentions(words, CUES.corrections) and lows(words[:2]) != ["i", "meant"]:
        return len(core) < 8 and not any(word.has_digit or word.is_name for word in core[1:])
    return all(word.low in CUES.chatter for word in core)


def _is_clause(piece: Segment, core: Tokens) -> bool:
    numbered_label = len(core) == 2 and core[1].has_digit and core[0].text.istitle()
    if numbered_label or core[0].low in GRAMMAR.contrast_openers or "than" in lows(core[:3]):
        return False
    # After "and", a word that could be a verb is more often the next item of a list.
    return find_verb(core) is not None and (len(core) > 1 or piece.link not in ("and", "or", ","))


def _shared_auxiliary(previous: Segment, piece: Segment) -> Token | None:
    """Return the "is" that "…and owned by B" leaves out after "it is written in A"."""
    if piece.link not in ("and", ",") or len(piece.words) < 3:
        return None
    first, second = piece.words[:2]
    passive = first.low.endswith("ed") and second.low in ("by", "in", "on")
    if not passive or verb_lemma(first) in VERBS.changing:
        return None
    return next((word for word in previous.words if word.low in ("is", "are")), None)


def _continues(previous: Segment, piece: Segment, following: list[Segment]) -> bool:
    """Return whether a piece is a contrast or the next item of a list, and not a remark."""
    first = piece.words[0].low
    if first in GRAMMAR.contrast_openers or "than" in lows(piece.words[:4]):
        return True
    links = [other.link for other in following]
    listed = has_name(piece.words) or bool({"and", "or", ","} & {*links})
    remark = len(piece.words) > 1 and not listed
    if piece.link == "," and (remark or first in GRAMMAR.remark_openers):
        return False
    leads_on = bool(following) and (links == [""] or first in GRAMMAR.fronted_prepositions)
    # In "A for X and B for Y", the second half is a fact of its own.
    own_phrase = all(mentions(one.words, GRAMMAR.prepositions) for one in (previous, piece))
    is_item = len(piece.words) < 8 and not (leads_on or own_phrase)
    return is_item and piece.link in ("and", "or", ",")


def _with_lead(segment: Segment, waiting: list[Segment]) -> Segment:
    """Attach what stands before a clause: asides, a fronted phrase, half of its subject."""
    adjacent, link = True, segment.link
    for lead in reversed(waiting):
        segment.cues |= lead.cues
        if not lead.words:
            pass
        elif link == "and" and adjacent and len(lead.words) < 4 and not _has_verb_tag(lead.words):
            conjunction = Token("and", "and", lead.end, lead.end, "CC")
            segment.words = [*lead.words, conjunction, *segment.words]
        elif _is_background(lead.words):
            adjacent = False
        elif _limits(lead.words, segment.words):
            segment.fronted = lead.words + segment.fronted
        else:
            if link == ":":
                segment.label = lead.words
            elif not link and adjacent and lead.words[-1].tag.startswith("NN"):
                segment.link = "which"  # An example is "the films I like".
            adjacent = False
        link = lead.link
        if adjacent:
            segment.start = lead.start
            if segment.link not in GRAMMAR.subordinators:
                segment.link = link or segment.link
    return segment


def _limits(lead: Tokens, clause: Tokens) -> bool:
    """Return whether a phrase limits the clause after it. "Big day today" limits no change."""
    changes = "change" in strip_adverbs(clause)[1] or any(word.tag == "VBD" for word in clause)
    remark = len(lead) > 2 and lead[-1].low == "today" and changes
    timed = mentions(lead, CUES.times) and not remark
    return timed or lead[0].low in GRAMMAR.fronted_prepositions


def _has_verb_tag(words: Tokens) -> bool:
    return any(word.tag in ("VBZ", "VBP", "VBD") and not word.is_name for word in words)


def _is_background(words: Tokens) -> bool:
    """Return whether a phrase gives a cause or a source: "after the outage", "since Bo's fix"."""
    if words[0].low == "since":
        return not any(word.has_digit for word in words)
    opens = words[0].low in GRAMMAR.background_prepositions
    return opens or mentions(words, CUES.discourse_markers)


def _asks(segment: Segment) -> bool:
    openers = GRAMMAR.modals | set(AUXILIARIES) | GRAMMAR.question_words
    return segment.words[0].low in openers or segment.link in GRAMMAR.question_words


def _without_reports(segments: list[Segment]) -> list[Segment]:
    """Leave out what is reported or only believed, and what holds only when something else does."""
    kept: list[Segment] = []
    reported = False
    for index, segment in enumerate(segments):
        if segment.link in ("but", ";", "yet", "so"):
            reported = False
        reported |= any(_reports(segment.words, place) for place in range(1, 6))
        beside = segments[index + 1 : index + 2] + (segments[:1] if index == 1 else [])
        passing = ("until", "while") if {"am", "are"} & {*lows(segment.words[:2])} else ()
        if not (reported or any(one.link in (*GRAMMAR.conditions, *passing) for one in beside)):
            kept.append(segment)
    return kept


def _reports(words: Tokens, place: int) -> bool:
    """Return whether the word at this place is a verb such as "says" or "thinks"."""
    if place >= len(words) or verb_lemma(words[place]) not in VERBS.reporting:
        return False
    if words[0].low == "i" and verb_lemma(words[place]) in ("say", "mention", "tell"):
        return False
    return words[place].tag.startswith("V") or words[place - 1].low == "i"
