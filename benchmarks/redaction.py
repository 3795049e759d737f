"""Measures redaction on public text: what it takes there, and whether planted credentials go whole.

python -m benchmarks.redaction --data DATA [--show]
"""

import argparse
import json
import random
import re
import shlex
import string
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.public_text import texts_by_set
from benchmarks.reporting import print_table, write_report
from recollect.text.secrets import redact

_MARKER = re.compile(r"\[REDACTED:\w+\]")
_ALPHANUMERIC = string.ascii_letters + string.digits
_SYNTAXES = Path(__file__).parent / "cases" / "credential_syntaxes.json"
_AROUND = 300


def _drawn(chance: random.Random, alphabet: str, least: int, most: int) -> str:
    return "".join(chance.choices(alphabet, k=chance.randint(least, most)))


def credentials(chance: random.Random, words: list[str]) -> dict[str, str]:
    """Return one new credential of each sort."""
    word, number = chance.choice(words).title(), chance.randint(10, 9999)
    return {
        "chosen": f"{word}{number}{chance.choice(['', '', '!', '#', 'x', '$'])}",
        "alphanumeric": _drawn(chance, _ALPHANUMERIC, 12, 32),
        "symbols": _drawn(chance, _ALPHANUMERIC + "!@#$%^&*-_+=?/", 12, 24),
        "punctuation": _drawn(chance, _ALPHANUMERIC + string.punctuation, 12, 24),
        "phrase": " ".join(chance.sample(words, 4)),
        "hex": _drawn(chance, "0123456789abcdef", 32, 64),
        "base64": _drawn(chance, _ALPHANUMERIC + "+/", 39, 43) + "=",
    }


_ESCAPES: dict[str, Callable[[str], str]] = {
    "none": str,
    "json": lambda value: json.dumps(value)[1:-1],
    "json twice": lambda value: json.dumps(json.dumps(value)[1:-1])[1:-1],
    "xml": lambda value: escape(value, {'"': "&quot;"}),
    "sql": lambda value: value.replace("'", "''"),
    "shell": lambda value: shlex.quote(f" {value}")[2:-1],
}


def taken(text: str, redacted: str) -> Iterator[tuple[str, str]]:
    """Yield what stands before each marker, and the start of what the marker replaced."""
    position = 0
    for kept in _MARKER.split(redacted)[:-1]:
        position = max(text.find(kept.lstrip("\r\n"), position), position) + len(
            kept.lstrip("\r\n")
        )
        yield text[max(position - 40, 0) : position], text[position : position + 50]


def on_public_text(sets: dict[str, list[str]], show: bool) -> dict[str, dict[str, object]]:
    """Return each set's count of redactions. With `show`, print each for a reader to judge."""
    rows: dict[str, dict[str, object]] = {}
    for name, texts in sets.items():
        start = time.process_time()
        results = [redact(text)[0] for text in texts]
        seconds, size = time.process_time() - start, sum(map(len, texts))
        pairs = zip(texts, results, strict=True)
        found = [one for text, result in pairs if text != result for one in taken(text, result)]
        for before, value in found if show else ():
            print(f"{name}: {before!r} >>> {value!r}")
        rows[name] = {"characters": size, "redactions": len(found), "seconds": round(seconds, 2)}
    return rows


def planted(
    sets: dict[str, list[str]], each: int, seed: int, show: bool
) -> dict[str, Counter[str]]:
    """Return the outcomes of planting credentials, by family of syntax and by sort."""
    chance = random.Random(seed)
    hosts = [[text for text in texts if len(text) > 40] for texts in sets.values()]
    prose = " ".join(text for texts in hosts for text in texts[:200])
    words = sorted(set(re.findall(r"\b[a-z]{5,9}\b", prose)))
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for family in json.loads(_SYNTAXES.read_text()):
        for syntax in family["syntaxes"] * each:
            for sort in family["sorts"]:
                value = _ESCAPES[family["escape"]](credentials(chance, words)[sort])
                before, after = _surroundings(chance, hosts, inline=family["inline"])
                left, right = syntax.split("§")
                result = redact(before + left + value + right + after)[0]
                outcome = _outcome(result, before + left, value, right + after)
                for row in ("All", family["name"], f"Sort: {sort}"):
                    outcomes[row][outcome] += 1
                if show and outcome != "whole":
                    shown = result[len(before) :][: len(syntax) + len(value) + 20]
                    print(f"{outcome}: {left + value + right!r} -> {shown!r}")
    return outcomes


def _surroundings(
    chance: random.Random, hosts: list[list[str]], *, inline: bool
) -> tuple[str, str]:
    """Return public text that holds no credential, cut in two at a space."""
    while True:
        text = chance.choice(chance.choice(hosts))
        cut = text.find(" ", chance.randrange(len(text)))
        before, after = text[max(cut - _AROUND, 0) : cut], text[cut + 1 : cut + _AROUND]
        if cut > 0 and not (redact(before)[1] or redact(after)[1]):
            gap = " " if inline else "\n"
            return before + gap, gap + after


def _outcome(result: str, before: str, value: str, after: str) -> str:
    if _MARKER.sub("\0", result) == f"{before}\0{after}":
        return "whole"
    if value in result:
        return "missed"
    return "part left" if result.startswith(before) and result.endswith(after) else "took more"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--each", type=int, default=20, help="for each syntax and sort")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each redaction and each fault")
    parser.add_argument("--out", type=Path, default=Path("reports/redaction"))
    options = parser.parse_args()
    sets = texts_by_set(options.data)
    public = on_public_text(sets, options.show)
    columns = ["whole", "part left", "took more", "missed"]
    rows = {
        name: {"planted": counts.total()}
        | {column: f"{counts[column] / counts.total():.1%}" for column in columns}
        for name, counts in sorted(planted(sets, options.each, options.seed, options.show).items())
    }
    print_table("Public text", public, ["characters", "redactions", "seconds"])
    print_table("Planted", rows, ["planted", *columns])
    write_report(options.out, {"seed": options.seed, "public": public, "planted": rows})


if __name__ == "__main__":
    main()
