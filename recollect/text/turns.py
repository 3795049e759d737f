"""What sort of thing a conversation's turn does, as far as its wording shows."""

import re

ASKS, TELLS_OF_SELF, TELLS_A_TIME = 1, 2, 4
_SIGNS = {
    ASKS: re.compile("[?？]"),
    TELLS_OF_SELF: re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b"),
    TELLS_A_TIME: re.compile(
        r"\b(?:yesterday|tomorrow|recently|ago|the other day"
        r"|(?:last|next|this) (?:night|morning|week|weekend|month|year|[a-z]{3,6}day))\b",
        re.IGNORECASE,
    ),
}


def traits(text: str) -> int:
    """One bit for each."""
    return sum(bit for bit, sign in _SIGNS.items() if sign.search(text))
