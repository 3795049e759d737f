"""A compound file with some streams at its root, which is what Outlook saves a message as."""

import struct
from collections.abc import Mapping

_END, _FREE, _FAT = 0xFFFFFFFE, 0xFFFFFFFF, 0xFFFFFFFD
_SECTOR, _MINI_SECTOR, _LARGE = 4096, 64, 4096


class _Chains:
    """Sectors, and the table that says which follows which."""

    def __init__(self, size: int) -> None:
        self._size, self.content, self.table = size, bytearray(), list[int]()

    def add(self, data: bytes) -> int:
        """Store some bytes, and return their first sector."""
        first, count = len(self.table), max(-(-len(data) // self._size), 1)
        self.table += [*range(first + 1, first + count), _END]
        self.content += data.ljust(count * self._size, b"\0")
        return first

    def packed_table(self, sectors: int) -> bytes:
        return struct.pack(f"<{len(self.table)}I", *self.table).ljust(sectors * _SECTOR, b"\xff")


def compound_file(streams: Mapping[str, bytes]) -> bytes:
    """Write the format's version 4, whose header has room for files of 400 MB."""
    small, large, entries = _Chains(_MINI_SECTOR), _Chains(_SECTOR), []
    for number, (name, data) in enumerate(streams.items(), 1):
        first = (large if len(data) >= _LARGE else small).add(data)
        following = number + 1 if number < len(streams) else _FREE
        entries.append(_entry(name, 2, following, _FREE, first, len(data)))
    root = _entry("Root Entry", 5, _FREE, 1, large.add(bytes(small.content)), len(small.content))
    small_table, directory = large.add(small.packed_table(1)), large.add(root + b"".join(entries))
    count = len(large.table) // (_SECTOR // 4 - 1) + 1
    table = range(len(large.table), len(large.table) + count)
    large.table += [_FAT] * count
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x9I",
        0x3E,
        4,
        0xFFFE,
        12,
        6,
        1,
        count,
        directory,
        0,
        _LARGE,
        small_table,
        1,
        _END,
        0,
    )
    header = (header + struct.pack(f"<{count}I", *table)).ljust(512, b"\xff").ljust(_SECTOR, b"\0")
    return header + large.content + large.packed_table(count)


def _entry(name: str, kind: int, following: int, child: int, first: int, size: int) -> bytes:
    spelt = name.encode("utf-16-le")
    fields = spelt, len(spelt) + 2, kind, 1, _FREE, following, child, first, size
    return struct.pack("<64sHBB3I36xIQ", *fields)
