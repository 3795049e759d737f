"""An estimate of the tokens that a text takes in a language model's prompt.

Models' tokenisers differ, so the estimate errs high. It is a sum over characters, which lets an
excerpt be fitted to a budget exactly.
"""

import math
from functools import lru_cache

QUARTERS = 4
"""To a token."""
_BY_UTF8_LENGTH = {2: 4, 3: 8, 4: 12}


def quarters(text: str) -> int:
    if text.isascii():
        return sum(text.encode().translate(_OF_ASCII))
    return sum(map(_of_character, text))


def count_tokens(text: str) -> int:
    return math.ceil(quarters(text) / QUARTERS)


@lru_cache(maxsize=8192)
def _of_character(char: str) -> int:
    if not char.isascii():
        return _BY_UTF8_LENGTH[len(char.encode(errors="surrogatepass"))]
    return 1 if char.islower() or char == " " else 4 if char.isdigit() else 3


_OF_ASCII = bytes(_of_character(chr(code)) for code in range(256))
