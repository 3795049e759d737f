"""Telling what a message's sender wrote from what they quote or forward."""

import re
from typing import NamedTuple

_FORWARDED_SUBJECT = re.compile(
    r"\s*+(?:\[[^\]]{0,40}\] ?)?(?:fwd?|wg|tr|rv|enc|i|vb|转发) ?[:：]", re.I
)
_REPLY_SUBJECT = re.compile(
    r"\s*+(?:\[[^\]]{0,40}\] ?)?(?:re|aw|sv|vs|antw|odp|r|回复) ?[:：]", re.I
)
_FORWARD = re.compile(
    r"(?:-{2,20} ?)?(?:begin )?(?:forwarded message|weitergeleitete nachricht|message transféré"
    r"|mensaje reenviado)(?: ?-{2,20}|:)",
    re.I,
)
# Outlook does not mark what it quotes. It starts it with a rule, or with the message's headers.
_ORIGINAL = re.compile(r"-{3,20} ?[^\W\d][^-\n]{5,40}? ?-{3,20}|_{20,200}")
_FROM = re.compile(r"\*{0,2}(?:from|von|de|van|da|fra|från|od|от|发件人|差出人) ?[:：]", re.I)
_HEADER = re.compile(r"\*{0,2}[^\W\d][\w -]{0,15} ?[:：]")
_DATED_OR_ADDRESSED = re.compile(r"[@\d]")
_WROTE = re.compile(
    r"wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|写道", re.I
)
_LONGEST_ATTRIBUTION = 300


class Parts(NamedTuple):
    own: str
    forwarded: str
    quoted: int
    """How many quotations of earlier messages were left out."""


def split(body: str, subject: str, is_a_reply: bool) -> Parts:
    """Part a body. Answers between the quotations are kept, and so is a signature."""
    lines, is_forwarded = body.split("\n"), bool(_FORWARDED_SUBJECT.match(subject))
    is_a_reply = is_a_reply or bool(_REPLY_SUBJECT.match(subject))
    own: list[str] = []
    quoted, in_quotation = 0, False
    for at, line in enumerate(lines):
        bare = line.strip()
        says_forwarded = bool(_FORWARD.fullmatch(bare.lstrip("> ") if is_forwarded else bare))
        if says_forwarded or _opens_a_message(lines, at):
            # What is no reply has nothing in its thread that it could be repeating.
            if says_forwarded or is_forwarded or not is_a_reply:
                return Parts(_tidy(own), _tidy(lines[at:]), quoted)
            return Parts(_tidy(own), "", quoted + 1)
        if bare.startswith(">") and not in_quotation:
            in_quotation = not is_forwarded and (_drop_attribution(own) or is_a_reply)
            quoted += in_quotation
        in_quotation &= not bare or bare.startswith(">")
        if not in_quotation or not bare:
            own.append(line)
    return Parts(_tidy(own), "", quoted)


def _opens_a_message(lines: list[str], at: int) -> bool:
    has_a_rule = _ORIGINAL.fullmatch(lines[at].strip()) is not None
    if not has_a_rule and not _FROM.match(lines[at].strip()):
        return False
    following = [*filter(None, map(str.strip, lines[at + has_a_rule : at + 10]))][:4]
    headers = [line for line in following if _HEADER.match(line)]
    is_dated = any(_DATED_OR_ADDRESSED.search(line) for line in headers)
    return len(headers) >= 3 and bool(_FROM.match(following[0])) and is_dated


def _drop_attribution(own: list[str]) -> bool:
    """Take away a last line such as "On Monday, Ana wrote:", which may have been wrapped."""
    end = len(own)
    while end > max(len(own) - 3, 0) and not own[end - 1].strip():
        end -= 1
    last = own[end - 1].strip() if end else ""
    if not last.endswith((":", "：")) or len(last) > _LONGEST_ATTRIBUTION:
        return False
    if not _WROTE.search(last) and "@" not in last:
        return False
    above = own[end - 2] if end > 1 else ""
    is_wrapped = not re.search(r"\d", last) and re.search(r"\d:\d\d", above)
    del own[end - 1 - bool(is_wrapped) :]
    return True


def _tidy(lines: list[str]) -> str:
    return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")
