"""A meeting's or a film's captions, in WebVTT or SRT."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from recollect.errors import InvalidInput
from recollect_api.files.file import File, Source
from recollect_api.files.outline import joined, plain, squeezed
from recollect_api.files.turns import Sources, Turn

_CLOCK = r"(?:(\d{1,3}):)?(\d\d?):(\d\d?)(?:[.,]\d{1,3})?"
_TIMING = re.compile(rf"[ \t]*+{_CLOCK}[ \t]*+-->[ \t]*+{_CLOCK}")
_VOICE = re.compile(r"<v(?:\.[^\s<>]{1,100})?\s([^<>]{1,200})>", re.I)
_TAG = re.compile(r"</?(?:[a-z]{1,4}(?:[ .][^<>]{0,200})?|[\d:.]{5,13})>|\{\\[^{}]{0,100}\}", re.I)
_NAMED = re.compile(r"(?:>> |- )?(?:([^\W\d_][^:.!?\n]{0,50}):|\[([^\[\]]{1,50})\]:) ")
# Zoom and Teams put a meeting's start into the name of its file.
_DATED = re.compile(
    r"(?<!\d)(20\d\d)[-_.]?([01]\d)[-_.]?([0-3]\d)"
    r"(?:[-_ T]([0-2]\d)[-_.:]?([0-5]\d)[-_.:]?([0-5]\d))?"
)
_NAMELESS = re.compile(r"(?:unknown )?(?:speaker|participant|guest|spk)[ _]?\w{0,2}", re.I)
_PAUSE_S, _INTERRUPTION_S, _TURN_CHARS = 20, 2, 1000


@dataclass
class _Speech:
    speaker: str | None
    start: int
    end: int
    line: int
    texts: list[str]
    size: int = 0

    @property
    def is_finished(self) -> bool:
        return self.texts[-1].endswith((".", "!", "?", "…", "。", "—"))


def read(file: File) -> Iterator[Source]:
    """Captions that name no speaker are one document, since nobody is known to be their "I"."""
    speeches, began = _speeches(_with_speakers([*_cues(file.text())])), _start(file.path.name)
    if not any(one.speaker for one in speeches):
        text = joined((plain(" ".join(one.texts)) for one in speeches), "\n\n")
        yield file.document("captions", text, occurred_at=began and f"{began.isoformat()}+00:00")
        return
    turns = (
        Turn(
            id=str(timedelta(seconds=one.start)),
            role="user",
            text=" ".join(one.texts),
            author=_author(one.speaker or "Unknown speaker", file),
            time=(began + timedelta(seconds=one.start)).isoformat() if began else None,
            line=one.line,
        )
        for one in speeches
    )
    yield from Sources(file).of(turns)


def _author(speaker: str, file: File) -> str:
    """The first speaker of one meeting is not the first speaker of the next."""
    return f"{speaker} in {file.path.stem[:100]}" if _NAMELESS.fullmatch(speaker) else speaker


def _cues(text: str) -> Iterator[_Speech]:
    """Yield what each voice says in each cue. Ids, notes and styles stand before a timing."""
    lines, last = text.split("\n"), ""
    timings = [(at, found) for at, line in enumerate(lines) if (found := _TIMING.match(line))]
    if not timings and not text.lstrip().upper().startswith("WEBVTT"):
        raise InvalidInput("has no cue, such as 00:00:01,000 --> 00:00:03,000")
    for (at, timing), (end, _) in zip(
        timings, [*timings[1:], (len(lines) + 1, None)], strict=False
    ):
        body = lines[at + 1 : end]
        # The line before the next timing is its id, whether or not a blank line came first.
        if body and end <= len(lines) and (body[-1].strip().isdigit() or body[-2:-1] == [""]):
            body.pop()
        blocks = ([*block] for filled, block in groupby(body, bool) if filled)
        said = [one for block in blocks if not block[0].startswith("NOTE") for one in block]
        # Automatic captions show each line twice, as it scrolls up.
        shown = [squeezed(_TAG.sub("", one)) for one in said]
        fresh = said[1:] if shown[:1] == [last] and len(last) > 12 else said
        last = next(filter(None, shown[::-1]), last)
        hours, minutes, seconds, *until = (int(one or 0) for one in timing.groups())
        span = hours * 3600 + minutes * 60 + seconds, until[0] * 3600 + until[1] * 60 + until[2]
        voices = [None, *_VOICE.split(" ".join(fresh))]
        for voice, words in zip(voices[::2], voices[1::2], strict=True):
            if words := squeezed(html.unescape(_TAG.sub("", words or ""))):
                yield _Speech(voice and squeezed(html.unescape(voice)), *span, at + 1, [words])


def _with_speakers(cues: list[_Speech]) -> list[_Speech]:
    """Take a name before a colon for the speaker's, if most cues or sentences start with one."""
    names = [None if cue.speaker else _NAMED.match(cue.texts[0]) for cue in cues]
    if 2 * sum(map(bool, names)) < sum(cue.is_finished for cue in cues) or not (names and names[0]):
        return cues
    speaker = None
    for cue, name in zip(cues, names, strict=True):
        if name:
            speaker, cue.texts = name[1] or name[2], [cue.texts[0][name.end() :]]
        cue.speaker = cue.speaker or speaker
    return cues


def _speeches(cues: list[_Speech]) -> list[_Speech]:
    """Join each speaker's cues, also where another's words came in the middle of a sentence."""
    speeches, latest = list[_Speech](), dict[str | None, _Speech]()
    for cue in cues:
        if (own := latest.get(cue.speaker)) and _goes_on(own, cue, own is speeches[-1]):
            own.texts += cue.texts
            own.end, own.size = cue.end, own.size + len(cue.texts[0])
        else:
            speeches.append(cue)
            latest[cue.speaker] = cue
    return speeches


def _goes_on(speech: _Speech, cue: _Speech, is_the_last: bool) -> bool:
    pause = cue.start - speech.end
    if not is_the_last:
        return not speech.is_finished and pause <= _INTERRUPTION_S and cue.texts[0][:1].islower()
    return pause <= _PAUSE_S and speech.size < _TURN_CHARS * (1 if speech.is_finished else 3)


def _start(name: str) -> datetime | None:
    with suppress(ValueError):
        if found := _DATED.search(name):
            return datetime(*(int(one or 0) for one in found.groups()))  # type: ignore[arg-type]  # noqa: DTZ001
    return None
