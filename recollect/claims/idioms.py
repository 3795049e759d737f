"""Rewrites set phrases and shorthand as the plain sentences that they stand for."""

import regex

from recollect.claims.amounts import NUMBER_WORDS
from recollect.claims.classes import EXCLUSIVE
from recollect.claims.numerals import in_digits
from recollect.claims.words import Word, Words, lows

_TIME = r"(?:today|yesterday|(?:last |this |on )?\w+day|last week)"
_END = r"(?= [,.;!—–]| and | but | so |$)"
_WITHDRAWING = (
    r"(?:ignore|forget|disregard|scratch|i was wrong|i take back)"
    r"(?: what i (?:said|wrote|told you)| my (?:\w+ )?(?:note|message|comment))?(?: earlier)? about"
)
_TIE = (
    r"(?:lease|tenancy|contract|subscription|membership|partnership|sponsorship|licen[cs]e|deal)"
    r" (?:on|of|with|at|to|for)"
)
_OVER = r"(?:has )?(?:ended|expired|lapsed|ran out|was terminated|is over)"
# Each pattern is matched against the lower-case words, with one space between them.
_IDIOMS = [
    (regex.compile(rf"(?<!\S)(?:{pattern})(?!\S)"), plain.split())
    for pattern, plain in (
        (r"(?:came|has come) to an end", "ended"),
        (rf"(?:{_TIME} was|i had|had) my last day (?:at|with)", "I no longer work at"),
        (r"(?:handed in|gave|put in) my (?:notice|resignation) (?:at|to)", "resigned from"),
        (r"my (?:time|days|stint) (?:at|with) (?P<a>(?:\S+ ){1,4}?)(?:ended|is over|are over)",
         "I left <a>"),
        (r"my (?:time|days|stint) (?P<a>\w+ing (?:\S+ ){0,4}?)(?:ended|is over|are over)",
         "I stopped <a>"),
        (r"my (?P<a>\w+ing) days are (?:over|behind me)", "I stopped <a>"),
        (r"(?:has|have) (?:overtaken|displaced|dethroned|succeeded|replaced) (?:\S+ ){1,3}?as",
         "took over as"),
        (r"(?:overtook|succeeded|replaced|replaces) (?:\S+ ){1,3}?as", "took over as"),
        (r"(?:got|bought) (?P<a>(?:\S+ ){1,4}?)to replace (?P<b>(?:\S+ ){0,3}?\S+)" + _END,
         "replaced <b> with <a>"),
        (r"bought an? (?:house|flat|apartment|place) in (?P<a>(?:\S+ ){1,2}?)and moved in",
         "moved to <a>"),
        (r"(?:make|made) the (?:switch|move|jump|change) (?=\S)to", "switched to"),
        (r"(?:said goodbye to|waved goodbye to|parted ways with|pulled the plug on)", "dropped"),
        (r"(?:is|are) (?:history|no more|a thing of the past|gone for good)" + _END,
         "was discontinued"),
        (r"(?<=\b(?:is|am|are|now|only) )make it to", "go to"),
        (r"^(?:down|up) to(?= \d)", "I am down to"),
        (r"^home (?:for me )?is", "I live in"),
        (r"(?:jumped ship|defected|hopped over) to", "switched to"),
        (r"packed (?:it )?in(?= \w)", "quit"),
        (r"closed (?P<a>(?:my|our) (?:\S+ ){1,2}?account)", "cancelled <a>"),
        (r"(?P<a>(?:postponed?|delay(?:ed)?|extend(?:ed)?|push(?:ed)?) (?:\S+ ){0,4}?)"
         r"(?:until|till|through)", "<a> to"),
        (r"(?<=\b(?:is|are) (?:still )?)in use", "enabled"),
        (r"(?P<a>work(?:s|ing)?) from home", "<a> remotely"),
        (r"(?P<a>work(?:s|ing)?) (?:from|in) the office", "<a> on-site"),
        (r"a single(?! (?:mum|mom|dad|parent|mother|father|man|woman))", "1"),
        (r"(?:please )?use (?P<a>\S+@\S+) (?:from now on|going forward|instead)",
         "my email is now <a>"),
        (r"as far as i (?:know|can tell|remember)|to my knowledge|last i (?:checked|heard)|afaik"
         r"|if i (?:recall|remember)(?: correctly| right)?|iirc|in case you missed it|icymi"
         r"|(?:just )?so you know|believe it or not|long story short|for what it 's worth"
         r"|to be clear|needless to say|i (?:am|'m) (?:happy|sad|glad|sorry) to (?:say|report)",
         "fyi ,"),
        (r"i should have said|what i meant (?:was|is)|(?:let me|i need to|i have to) correct"
         r" (?:that|myself|something)", "correction ,"),
        (r"(?<!\bwe )(?:is|are) (?:done|handled) (?:with|using|via|through|in)(?= \w)", "uses"),
        (r"we are calling (?P<a>(?:the|our) \w+)", "<a> is called"),
        (r"based out of", "based in"),
        (r"(?:moved|stepped|switched) (?:up )?(?:in)?to an? (?P<a>(?:\S+ ){1,4}?)(?:role|position)",
         "became a <a>"),
        (r"lost (?:my|the|all) (?:love|taste|appetite|passion|enthusiasm) (?:for|of)",
         "gone off"),
        (r"(?:have come|came) (?:a?round) (?:to|on)|(?:developed|acquired) a taste for",
         "now like"),
        (r"ever since", "since"),
        (rf"(?P<a>hundred|thousand) and(?= (?:{'|'.join(NUMBER_WORDS)})(?!\S))", "<a>"),
        (r"do not (?:need|have) to(?= .*(?:now|anymore|any more))(?!.* but )", "do not"),
        (r"(?:my|our) divorce (?:was|is|has been) (?:finali[sz]ed|final)|my divorce came through",
         "I got divorced"),
        (r"that (?:was|is|'s) not (?:true|right|correct|accurate)(?= [,.;:—–-])", "correction"),
        (r"(?:ignore|forget|disregard|scratch) (?:what i (?:said|wrote|told you) about)"
         r" (?P<a>(?:\S+ ){1,3}?)[,;:—–-] (?P<b>(?:\S+ ){2,5}?)(?:one|any)" + _END,
         "correction , <b> <a>"),
        (r"(?:turned|switched|flipped) (?P<a>(?:\S+ ){1,4}?)(?:back )?on"
         r"(?= for | in | again| [,.]|$)",
         "enabled <a>"),
        (r"(?:turned|switched|flipped) (?P<a>(?:\S+ ){1,4}?)(?:back )?off", "disabled <a>"),
        (rf"(?:{_TIME} was|i had|had) my first day (?:at|with)", "I joined"),
        (r"(?<=favou?rite .*)has (?:got )?to be", "is"),
        (r"there (?:is|are|'s) (?P<c>no(?: longer)?) (?P<a>(?:\w\S* ){1,4}?)(?:in|on)"
         r" (?P<b>(?:the|our) (?:\w\S* ){0,2}?\w\S*)(?= anymore| after all| now| [,.;!—–]|$)",
         "<b> has <c> <a>"),
        (r"there (?:is|are|'s) no(?! longer)", "we do not have"),
        (r"there (?:is|are|'s) no longer", "we no longer have"),
        (r"(?:i am )?(?:pretty|fairly|quite|almost) (?:sure|certain)(?: that)?", "probably ,"),
        (r"do not mind(?= .*(?:now|anymore|any more|these days))", "no longer hate"),
        (r"^(?:revised|updated|new) (?P<a>(?:\w+ ){1,5}?):(?= (?:\S+ ){0,3}\S+$)(?!.* (?:is|are) )",
         "the <a> is now"),
        (r"(?<=\b(?:moved (?:house|,|and)|relocated|the move).*)i am (?:now )?in", "I now live in"),
        (r"(?<=\b(?:jobs|new job|resigned)\b.*)i am (?:now )?(?:at|with)", "I now work at"),
        (r"am (?:so done with|(?:so )?over(?! in | at | the | here| there| \d))", "no longer like"),
        (r"^(?P<a>(?:\S+ ){1,3}?)(?:is|are) not something i (?:enjoy|like|love)",
         "I do not like <a>"),
        (r"that (?:was|is|'s) (?:wrong|incorrect|false|a lie|a fib)(?= [,.;:—–-])", "correction"),
        (r"(?:according to|per|going by) my (?:notes|records|calendar)"
         r"|my understanding is(?: that)?", "fyi ,"),
        (r"(?:will )?takes? place", "is"),
        (r"(?P<a>\w+) , who(?= is (?:now|(?:our|my|the) new) )", "; <a>"),
        (r"up (?:until|till)", "until"),
        (r"for (?:\w+ ){1,2}reasons", ","),
        (r"what i (?:said|wrote|told you) (?:\w+ ){0,2}?(?:was|is) (?:wrong|not \w+|a mistake)",
         "correction"),
        (r"(?:comes?|amounts?) to(?= [$€£]?\d)", "is"),
        (r"let (?P<a>(?:my|our) (?:\S+ ){1,4}?)(?:lapse|expire|run out)", "cancelled <a>"),
        (r"my (?P<a>(?:\S+ ){1,3}?(?:lessons|classes|sessions|membership|subscription))"
         r" (?:have |has )?(?:stopped|ended|finished|lapsed|expired)", "I quit <a>"),
        (r"(?:we|i) (?:have )?(?:called|broke|broken) off (?:the|our|my) engagement",
         "I am no longer engaged"),
        (r"(?:moved|migrated) (?P<a>(?:the|our) (?:\S+ ){1,3}?)off(?: of)? (?P<b>\S+)" + _END,
         "removed <b> from <a>"),
        (r"from (?:today|here on|this week)(?: on(?:wards?)?| out)?(?! to| until)", "from now on"),
        (r"(?<=\w+ed .*)(?:in|with) (?:the (?:last|latest)|this|today 's) (?:release|update)",
         ","),
        (r"(?P<a>slipped|moved|pushed|delayed) (?:by )?(?:a|\w+) (?:day|week|month)s?(?: ,)? to",
         "<a> to"),
        (r"warmed to", "come to like"),
        (r"(?:do|does) not (?:just|only|merely)", "also"),
        (r"(?:finished|completed|wrapped up) (?:the|our) (?:move|migration|switch)(?= from| to)",
         "switched"),
        (r"(?:went|gone)(?= from (?:\w+ly|\d\S*) )", "changed"),
        (r"(?:as of|since|starting with) (?:version |release |v)\d\S*", "now"),
        (r"we (?:have )?(?:agreed|decided) (?:\w+ ){0,3}?that", "update ,"),
        (r"^(?P<a>(?:\w+ ){1,3}?)let me go" + rf"(?= {_TIME}| [,.!]|$)", "I was fired from <a>"),
        (r"in a relationship with", "dating"),
        (r"i (?:have to|must|should) (?:admit|confess)(?: that)?(?= i never)", "correction ,"),
        (r"i think differently now", "update"),
        (r"(?:(?:we|i) (?:have )?|^)(?:changed|tweaked|updated|adjusted|reconfigured)"
         r" (?P<a>(?:the|our|my) (?:\S+ ){1,4}?)to"
         r"(?= (?:run|fire|start|use|expire|listen|retry|point|trigger|keep|allow) )",
         "<a> now does"),
        (r"re-?(?:enabled|activated)", "enabled"),
        (r"made redundant", "laid off"),
        (r"(?<!no longer |not )excludes", "does not include"),
        (r"(?<=\b(?:to|is|now|after|only) )an?"
         rf"(?= (?:minute|hour|day|week|fortnight|month|year|decade){_END})",
         "1"),
        (r"(?:someone|somebody) stole (?P<a>(?:my|our) (?:\w\S* ){0,2}?\w\S*)" + _END,
         "<a> was stolen"),
        (r"^(?P<a>(?:\w\S* ){1,4}?)(?:is|are) (?P<c>now|no longer|not) supported by"
         r" (?P<b>(?:the|our) (?:\w\S* ){0,2}?\w\S*)" + _END, "<b> does <c> support <a>"),
        (r"no more (?P<a>(?:\w\S* ){1,3}?)for me", "I gave up <a>"),
        (r"let (?P<a>(?:my|our) (?:\w\S* ){1,2}?)go(?= in | last |" + _END + ")", "dropped <a>"),
        (rf"my (?:term|time|stint|tenure) as (?P<a>(?:\w\S* ){{1,6}}?){_OVER}",
         "I stopped being <a>"),
        (r"(?P<a>\d\d?(?:st|nd|rd|th)) of (?:the|each|every) month", "<a>"),
        (r"(?P<a>the (?:\w\S* ){1,3}?)(?:had|has) nothing to do with"
         r" (?P<b>the (?:\w\S* ){0,2}?\w\S*)" + _END, "correction , <b> is not caused by <a>"),
        (rf"^(?P<a>(?:\w\S* ){{1,2}}?)support {_OVER}", "we dropped support for <a>"),
        (r"(?:was|has been) relicen[sc]ed", "is now licensed"),
        (r"i (?:have |am )?(?:started seeing|seeing|found|hired|got) a new (?P<a>\w+) [,:—–-]"
         r"(?= (?!i |she |he |it |they |and |but |so )(?:\S+ ){1,4}?[,.!])", "my <a> is now"),
        (r"(?:stepped (?:down|back|away)|retired) from(?= \w+ing )", "stopped"),
        (r"(?<!\b(?:away|year|years|week|weeks) )from (?:next (?:week|month|sprint)|tomorrow)"
         r"(?: on(?:wards?)?)?(?! to| until)", "from now on"),
        (r"(?<=^(?:\S+ )*i (?:have|own) .*(?:named|called) \S+ (?:, )?)and(?= (?:an?|two) )",
         "and I have"),
        (r"(?<=^(?:\S+ )*we (?:have|own) .*(?:named|called) \S+ (?:, )?)and(?= (?:an?|two) )",
         "and we have"),
        (rf"{_WITHDRAWING} (?:me |my )?(?P<a>\w+ing)(?= (?:an?|in|at|to|for|on|with) )",
         "correction , I am not <a>"),
        (rf"{_WITHDRAWING} (?P<a>(?:the|our|my) (?:\w\S* ){{1,5}}?)being",
         "correction , <a> is not"),
        (rf"{_WITHDRAWING} (?P<a>(?:the|our|my) (?:\w\S* ){{1,5}}?)(?P<b>\w+ing)"
         r"(?= (?:\w+ly|an?|the|in|at|to|on|\d\S*) )", "correction , <a> does not <b>"),
        (rf"(?:our|the) {_TIE} (?P<a>(?:\S+ ){{1,5}}?){_OVER}", "we gave up <a>"),
        (rf"my {_TIE} (?P<a>(?:\S+ ){{1,5}}?){_OVER}", "I gave up <a>"),
        (rf"my (?P<a>\w+ing (?:at|for|with) (?:\S+ ){{1,4}}?){_OVER}", "I stopped <a>"),
        (r"(?<=(?:was|were|been) )(?:taken (?:offline|down|out of service)|switched off for good)",
         "discontinued"),
        (r"(?:we (?:have )?)?(?:dropped|removed) (?P<a>(?:\S+ ){1,3}?)support (?:from|in)"
         r" (?P<b>(?:\S+ ){0,3}?\S+)" + _END, "<b> no longer supports <a>"),
        (r", (?:just )?(?:in case|if) (?:that|it|this|you|anyone|anybody) (?:\S+ ){0,2}?"
         r"(?:matters?|helps?|useful|relevant|wondering|asks?|curious|interested|forgot|know)"
         r"(?: \w+){0,5}", ","),
        (r"every night(?! at)", "every day"),
        (r"i am sure(?: that)?(?= the | our )", "fyi ,"),
        (r"times? out (?:after|at|in)", "timeout is"),
    )
]  # fmt: skip
_NEGATIVE = regex.compile(
    r"un(?!der|i[ft]|veil|employ|chang|limit|install|load|pack)[a-z]{3,}(?:ed|able)"
)
_ARROWS = ("->", "→")


def plain_words(words: Words) -> list[Word]:
    """The words with each idiom rewritten. New words take the span of what they replace."""
    plain = _spell_out_arrow([part for word in words for part in _unhyphenate(word)])
    plain = _spell_out_negation(in_digits(plain))
    text = _joined(plain)
    for pattern, wording in _IDIOMS:
        if match := pattern.search(text):
            plain = _rewrite(plain, match, wording)
            text = _joined(plain)
    return plain


def _joined(words: Words) -> str:
    """Some marks are normalised to a space and an accent, which must not count as two words."""
    return " ".join("".join(low.split()) or "_" for low in lows(words))


def _unhyphenate(word: Word) -> list[Word]:
    """Parts "three-week" into a number and its unit."""
    number, _, unit = word.text.partition("-")
    if number.lower() not in NUMBER_WORDS or unit not in ("minute", "hour", "day", "week", "month"):
        return [word]
    cut = word.start + len(number)
    return [_word(number, word.start, cut), _word(unit, cut + 1, word.end)]


def _spell_out_negation(words: Words) -> list[Word]:
    """Reads "is unsigned" as "is not signed"."""
    plain: list[Word] = []
    for word in words:
        stated = lows(plain[-1:]) in (["is"], ["are"], ["am"], ["now"])
        if stated and _NEGATIVE.fullmatch(word.text) and word.low not in EXCLUSIVE:
            cut = word.start + 2
            plain += [_word("not", word.start, cut), _word(word.text[2:], cut, word.end)]
        else:
            plain.append(word)
    return plain


def _rewrite(words: list[Word], match: regex.Match[str], wording: list[str]) -> list[Word]:
    def place(group: int | str) -> slice:
        first = match.string.count(" ", 0, match.start(group))
        return slice(first, first + len(match[group].split()))

    whole = place(0)
    start, end = words[whole][0].start, words[whole][-1].end
    new: list[Word] = []
    for text in wording:
        new += words[place(text[1:-1])] if text.startswith("<") else [_word(text, start, end)]
    new = [Word(word.text, word.low, start, end) for word in new]
    return [*words[: whole.start], *new, *words[whole.stop :]]


def _word(text: str, start: int, end: int) -> Word:
    return Word(text, text.lower(), start, end)


def _spell_out_arrow(words: Words) -> list[Word]:
    """Reads "pool size: 20 -> 50" as "pool size has changed from 20 to 50"."""
    arrows = [index for index, word in enumerate(words) if word.text in _ARROWS]
    if len(arrows) != 1 or arrows[0] < 2:
        return list(words)
    arrow = arrows[0]
    before = words[:arrow]
    colon = next((i for i in reversed(range(1, arrow - 1)) if words[i].low == ":"), None)
    figure = next((i for i in (arrow - 1, arrow - 2) if i and words[i].has_digit), None)
    cut = colon or figure
    after = [_word("to", words[arrow].start, words[arrow].end), *words[arrow + 1 :]]
    if cut is None or "from" in (word.low for word in before):
        return [*before, *after]
    name, old = before[:cut], before[cut + bool(colon) :]
    verb = ["from"] if name[0].low.endswith("ed") else ["has", "changed", "from"]
    return [*name, *(_word(text, old[0].start, old[0].end) for text in verb), *old, *after]
