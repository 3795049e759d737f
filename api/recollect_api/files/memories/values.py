"""The JSON values of a file that another tool has written, as one document or one to a line."""

import json
import re
from collections.abc import Iterator
from typing import Any

from recollect.errors import InvalidInput
from recollect_api.files.records import not_json

# Unlike a document's, these numbers are stored as numbers. JSON has no way to store NaN.
_DECODER = json.JSONDecoder(parse_constant=str, strict=False)
_BETWEEN = re.compile(r"[\s\ufeff]*+")


def values(text: str) -> Iterator[Any]:
    """Yield each top-level value. Nothing is imported from a file that is broken anywhere."""
    at = 0
    while (gap := _BETWEEN.match(text, at)) and gap.end() < len(text):
        try:
            value, at = _DECODER.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            raise InvalidInput(not_json(error)) from None
        except (RecursionError, ValueError):
            raise InvalidInput("is nested too deeply, or has a number that is too long") from None
        yield value
