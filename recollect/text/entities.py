"""Which of a passage's names are entities: those of things, and not the words of a program.

Code is full of capitals and identifiers that tie unrelated files together, so only the names that
someone has coined count there. Its comments are prose.
"""

from collections.abc import Container, Sequence

import regex

from recollect.text import names
from recollect.text.markup import Plain
from recollect.text.names import Name
from recollect.text.sentences import Span
from recollect.text.words import Word

_COMMENT = regex.compile(r"(?:^[ \t]*+(?:#|//|/?\*|--)|[ ]{2}#)[ ].*+", regex.M)
_HEADING = regex.compile(r"^#{1,6}[ \t].*+", regex.M)
# Words joined into one name, of which some letter is small, or a name with a number in a series.
_COINED = regex.compile(
    r"(?!(?:self|this|cls)\.)(?=.*\p{Ll})(?=.*?(?:\p{Ll}\p{Lu}|\w{2}[-_./]\w{2})).*+|\p{Lu}{2,}-\d+"
)


def entities_in(plain: Plain, read: Sequence[Word], lower_case: Container[str]) -> list[Name]:
    """Return each place of an entity's name in a passage.

    `read` is its words. `lower_case` holds the words that its source also writes in lower case,
    which a heading or the label of a link capitalises only for show.
    """
    text, code = plain.text, [plain.from_written(*span) for span in plain.code]
    comments = [match.span() for match in _COMMENT.finditer(text)] if code else []
    headings = [match.span() for match in _HEADING.finditer(text)]
    headings += [plain.from_written(link.start, link.end) for link in plain.links]
    found = []
    for name in names.proper_names(text, read, lower_case):
        spelling = text[name.start : name.end]
        if _is_in(name, code):
            counts = _is_in(name, comments) or (" " not in spelling and _COINED.fullmatch(spelling))
        elif _is_in(name, headings):
            capitalised = (word.lower() for word in spelling.split() if word.istitle())
            counts = not any(word in lower_case for word in capitalised)
        else:
            counts = True
        if counts:
            found.append(name)
    return found


def _is_in(name: Name, spans: Sequence[Span]) -> bool:
    return any(start <= name.start < end for start, end in spans)
