"""A Cursor agent transcript. Its only times are those that Cursor writes into the prompts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta, timezone

from recollect.text.dates import MONTHS
from recollect_api.files.file import File
from recollect_api.files.turns import INJECTED, OTHER, Record, Turn, mapping, string, texts

_STAMP = re.compile(
    r"<timestamp>\w{1,9}, (\w{3})\w{0,6} (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M"
    r" \(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)</timestamp>"
)
_NOT_TYPED = ("<timestamp>", "<system_", "<user_info>", "<attached_files>")


def is_log(records: Sequence[Record]) -> bool:
    """Say whether these records open a transcript, whose messages hold nothing but their blocks."""
    return any(
        isinstance(mapping(value, "message").get("content"), list)
        and value.keys() == {"role", "message"}
        and value["role"] in ("user", "assistant")
        for value, _ in records
    )


def turns(file: File, records: Iterable[Record]) -> Iterator[Turn]:
    """Yield the messages, each by its line, and each with the time of the latest prompt."""
    left_out, time = file.report.left_out, None
    for place, (value, line) in enumerate(records, 1):
        role = string(value, "role")
        if role not in ("user", "assistant"):
            left_out[OTHER] += 1
            continue
        whole = "\n\n".join(texts(mapping(value, "message").get("content"), left_out))
        if role == "assistant":
            yield Turn(str(line or place), role, whole, "Cursor", time, line=line)
            continue
        time, text = _time(whole) or time, _typed(whole)
        if text != whole:
            left_out[INJECTED] += 1
        yield Turn(str(line or place), role, text, None, time, line=line)


def _typed(prompt: str) -> str:
    _, opened, rest = prompt.partition("<user_query>")
    if opened:
        return rest.rsplit("</user_query>", 1)[0]
    return "" if prompt.lstrip().startswith(_NOT_TYPED) else prompt


def _time(prompt: str) -> str | None:
    """Read a stamp such as "Sunday, Aug 2, 2026, 8:16 PM (UTC+5:30)"."""
    if not (stamp := _STAMP.search(prompt.partition("<user_query>")[0])):
        return None
    month, day, year, hour, minute, half, sign, hours, minutes = stamp.groups("0")
    offset = timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if sign == "-" else 1)
    try:
        clock = int(hour) % 12 + 12 * (half == "P"), int(minute)
        date = int(year), MONTHS[month.lower()], int(day)
        return datetime(*date, *clock, tzinfo=timezone(offset)).isoformat()
    except (KeyError, ValueError):
        # The reader of dates then warns of it.
        return stamp[0]
