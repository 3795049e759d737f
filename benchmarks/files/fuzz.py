"""Does each damaged file give text or a clear error, and soon?"""

import argparse
import io
import random
import re
import resource
import sys
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

from benchmarks.files.samples import NAMES, archive, sample
from benchmarks.reporting import print_table
from recollect.errors import InvalidInput, TooLarge
from recollect.models.sources import SourceInput
from recollect_api.files.file import Options, Report
from recollect_api.files.reading import read

SENTENCES = ["Zoë Müller signs the lease.", "It costs 5 €.", "The ferry leaves at noon."]
_PIECE = re.compile(rb'"[^"\n]{0,40}"|<[^<>]{0,80}>|\w+|.', re.S)
_ODD = [
    *(b"", b"null", b"[]", b"{}", b"true", b'""', b"-1", b"0", b"9" * 30, b"1e999", b'"99999999"'),
    *(b"\0", b"\xff", b"\n", b"\r", b"<", b">", b"&#x0;", b'"\\ud800"', b"=?x?b?=?=", b"[{}]"),
    "²".encode(),
]
_SLOW_S, _HUNGRY_KIB, _ADDRESS_SPACE = 5, 200_000, 6 * 2**30


def damaged(content: bytes, chance: random.Random) -> bytes:
    """Change a few pieces of a file, or of one member if it is an archive."""
    if content.startswith(b"PK") and chance.random() < 0.9:
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            members = {name: packed.read(name) for name in packed.namelist()}
        name = chance.choice([*members])
        return archive({**members, name: damaged(members[name], chance)})
    pieces = _PIECE.findall(content) or [b""]
    for _ in range(chance.randint(1, 3)):
        at, other = (chance.randrange(len(pieces)) for _ in range(2))
        pieces[at] = chance.choice([chance.choice(_ODD), pieces[other], pieces[at] * 2])
    return b"".join(pieces[: chance.randint(0, 20 * len(pieces))])


def outcome(name: str, content: bytes) -> str:
    """Read a file, and check the shape of its sources. Any other error is a reader's fault."""
    try:
        for source in read(f"/{name}", content, Options(), Report()):
            SourceInput.model_validate(source)
    except (InvalidInput, TooLarge):
        return "refused"
    return "read"


def _peak_kib() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _run(seeds: Mapping[str, bytes], rounds: int) -> dict[str, Counter[str]]:
    rows, places = dict[str, Counter[str]](), set()
    for name, content in seeds.items():
        counts, chance = rows.setdefault(Path(name).suffix, Counter()), random.Random(name)
        for _ in range(rounds):
            changed, started, peak = damaged(content, chance), time.process_time(), _peak_kib()
            try:
                counts[outcome(name, changed)] += 1
            except Exception as error:
                counts["crashed"] += 1
                if (place := traceback.extract_tb(error.__traceback__)[-1][:2]) not in places:
                    places.add(place)
                    print(name, *traceback.format_exception(error, limit=-3), file=sys.stderr)
            counts["slow"] += time.process_time() - started > _SLOW_S
            counts["hungry"] += _peak_kib() - peak > _HUNGRY_KIB
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.files.fuzz", description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", help="more files to start from")
    parser.add_argument("--rounds", type=int, default=1000, help="for each file")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (_ADDRESS_SPACE, _ADDRESS_SPACE))
    seeds = {name: sample(name, SENTENCES) for name in NAMES}
    rows = _run(seeds | {one.name: one.read_bytes() for one in arguments.files}, arguments.rounds)
    rows["all"] = sum(rows.values(), Counter[str]())
    print_table("format", rows, ["read", "refused", "crashed", "slow", "hungry"])
    if any(rows["all"][fault] for fault in ("crashed", "slow", "hungry")):
        sys.exit("a reader crashed, was slow or took much memory")


if __name__ == "__main__":
    main()
