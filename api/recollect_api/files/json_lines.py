"""JSON Lines: a transcript, or else a document with each record on its own line."""

import json
from collections.abc import Iterator
from itertools import chain, islice

from recollect.errors import InvalidInput, TooLarge
from recollect_api.files import transcripts
from recollect_api.files.agents.logs import reader_of
from recollect_api.files.file import File, Source, check_size
from recollect_api.files.outline import joined
from recollect_api.files.records import check_document, not_json, parse, record_line
from recollect_api.files.turns import Record, Sources

SAMPLE_RECORDS = 50
_MOST_BROKEN = 1000


def sources(file: File, text: str) -> Iterator[Source]:
    """A transcript goes in without its broken lines, since its turns stand alone."""
    broken: list[str] = []
    rest = _records(text, broken)
    sample = list(islice(rest, SAMPLE_RECORDS))
    records = chain(sample, rest)
    if turns := reader_of(sample):
        yield from Sources(file).of(turns(file, records))
    elif transcripts.is_transcript(sample):
        yield from Sources(file).of(transcripts.turns(file, records))
    else:
        check_document(text, ",\n")
        rendered = joined(_lines(records))
        if not broken:
            yield file.document("jsonl", rendered)
    file.report.problems += broken


def _records(text: str, broken: list[str]) -> Iterator[Record]:
    """Only a line feed ends a record: a string may hold U+2028 and its like."""
    start, number = 0, 0
    while start < len(text):
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        # Files that were joined keep each one's byte-order mark.
        line, start, number = text[start:end].lstrip("\ufeff"), end + 1, number + 1
        if not line or line.isspace() or line.startswith(("#", "//")):
            continue
        try:
            check_size(len(line))
            yield Record(parse(line), number)
        except TooLarge as error:
            broken.append(f"line {number}: {error}")
        except json.JSONDecodeError as error:
            broken.append(not_json(error, number))
        except RecursionError:
            broken.append(f"line {number}: is nested too deeply")
        if len(broken) > _MOST_BROKEN:
            raise InvalidInput(f"{broken[0]}, and {_MOST_BROKEN:,} more lines")


def _lines(records: Iterator[Record]) -> Iterator[str]:
    written = 0
    for value, line in records:
        assert line is not None
        yield "\n" * (line - written - 1) + record_line(value)
        written = line
