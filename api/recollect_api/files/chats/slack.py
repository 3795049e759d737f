"""Slack's export: a folder for each channel, with a JSON file for each day."""

import html
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from recollect.errors import InvalidInput
from recollect.text.decoding import decode
from recollect_api.files.file import File
from recollect_api.files.records import parse
from recollect_api.files.turns import MEDIA, OTHER, Record, Turn, label, mapping, string

DAY = re.compile(r"\d{4}-\d\d-\d\d\.json", re.I)
_TIMESTAMP = re.compile(r"\d{10}\.\d{6}")
_REFERENCE = re.compile(r"<([@#!]?+)([^<>|]++)(?:\|([^<>]*+))?>")
_SAID = (None, "bot_message", "me_message", "thread_broadcast", "file_share", "file_comment")

Names = Mapping[str, str]
"""People's and channels' names, by their ids."""


def is_day(records: Sequence[Record]) -> bool:
    """Say whether these are the messages of a channel."""
    return bool(records) and all(
        string(value, "type") == "message" and _TIMESTAMP.fullmatch(string(value, "ts") or "")
        for value, _ in records
    )


def names_in(*listings: bytes | None) -> Names:
    """Read `users.json` and `channels.json`. Without them, an id stands for a name."""
    names = {}
    for listing in filter(None, listings):
        with suppress(InvalidInput, ValueError, TypeError):
            for one in parse(decode(listing)):
                if (id_ := string(one, "id")) and (name := _name(one)):
                    names[id_] = name
    return names


def turns(file: File, channel: str, records: Iterable[Record], names: Names) -> Iterator[Turn]:
    """Yield a day's messages. A thread is apart from its channel, and starts with its parent."""
    for message, _ in records:
        if not (stamp := label(message, "ts")) or message.get("subtype") not in _SAID:
            file.report.left_out[OTHER] += 1
            continue
        user, own = label(message, "user") or "", _name(mapping(message, "user_profile"))
        bot = label(message, "username") or label(mapping(message, "bot_profile"), "name")
        is_a_bot = bool(message.get("bot_id")) and not own and (user not in names or bool(bot))
        files, parent = message.get("files"), label(message, "thread_ts")
        file.report.count(len(files) if isinstance(files, list) else 0, MEDIA)
        yield Turn(
            id=f"{channel}/{stamp}",
            role="assistant" if is_a_bot else "user",
            text=_spelt_out("\n".join(_texts(message)), names),
            author=names.get(user) or own or bot or user or "Slack",
            time=stamp,
            thread=f"slack:{channel}/{parent}" if parent else f"slack:{channel}",
            title=f"#{channel}",
        )


def _texts(message: dict[str, Any]) -> Iterator[str]:
    if text := string(message, "text"):
        yield text
    # An app often says all in its blocks or attachments. Otherwise they repeat or preview the text.
    for name in ("attachments", "blocks") if not text or message.get("bot_id") else ():
        for part in message[name] if isinstance(message.get(name), list) else ():
            said = [string(part, field) for field in ("pretext", "title", "text")]
            said = [*filter(None, [*said, string(mapping(part, "text"), "text")])]
            yield from (one for one in said or [string(part, "fallback")] if one and one != text)


def _spelt_out(text: str, names: Names) -> str:
    def spelling(found: re.Match[str]) -> str:
        sign, target, shown = found.groups()
        if not sign:
            address = target.removeprefix("mailto:")
            return f"{shown} ({address})" if shown and shown not in address else address
        name = (names.get(target) or shown or target).lstrip("@")
        return f"#{name}" if sign == "#" else name if "^" in target and shown else f"@{name}"

    return html.unescape(_REFERENCE.sub(spelling, text))


def _name(user: object) -> str | None:
    profile = mapping(user, "profile")
    return label(user, "real_name") or label(profile, "real_name") or label(user, "name")
