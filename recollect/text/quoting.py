"""Text on its way into a prompt, and a model's text on its way out.

Every line of stored text starts with "> " and no other line does. There is no closing mark for
stored text to imitate, and nothing in it can start a line of its own.
"""

import json

from recollect.text.cleaning import one_line, printable

LONGEST_STRING = 120
THINKING, THOUGHT = "<think>", "</think>"


def quoted(text: str) -> str:
    """Return stored text with a quote mark at the start of each line."""
    return "> " + printable(text).replace("\n", "\n> ")


def string(text: str) -> str:
    """Return a name or a title as a short string that can stand inside a line."""
    return json.dumps(one_line(text, LONGEST_STRING), ensure_ascii=False)


def without_reasoning(answer: str) -> str:
    """Return an answer without the reasoning that some open models put before it."""
    return answer.partition(THOUGHT)[2] if answer.lstrip().startswith(THINKING) else answer
