"""A JSON or JSON Lines file: a transcript, an export of many conversations, or else a document."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

from recollect.errors import InvalidInput, TooLarge
from recollect.text.decoding import decode
from recollect_api.files import json_lines, transcripts
from recollect_api.files.agents.logs import reader_of
from recollect_api.files.chats import messenger, slack, telegram
from recollect_api.files.file import BULK_BYTES, DOCUMENT_BYTES, MIB, File, Source
from recollect_api.files.formats import by_suffix
from recollect_api.files.outline import joined
from recollect_api.files.records import DECODER, check_document, not_json, outline, parse
from recollect_api.files.turns import Record, Sources

_SPACE = re.compile(r"\s*")
_OPENS_A_LONG_VALUE = re.compile(r"\s*+[\[{][ \t]*\n|\s*+\[[^\n]*+(?<=[,{])\n")
_TWO_RECORDS = re.compile(r"\s*+\{[^\n]*\}[ \t]*\n\s*+\{")
# Each day's file of a folder needs the same long lists. An upload has none beside it.
_slack_names = lru_cache(maxsize=1)(slack.names_in)


def read(file: File) -> Iterator[Source]:
    """Either extension is found on either kind of file, so what the file holds decides."""
    text = decode(file.content(BULK_BYTES), records=True)
    if not text or text.isspace():
        return
    if _is_export(text):
        yield from Sources(file).of(transcripts.turns(file, items(text)))
        return
    if _is_lines(file, text):
        yield from json_lines.sources(file, text)
        return
    check_document(text)
    try:
        value = parse(text)
    except json.JSONDecodeError as error:
        raise InvalidInput(not_json(error)) from None
    records = [Record(one) for one in _as_list(value)]
    if telegram.is_export(value):
        yield from Sources(file).of(telegram.turns(file, value))
    elif messenger.is_export(value):
        yield from Sources(file).of(messenger.turns(file, value))
    elif slack.is_day(records[: json_lines.SAMPLE_RECORDS]):
        names = _slack_names(*map(file.beside, ("../users.json", "../channels.json")))
        channel = file.path.parent.name or "slack"
        yield from Sources(file).of(slack.turns(file, channel, records, names))
    elif turns := reader_of(records[: json_lines.SAMPLE_RECORDS]):
        yield from Sources(file).of(turns(file, records))
    elif transcripts.is_transcript(records):
        yield from Sources(file).of(transcripts.turns(file, records))
    else:
        yield file.document("json", joined(outline(value)).strip("\n"))


def _is_lines(file: File, text: str) -> bool:
    if (file.options.format or by_suffix(file.path)) == "jsonl":
        return not _OPENS_A_LONG_VALUE.match(text)
    return _TWO_RECORDS.match(text) is not None


def _is_export(text: str) -> bool:
    """Whether it lists a chat service's conversations, and so may be too large to parse whole."""
    with suppress(InvalidInput, TooLarge, StopIteration):
        return transcripts.is_exported(next(items(text)).value)
    return False


def items(text: str) -> Iterator[Record]:
    """The items of an array, parsed one at a time."""

    def after_space(at: int) -> int:
        return space.end() if (space := _SPACE.match(text, at)) else at

    at = after_space(0)
    try:
        if not text.startswith("[", at):
            raise json.JSONDecodeError("Expecting '['", text, at)
        at = after_space(at + 1)
        while not text.startswith("]", at):
            value, end = _item(text, at)
            yield Record(value)
            at = after_space(end)
            if not text.startswith((",", "]"), at):
                raise json.JSONDecodeError("Expecting ',' delimiter", text, at)
            at = after_space(at + (text[at] == ","))
        if (at := after_space(at + 1)) < len(text):
            raise json.JSONDecodeError("Extra data", text, at)
    except json.JSONDecodeError as error:
        raise InvalidInput(not_json(error)) from None


def _item(text: str, at: int) -> tuple[Any, int]:
    """Parsed from a slice, since a value can take many times the memory of its text."""
    for size in (DOCUMENT_BYTES >> 9, DOCUMENT_BYTES >> 5, DOCUMENT_BYTES):
        try:
            value, length = DECODER.raw_decode(text[at : at + size])
            return value, at + length
        except json.JSONDecodeError as error:
            cut_short = error.pos > size - 10 or error.msg.startswith("Unterminated")
            if not cut_short or at + size >= len(text):
                raise json.JSONDecodeError(error.msg, text, at + error.pos) from None
    raise TooLarge(f"holds a conversation of more than {DOCUMENT_BYTES // MIB} MiB")


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, dict) and not transcripts.is_transcript([Record(value)]):
        value = value.get("conversations", value)
    return value if isinstance(value, list) else [value]
