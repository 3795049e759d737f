"""The zip archive in which ChatGPT or Claude exports its conversations."""

import re
from collections.abc import Iterator

from recollect.errors import InvalidInput, TooLarge
from recollect.text.decoding import decode
from recollect_api.files import archives, json_files, transcripts
from recollect_api.files.file import BULK_BYTES, File, NothingToRead, Source
from recollect_api.files.turns import Sources

# A large export is split into numbered files.
_CONVERSATIONS = re.compile(r"(?:.*/)?conversations(?:-\d+)?\.json", re.I)


def read(file: File) -> Iterator[Source]:
    sources = Sources(file)
    with archives.opened(file, "zip") as archive:
        names = sorted(set(filter(_CONVERSATIONS.fullmatch, archive.namelist())))
        if not names:
            raise NothingToRead("not a chat export; unpack it first")
        if others := sum(not one.is_dir() for one in archive.infolist()) - len(names):
            file.report.left_out["other files in exports"] += others
        for name in names:
            (text,) = map(decode, archives.unpack(archive, [archive.getinfo(name)], BULK_BYTES))
            try:
                yield from sources.of(transcripts.turns(file, json_files.items(text)))
            except (InvalidInput, TooLarge) as error:
                file.report.problems.append(f"{name}: {error}")
