"""Reads without a tagger: `key: value` lines, and sentences in other languages.

A sentence becomes a frame with one slot in it. Two sentences conflict when their frames are the
same and their slots differ, or when one negates the other.
"""

from dataclasses import replace

import regex

from recollect.claims import classes, lexicon
from recollect.claims.grammar import strip_adverbs
from recollect.claims.lexicon import word_set
from recollect.claims.proposition import topic
from recollect.claims.statement import Cue, Holds, Slot, Statement
from recollect.claims.subjects import Context
from recollect.claims.values import find_value
from recollect.claims.words import UNSPACED, Word, Words, lows, spell, split_words, terms

_ARTICLES = word_set("""o os as um uma el la los las un una le les une der die das den dem ein eine
    il lo gli het een de do da dos del du des di em en na no ao al au aux à às a am im um para
    pour sur auf für zu nach op naar bei beim chez avec в на""")
_STATES = word_set("""é são está estão fica usa roda custa tem es son están cuesta tiene est sont
    utilise coûte tourne écoute ist sind läuft nutzt verwendet kostet liegt beträgt hat è sono
    ha zijn draait är jest это работает использует escuta escucha corre será usamos
    utilizamos uso utilisons nutzen verwenden benutzen usiamo gebruiken используем findet statt
    steht находится fica ficam acontece lieu trouve trova vive mora wohnt живёт живет trabalha
    trabaja arbeitet travaille работает""")
_AUXILIARIES = word_set("wurde wurden worden foi fue sido été stato stata werd se a ser был была")
_LOCATIVES = word_set("em en na no in im à au bei sur auf op в на")
_SELF = word_set("eu yo je j ich io ik я me mi jag jeg")
_FAVOURITE = regex.compile(r"favori|preferi|préféré|liebling|любим")
_INDEFINITE = word_set("uma un una une ein eine einen een")
_HAVING = word_set("tem tiene hat ha")
_USING = word_set("""usa usamos utilizamos uso utilise utilisons nutzt nutzen verwendet verwenden
    benutzen usiamo gebruiken использует используем""")
_TITLES = word_set(
    "dr dra doutor doutora doctor doctora dottor dottoressa docteur herr frau sr sra"
)
_LIKING = word_set(
    "gosto adoro amo gusta gustan encanta encantan aime j'aime adore mag liebe люблю"
)
_DISLIKING = word_set("odeio detesto odio déteste hasse ненавижу")
_STATE_MARKS = regex.compile(r"[是为為在は]|です|입니다|使用")
_CHANGES = word_set("""partir ab sofort dorénavant atualmente actualmente mittlerweile nå agora
    ahora maintenant désormais jetzt nun inzwischen ora adesso nu teraz теперь сейчас mudou passou
    cambió changé geändert verschoben 이제 erhöht gesenkt reduziert aumentou subiu baixou subió bajó
    augmenté verlegt mudada movida adiada movió trasladó pasó déplacée déplacé reportée passé
    spostata перенесли перенесена""")
_HOMES = word_set("moro vivo habite j'habite wohne lebe abito woon живу bor mieszkam vis")

_MOVES = word_set(
    """mudei mudei-me mudé déménagé gezogen umgezogen trasferito trasferita переехал переехала
    verhuisd"""
)
_JOBS = word_set(
    "trabalho trabajo travaille arbeite lavoro werk работаю jobbar jobber arbejder pracuję"
)
_FIRST_PERSON = word_set("""eu meu minha yo mi je j mon ma ich mein meine unser unsere nosso nossa
    nuestro nuestra notre io mio mia ik mijn jag jeg я мой моя 我 私 僕 gosto gusta soy estoy
    tengo sou estou tenho suis bin habe""")
_NEGATIONS = word_set("não nicht kein keine keinen ne n pas non niet nie не 不")
_NO_LONGER = word_set("mais más plus mehr più já ya больше 再 了")
_DOUBTS = word_set("""se si wenn falls talvez quizás quizá peut-être vielleicht forse если disse
    dijo dit sagt sagte seria sería serait wäre würde quero quiero veux möchte também también
    aussi auch anche тоже""")
_DOUBT_MARKS = regex.compile(r"[?？¿吗嗎也]|如果|可能|也许|想|说|もし|かも|たら")
_CHANGE_MARKS = regex.compile(r"现在|現在|已经|已經|改[为為成到]|今は|に変更|になりました")
_WEEKDAY = regex.compile(
    r"(?:segunda|terça|quarta|quinta|sexta)(?:-feira)?|s[áa]bado|domingo|lunes|martes|miércoles"
    r"|jueves|viernes|(?:lun|mar|mercre|jeu|vendre|same)di|dimanche|\w+dì|mittwoch|\w{3,7}stag"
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
_CONTACT_WORDS = word_set("new phone mobile cell number email address")
_REACHING = word_set("reach contact email call text ring message")
_FOREIGN = (
    _NO_LONGER - {"plus"}
    | _LIKING
    | _DISLIKING
    | _AUXILIARIES
    | _ARTICLES
    | _STATES
    | _CHANGES
    | _FIRST_PERSON
    | _NEGATIONS
    | _HOMES
    | _MOVES
    | _JOBS
)
_ENGLISH = lexicon.FUNCTION_WORDS - {"me"} | word_set("not now adore")


def is_english(words: Words) -> bool:
    letters = "".join(word.low for word in words if word.low.isalpha())
    if len(regex.findall(r"\P{Latin}", letters)) * 3 > len(letters):
        return False
    said = [word.low for index, word in enumerate(words) if not (index and word.text.istitle())]
    if (
        sum(low in _STATES | _HOMES | _JOBS | _FIRST_PERSON - {"me", "mi", "io"} for low in said)
        > 1
    ):
        return False
    foreign = sum(low in _FOREIGN and low not in _ENGLISH and low != "no" for low in said)
    return foreign <= sum(low in _ENGLISH and low not in _FOREIGN for low in said) * 2 or (
        foreign == 1 and letters.isascii() and not _FIRST_PERSON & set(said) and len(said) > 5
    )


def read_setting(key: Words, value: Words, context: Context) -> Statement | None:
    """Reads `key: value`. The heading and the name of the record are part of the topic."""
    key, cues = strip_adverbs(key)
    value, more = strip_adverbs([word for word in value if not word.is_mark])
    name = [part for word in key for part in _parts(word)]
    named = terms(name, classes.PADDING) or terms(name)
    if not named or not value or " ".join(lows(key)) in classes.LOG_LABELS:
        return None
    found = find_value(value)
    known = name[-1].low in classes.ATTRIBUTES | classes.OCCUPATIONS or "call" in named
    identifier = len(name) > len(key) or key[0].text.isupper()
    if not (found or known or identifier) or (not found and name[-1].low in classes.LOG_LABELS):
        return None
    owner = context.me.terms if key[0].low == "my" else ()
    around = topic(owner, named, context.heading)
    if found and len(terms(value)) <= len(found.words):
        slot = Slot(around, found.kind, found.value, unit=found.unit)
    else:
        slot = Slot(around, "name", terms(value) or tuple(lows(value)))
    if slot.kind in ("phone", "email") and not terms(name, _CONTACT_WORDS) and not context.heading:
        slot = replace(slot, topic=topic(context.me.terms, [slot.kind]))
    if lows(key) in (["name"], ["title"], ["date"], ["time"]) and not context.heading:
        return None
    changed = "change" in cues | more or "new" in lows(key)
    return Statement(
        start=key[0].start,
        end=value[-1].end,
        subject=spell(key),
        predicate="is",
        value=spell(value),
        cues=(Cue.CHANGE,) if changed else (),
        about=" ".join(around),
        slots=(slot,),
    )


def _parts(word: Word) -> list[Word]:
    pieces = regex.split(r"[_.]|(?<=\p{Ll})(?=\p{Lu})", word.text)
    return [replace(word, text=piece, low=piece.casefold()) for piece in pieces if piece]


def read_fragment(words: Words, context: Context) -> Statement | None:
    """Reads an English note with no verb that gives a time: "Standup now at 9:30"."""
    core, _ = strip_adverbs(words)
    cut = next((i for i, word in enumerate(core) if word.low in ("at", "on")), 0)
    value = find_value(core[cut + 1 :], "at") if 0 < cut < 4 else None
    if value is None or value.kind not in ("clock", "day", "date") or len(core) > cut + 5:
        return None
    split = words.index(core[cut])
    statement = read_setting(words[:split], words[split + 1 :], context)
    if statement is None:
        return None
    return replace(statement, slots=tuple(replace(s, holds=Holds.IF_CUED) for s in statement.slots))


def read_foreign(words: Words, context: Context) -> Statement | None:
    text = spell(words)
    words = [word for word in words if not word.is_mark]
    if not 1 < len(words) <= 40 or _DOUBT_MARKS.search(text) or _DOUBTS & set(lows(words)):
        return None
    said = set(lows(words))
    changed = bool(said & (_CHANGES | _MOVES) or _CHANGE_MARKS.search(text))
    negated = (
        bool(said & _NEGATIONS)
        or {"ya", "no"} <= said
        or (lows(words[:1]) == ["no"] and "me" in said)
    )
    changed |= negated and bool(said & _NO_LONGER)
    if regex.search(f"[{UNSPACED}]", text):
        bare = _CHANGE_MARKS.sub(lambda match: "是" if "改" in match[0] else "", spell(words))
        slot = _unspaced_slot(bare, context)
        words = split_words(bare, 0, len(bare))
        changed |= "搬" in bare or "引っ越" in bare
    else:
        slot = _spaced_slot([word for word in words if word.low not in _CHANGES], context)
    dropped = _CHANGES | _NEGATIONS | _ARTICLES | _NO_LONGER | _SELF | {"no"}
    tastes = _LIKING | _DISLIKING
    frame = " ".join("@like" if low in tastes else low for low in lows(words) if low not in dropped)
    negated ^= bool(said & _DISLIKING)
    speaker = context.me.terms if said & (_FIRST_PERSON | tastes) else ()
    if slot and speaker:
        slot = replace(slot, topic=topic(slot.topic, speaker))
    return Statement(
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


def _spaced_slot(words: Words, context: Context) -> Slot | None:
    said = set(lows(words))
    placed = next((i for i, word in enumerate(words) if word.low in _HOMES | _JOBS), 0)
    names = terms(w for w in words[placed + 1 :] if w.is_name and w.low not in _FOREIGN)
    if (
        names
        and _is_first_person(words)
        and said & (_HOMES | _MOVES | _JOBS)
        and len(words) < 11
        and (said & _MOVES or not said & _STATES)
    ):
        attribute, kind = ("employ", "name") if said & _JOBS else ("home", "town")
        return Slot(topic(context.me.terms, [attribute]), kind, names)
    content = [word for word in words if word.low not in _ARTICLES | _NEGATIONS | _AUXILIARIES]
    # A value stands at the end. A number before the verb names the subject: "sala 101".
    for index in range(len(content) - 1, max(0, len(content) - 4), -1):
        word, before = content[index], lows(content[:index])
        if _STATES & set(lows(content[index:])) - {"statt"}:
            break
        frame = " ".join(
            other.low for other in content if other is not word and other.low not in _STATES
        )
        holds = Holds.ONE if _STATES & set(before) else Holds.IF_CUED
        if _WEEKDAY.fullmatch(word.low):
            return Slot((frame,), "day", (word.low.removesuffix("-feira"),), holds)
        if word.has_digit:
            return Slot((frame,), "code", (word.low,), holds)
    return _name_slot(words, content)


def _is_first_person(words: Words) -> bool:
    """Whether the verb of living or working has no subject but the speaker."""
    said = lows(words)
    verb = next((i for i, low in enumerate(said) if low in _HOMES | _MOVES | _JOBS), 0)
    return verb == 0 or bool(_SELF & set(said)) or said[verb - 1] in ("e", "y", "et")


def _name_slot(words: Words, content: Words) -> Slot | None:
    """The last name in a sentence that says what something is, uses or where it lies."""
    said = lows(content)
    verb = next((index for index, low in enumerate(said) if low in _STATES - _HAVING), None)
    value = [] if verb is None else [word for word in content[verb + 1 :] if word.is_name]
    if verb is not None and _FAVOURITE.search(" ".join(said[:verb])):
        value = list(content[verb + 1 :])
    indefinite = bool(_INDEFINITE & set(lows(words)))
    if not value or (indefinite and words[0].low not in _FIRST_PERSON - _SELF):
        return None
    kept = [word.low for word in content if word not in value]
    frame = " ".join(low for low in kept if low not in _STATES | _TITLES | {"in"})
    if not frame:
        return None
    frame += " @at" if _LOCATIVES & set(lows(words[words.index(content[verb or 0]) :])) else ""
    definite = words[0].low in _ARTICLES | _FIRST_PERSON and not (indefinite or _USING & set(said))
    named = tuple(low for low in lows(value) if low not in _TITLES)
    return Slot((frame,), "name", named, Holds.PROBABLY_ONE if definite else Holds.IF_CUED)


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
    holds = Holds.ONE if _STATE_MARKS.search(before) and not value["name"] else Holds.IF_CUED
    return Slot((frame.casefold(),), "code", (value[0],), holds)


def read_contact(words: Words, context: Context) -> Statement | None:
    """Reads "you can reach me at…", whose subject is not who it is about."""
    said = lows(words)
    asking = [i for i, low in enumerate(said[:-2]) if low in _REACHING and said[i + 1] == "me"]
    value = find_value(words[asking[0] + 2 :]) if asking else None
    if value is None or value.kind not in ("email", "phone") or {"not", "also"} & set(said):
        return None
    changed = strip_adverbs(words)[1] & {"change", "swap"} or "new" in said
    return Statement(
        start=0,
        end=0,
        subject=context.speaker,
        predicate=f"has {value.kind}",
        value=spell(value.words),
        cues=(Cue.CHANGE,) if changed else (),
        about=context.me.about,
        own=True,
        slots=(
            Slot(
                topic(context.me.terms, [value.kind]), value.kind, value.value, Holds.PROBABLY_ONE
            ),
        ),
    )
