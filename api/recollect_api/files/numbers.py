"""The numbers of a list's items, in letters, Roman numerals or digits."""

_ROMAN = {
    1000: "m",
    900: "cm",
    500: "d",
    400: "cd",
    100: "c",
    90: "xc",
    50: "l",
    40: "xl",
    10: "x",
    9: "ix",
    5: "v",
    4: "iv",
    1: "i",
}
_LARGEST = 3999


def spelt(number: int, kind: str) -> str:
    """Write a number as the kind `a`, `A`, `i` or `I` does, or else in digits."""
    if kind not in ("a", "A", "i", "I") or not 0 < number <= _LARGEST:
        return str(number)
    text = ""
    if kind in "aA":
        while number:
            number, letter = divmod(number - 1, 26)
            text = chr(ord("a") + letter) + text
    else:
        for value, numeral in _ROMAN.items():
            count, number = divmod(number, value)
            text += numeral * count
    return text.upper() if kind.isupper() else text
