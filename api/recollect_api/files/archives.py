"""Zip archives, whose headers may lie about how much they unpack to."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from recollect.errors import InvalidInput
from recollect_api.files.file import File, check_size, read_at_most


@contextmanager
def opened(file: File, kind: str) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(file.stream) as archive:
            yield archive
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError):
        raise InvalidInput(f"is damaged, or not a {kind} file") from None


def unpack(archive: zipfile.ZipFile, members: list[zipfile.ZipInfo], limit: int) -> Iterator[bytes]:
    """`limit` is for all of them together."""
    check_size(sum(member.file_size for member in members), limit, "unpacks to")
    for member in members:
        if member.flag_bits & 1:
            raise InvalidInput("is encrypted; save a copy without its password")
        # Python unpacks the other methods without a bound.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInput("is compressed by an unusual method; zip it again")
        with archive.open(member) as stream:
            yield read_at_most(stream, limit, "unpacks to")
