"""Joining the words that were broken at the ends of lines."""

import regex

_BROKEN = regex.compile(
    r"(?<![\w/@.-])([\w-]{0,60}\p{L})([-‐\xad])([\n\f])(\p{L}[\w-]{0,60}+)([^\s]{0,60}+) ?"
)
_WORD = regex.compile(r"[\w-]++")
# After a hyphen, these show that a word's second half was left for later: "pre- and post-war".
_CONJUNCTIONS = {"and", "or", "to", "und", "oder", "bzw", "og", "och", "eller", "of", "en"}
_COMPOUND_STARTS = {"self", "well", "non", "cross", "half", "long", "short", "high", "low", "full"}
_COMPOUND_ENDS = {
    "based",
    "case",
    "driven",
    "free",
    "level",
    "specific",
    "term",
    "related",
    "aware",
}
_SHORTEST_WORD = 4


def joined_at_hyphens(text: str) -> str:
    """Move the second half of each broken word up to its first.

    The hyphen stays where the document's other words show that it belongs to the word.
    """
    if not _BROKEN.search(text):
        return text
    known = {*_WORD.findall(_BROKEN.sub(" ", text).casefold())}

    def join(found: regex.Match[str]) -> str:
        first, hyphen, end, second, rest = found.groups()
        left, right = first.casefold(), second.casefold()
        if left + right in known or hyphen == "\xad":
            return f"{first}{second}{rest}{end}"
        if right in _CONJUNCTIONS:
            return found[0]
        are_words = {left, right} <= known and min(len(left), len(right)) >= _SHORTEST_WORD
        is_compound = (
            f"{left}-{right}" in known
            or "-" in left + right
            or second[0].isupper() != first.isupper()
            or left in _COMPOUND_STARTS
            or right in _COMPOUND_ENDS
            or are_words
        )
        return f"{first}{'-' * is_compound}{second}{rest}{end}"

    return _BROKEN.sub(join, text)
