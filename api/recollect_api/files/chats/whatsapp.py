"""WhatsApp's export of one chat, whose dates are spelt as the phone's locale spells them."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from recollect.errors import InvalidInput
from recollect_api.files.file import BULK_BYTES, DateOrder, File, Source
from recollect_api.files.turns import MEDIA, OTHER, Sources, Turn

_MARK = "\u200e"
_STAMP = re.compile(
    r"""^[\u200e\u200f\ufeff]?(?P<bracket>\[)?
    (?P<a>\d{1,4})(?P<separator>[./-])[ ]?(?P<b>\d\d?)[./-][ ]?(?P<c>\d{1,4})\.?,?\s
    (?P<before>上午|下午|午前|午後|오전|오후)?\s?
    (?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?
    (?:\s?(?P<after>[ap])\.?\s?m\.?)?(?(bracket)\]|\s[-–])[ \xa0]""",
    re.M | re.X | re.I,
)
_SPEAKER = re.compile(r'([^:\n"“]{1,60}):[ \xa0]')
# Android puts these in angle brackets, in the phone's language.
_PLACEHOLDER = re.compile(r"<[^<>\n]{1,40}>|\S{1,200} \(file attached\)")
_DELETED = re.compile(r"(?:This message was deleted|You deleted this message)\.?|null")
_EDITED = re.compile(r" \u200e?<This message was edited>\Z")
_CHAT_NAME = re.compile(r"WhatsApp[ -]Chat (?:with|mit|-) (.+)", re.I)
_LOG_LEVELS = {"debug", "info", "notice", "warn", "warning", "error", "fatal", "trace", "critical"}
_SAMPLE_CHARS = 20_000


def is_chat(text: str) -> bool:
    """Say whether a text is a chat, and not a log whose lines start alike."""
    sample = text[:_SAMPLE_CHARS].lstrip()
    speakers = [_SPEAKER.match(sample, stamp.end()) for stamp in _STAMP.finditer(sample)]
    names = [one[1].strip(_MARK + "~ \u202f") for one in speakers if one]
    is_a_log = any(name.split(" ")[0].lower().strip("[]") in _LOG_LEVELS for name in names)
    has_people = any(not name.islower() for name in names) and 3 * len(names) >= len(speakers)
    return bool(_STAMP.match(sample)) and has_people and not is_a_log


def read(file: File) -> Iterator[Source]:
    yield from Sources(file).of(turns(file, file.text(BULK_BYTES)))


def turns(file: File, text: str) -> Iterator[Turn]:
    """Yield the messages. Notices, such as who joined, are counted."""
    order, named = _order(file, text), _CHAT_NAME.fullmatch(file.path.stem)
    starts, line, counted = (one.start() for one in _STAMP.finditer(text)), 1, 0
    for start, end in pairwise([*starts, len(text)]):
        stamp, line, counted = (
            _STAMP.match(text, start),
            line + text.count("\n", counted, start),
            start,
        )
        assert stamp
        speaker = _SPEAKER.match(text, stamp.end(), end)
        said = _EDITED.sub("", text[speaker.end() : end].strip()) if speaker else ""
        # An iPhone starts whatever the speaker did not type with an invisible mark.
        if not speaker or _DELETED.fullmatch(said) or said.startswith(_MARK):
            file.report.left_out[MEDIA if stamp[0].startswith(_MARK) else OTHER] += 1
            continue
        first, _, caption = said.partition("\n")
        if _PLACEHOLDER.fullmatch(first):
            file.report.left_out[MEDIA] += 1
            said = caption
        if (moment := _moment(stamp, order)) is None:
            file.report.problems.append(f"line {line}: its date cannot be read as {order}")
            continue
        author = speaker[1].strip("\u200e\u202a\u202c\u202f\xa0~ ")
        id_ = f"{moment:%Y%m%dT%H%M%S}"
        title = named[1] if named else None
        yield Turn(id_, "user", said, author, moment.isoformat(), title=title, line=line)


def _order(file: File, text: str) -> DateOrder:
    """Work out whether the day or the month comes first, from all of the chat's dates."""
    stamps = [*{one.group("a", "b", "c"): one for one in _STAMP.finditer(text)}.values()]
    if not stamps:
        raise InvalidInput("has no line that starts with a date and a time, as a chat's do")
    orders: Sequence[DateOrder] = ("dmy", "mdy")
    days = {order: [_moment(one, order) for one in stamps] for order in orders}
    possible = [order for order in orders if None not in days[order]]
    if len(possible) == 1 or file.options.dates:
        return possible[0] if len(possible) == 1 else file.options.dates or "dmy"
    # No locale puts the month first and uses dots or hyphens.
    if days["dmy"] == days["mdy"] or stamps[0]["separator"] != "/" or not possible:
        return "dmy"
    rising = [order for order in orders if days[order] == sorted(filter(None, days[order]))]
    if len(rising) != 1:
        first = "/".join(stamps[0].group("a", "b", "c"))
        raise InvalidInput(f"the date {first!r} is ambiguous; pass --dates dmy or --dates mdy")
    return rising[0]


def _moment(stamp: re.Match[str], order: DateOrder) -> datetime | None:
    a, b, c, hour, minute = map(int, stamp.group("a", "b", "c", "hour", "minute"))
    day, month, year = (
        (c, b, a) if len(stamp["a"]) > 2 else (a, b, c) if order == "dmy" else (b, a, c)
    )
    if half := stamp["before"] or stamp["after"]:
        hour = hour % 12 + 12 * (half in ("p", "P", "下午", "午後", "오후"))
    try:
        year, second = year + 2000 * (year < 100), int(stamp["second"] or 0)
        return datetime(year, month, day, hour, minute, second)  # noqa: DTZ001
    except ValueError:
        return None
