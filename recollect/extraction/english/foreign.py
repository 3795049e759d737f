"""Reads sentences in other languages, without a tagger.

A sentence becomes a frame with one slot in it. Two sentences conflict when their frames are the
same and their slots differ, or when one negates the other.
"""

from dataclasses import replace

import regex

from recollect.extraction.claims import Cardinality, Cue
from recollect.extraction.english.lexicon import (
    FOREIGN,
)
from recollect.extraction.english.proposition import topic
from recollect.extraction.english.statement import Slot, Statement
from recollect.extraction.english.subjects import Context
from recollect.extraction.english.words import (
    UNSPACED,
    Words,
    lows,
    spell,
    split_words,
    terms,
)

_FAVOURITE = regex.compile(r"favori|preferi|préféré|liebling|любим")
_STATE_MARKS = regex.compile(r"[是为為在は]|です|입니다|使用")

_DOUBT_MARKS = regex.compile(r"[?？¿吗嗎也]|如果|可能|也许|想|说|もし|かも|たら")
_CHANGE_MARKS = regex.compile(r"现在|現在|已经|已經|改[为為成到]|今は|に変更|になりました")
_WEEKDAY = regex.compile(
    r"(?:segunda|terça|quarta|quinta|sexta)(?:-feira)?|s[áa]bado|domingo|lunes|martes|miércoles"
    r"|jueves|viernes|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|\w{1,9}dì|mittwoch|\w{3,7}stag"
    r"|(?:mon|frei|sonn)tag|\w{3,6}dag|понедельник|вторник|сред[ау]|четверг|пятниц[ау]"
)
_UNSPACED_VALUE = regex.compile(
    r"(?:周|週|星期)[一二三四五六日天]|[月火水木金土日]曜日|\d[\d.:]*+"
    r"|(?<=[是为為はを用] ?)(?P<name>[A-Za-z][A-Za-z0-9.+#\-]*+)(?=です|。|$)"
)
_UNSPACED_HOME = regex.compile(
    r"我(?:住在|(?:搬到|搬去)了?)(?P<place>\p{Han}{2,6}?)了?$"
    r"|(?:[私僕]は)?(?P<place>[\p{Han}\p{Katakana}ー]{2,8})に(?:住んで|引っ越し)(?!.*(?:せん|たい))"
)
_UNSPACED_JOB = regex.compile(r"我在(\w{2,10}?)(?:工作|上班)了?$|[私僕]は(\w{2,12}?)で働いています")


def is_english(words: Words) -> bool:
    """Return whether a sentence is more likely English than another known language."""
    letters = "".join(word.low for word in words if word.low.isalpha())
    if len(regex.findall(r"\P{Latin}", letters)) * 3 > len(letters):
        return False
    lowered = [word.low for index, word in enumerate(words) if not (index and word.text.istitle())]
    if (
        sum(
            low
            in FOREIGN.states
            | FOREIGN.living
            | FOREIGN.working
            | FOREIGN.first_person - {"me", "mi", "io"}
            for low in lowered
        )
        > 1
    ):
        return False
    foreign = sum(
        low in FOREIGN.not_english and low not in FOREIGN.english and low != "no" for low in lowered
    )
    return foreign <= sum(
        low in FOREIGN.english and low not in FOREIGN.not_english for low in lowered
    ) * 2 or (
        foreign == 1
        and letters.isascii()
        and not FOREIGN.first_person & set(lowered)
        and len(lowered) > 5
    )


def read_foreign(words: Words, context: Context) -> list[Statement]:
    """Read a sentence in another language as a frame with at most one slot."""
    text = spell(words)
    words = [word for word in words if not word.is_mark]
    if not 1 < len(words) <= 40 or _DOUBT_MARKS.search(text) or FOREIGN.doubts & set(lows(words)):
        return []
    lowered = set(lows(words))
    changed = bool(lowered & (FOREIGN.changes | FOREIGN.moving) or _CHANGE_MARKS.search(text))
    negated = (
        bool(lowered & FOREIGN.negations)
        or {"ya", "no"} <= lowered
        or (lows(words[:1]) == ["no"] and "me" in lowered)
    )
    changed |= negated and bool(lowered & FOREIGN.no_longer)
    if regex.search(f"[{UNSPACED}]", text):
        bare = _CHANGE_MARKS.sub(lambda match: "是" if "改" in match[0] else "", spell(words))
        slot = _unspaced_slot(bare, context)
        words = split_words(bare, 0, len(bare))
        changed |= "搬" in bare or "引っ越" in bare
    else:
        slot = _spaced_slot([word for word in words if word.low not in FOREIGN.changes], context)
    dropped = (
        FOREIGN.changes
        | FOREIGN.negations
        | FOREIGN.articles
        | FOREIGN.no_longer
        | FOREIGN.self_pronouns
        | {"no"}
    )
    tastes = FOREIGN.liking | FOREIGN.disliking
    frame = " ".join("@like" if low in tastes else low for low in lows(words) if low not in dropped)
    negated ^= bool(lowered & FOREIGN.disliking)
    speaker = context.me.terms if lowered & (FOREIGN.first_person | tastes) else ()
    if slot and speaker:
        slot = replace(slot, topic=topic(slot.topic, speaker))
    statement = Statement(
        start=0,
        end=0,
        subject=context.speaker if speaker else "",
        predicate="says",
        value=text,
        positive=not negated,
        cues=(Cue.CHANGE,) if changed else (),
        about=" ".join(speaker) or "@frame",
        verb="say",
        things=(frame,) if frame else (),
        slots=(slot,) if slot else (),
    )
    return [statement]


def _spaced_slot(words: Words, context: Context) -> Slot | None:
    lowered = set(lows(words))
    placed = next(
        (i for i, word in enumerate(words) if word.low in FOREIGN.living | FOREIGN.working), 0
    )
    names = terms(w for w in words[placed + 1 :] if w.is_name and w.low not in FOREIGN.not_english)
    if (
        names
        and _is_first_person(words)
        and lowered & (FOREIGN.living | FOREIGN.moving | FOREIGN.working)
        and len(words) < 11
        and (lowered & FOREIGN.moving or not lowered & FOREIGN.states)
    ):
        attribute, kind = ("employ", "name") if lowered & FOREIGN.working else ("home", "town")
        return Slot(topic(context.me.terms, [attribute]), kind, names)
    content = [
        word
        for word in words
        if word.low not in FOREIGN.articles | FOREIGN.negations | FOREIGN.auxiliaries
    ]
    # A value stands at the end. A number before the verb names the subject: "sala 101".
    for index in range(len(content) - 1, max(0, len(content) - 4), -1):
        word, before = content[index], lows(content[:index])
        if FOREIGN.states & set(lows(content[index:])) - {"statt"}:
            break
        frame = " ".join(
            other.low for other in content if other is not word and other.low not in FOREIGN.states
        )
        holds = Cardinality.ONE if FOREIGN.states & set(before) else Cardinality.IF_CUED
        if _WEEKDAY.fullmatch(word.low):
            return Slot((frame,), "day", (word.low.removesuffix("-feira"),), holds)
        if word.has_digit:
            return Slot((frame,), "code", (word.low,), holds)
    return _name_slot(words, content)


def _is_first_person(words: Words) -> bool:
    """Return whether the verb of living or working has no subject but the speaker."""
    lowered = lows(words)
    verb = next(
        (
            i
            for i, low in enumerate(lowered)
            if low in FOREIGN.living | FOREIGN.moving | FOREIGN.working
        ),
        0,
    )
    return (
        verb == 0
        or bool(FOREIGN.self_pronouns & set(lowered))
        or lowered[verb - 1] in ("e", "y", "et")
    )


def _name_slot(words: Words, content: Words) -> Slot | None:
    """Return the last name in a sentence that says what something is, uses or where it lies."""
    lowered = lows(content)
    verb = next(
        (index for index, low in enumerate(lowered) if low in FOREIGN.states - FOREIGN.having), None
    )
    value = [] if verb is None else [word for word in content[verb + 1 :] if word.is_name]
    if verb is not None and _FAVOURITE.search(" ".join(lowered[:verb])):
        value = list(content[verb + 1 :])
    indefinite = bool(FOREIGN.indefinite_articles & set(lows(words)))
    if not value or (
        indefinite and words[0].low not in FOREIGN.first_person - FOREIGN.self_pronouns
    ):
        return None
    kept = [word.low for word in content if word not in value]
    frame = " ".join(low for low in kept if low not in FOREIGN.states | FOREIGN.titles | {"in"})
    if not frame:
        return None
    frame += (
        " @at"
        if FOREIGN.place_prepositions & set(lows(words[words.index(content[verb or 0]) :]))
        else ""
    )
    definite = words[0].low in FOREIGN.articles | FOREIGN.first_person and not (
        indefinite or FOREIGN.using & set(lowered)
    )
    named = tuple(low for low in lows(value) if low not in FOREIGN.titles)
    return Slot(
        (frame,), "name", named, Cardinality.PROBABLY_ONE if definite else Cardinality.IF_CUED
    )


def _unspaced_slot(text: str, context: Context) -> Slot | None:
    if home := _UNSPACED_HOME.match(text):
        return Slot(topic(context.me.terms, ["home"]), "town", (home["place"],))
    if job := _UNSPACED_JOB.match(text):
        return Slot(topic(context.me.terms, ["employ"]), "name", (job[1] or job[2],))
    values = list(_UNSPACED_VALUE.finditer(text))
    if not values or len(text) - values[-1].end() > 4:
        return None
    value = values[-1]
    before, after = text[: value.start()], text[value.end() :]
    if _STATE_MARKS.search(after.removesuffix("です")):
        return None
    frame = regex.sub(r"[\s了]", "", _STATE_MARKS.sub("", f"{before}_{after}"))
    holds = (
        Cardinality.ONE
        if _STATE_MARKS.search(before) and not value["name"]
        else Cardinality.IF_CUED
    )
    return Slot((frame.casefold(),), "code", (value[0],), holds)
