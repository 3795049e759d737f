"""Finding the nearest of many unit vectors, in about a byte for each of their numbers."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SHORTLIST = 2000
"""Up to twice this many vectors are all scored. Of more, their signs choose this many."""
_WORD = 64
_CHUNK = 8192


class Packed(NamedTuple):
    """Vectors as 8-bit numbers, and again as the side of a centre that each number lies on."""

    codes: NDArray[np.int8]
    steps: NDArray[np.float32]
    """By vector, what a code of 1 stands for."""
    signs: NDArray[np.uint64]
    """A row for each 64 dimensions, and a column for each vector."""
    centre: NDArray[np.float32]
    """Some models put all texts in one narrow cone, where plain signs would say little."""

    @classmethod
    def empty(cls, width: int) -> Self:
        signs = np.empty((-(-width // _WORD), 0), np.uint64)
        codes, steps = np.empty((0, width), np.int8), np.empty(0, np.float32)
        return cls(codes, steps, signs, np.zeros(width, np.float32))

    @property
    def size(self) -> int:
        return self.codes.nbytes + self.steps.nbytes + self.signs.nbytes

    def with_room(self, room: int) -> Self:
        more = room - len(self.steps)
        return self._replace(
            codes=np.pad(self.codes, ((0, more), (0, 0))),
            steps=np.pad(self.steps, (0, more)),
            signs=np.pad(self.signs, ((0, 0), (0, more))),
        )

    def put(self, places: list[int], vectors: NDArray[np.float32]) -> None:
        steps = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / 127
        self.codes[places], self.steps[places] = np.rint(vectors / steps[:, None]), steps
        self.signs[:, places] = _bits(vectors > self.centre).T

    def recentred(self, held: int) -> Self:
        """On the mean of the first `held` vectors."""
        chunks = [slice(at, min(at + _CHUNK, held)) for at in range(0, held, _CHUNK)]
        centre = sum(self._unpacked(chunk).sum(axis=0) for chunk in chunks) / held
        signs = np.zeros_like(self.signs)
        for chunk in chunks:
            signs[:, chunk] = _bits(self._unpacked(chunk) > centre).T
        return self._replace(signs=signs, centre=np.asarray(centre, np.float32))

    def shortlist(
        self, vector: NDArray[np.float32], held: int, among: NDArray[np.intp] | None, size: int
    ) -> NDArray[np.intp]:
        """About `size` places, `among` these or the first `held`, that should hold the nearest."""
        if (held if among is None else len(among)) <= 2 * size:
            return np.arange(held) if among is None else among
        offset = vector - self.centre
        # A sign counts three times where the query's number is among the larger half.
        sides, large = _bits(np.array([offset > 0, np.abs(offset) > np.median(np.abs(offset))]))
        apart = np.zeros(held, np.uint16)
        for word, side, heavy in zip(self.signs, sides, large, strict=True):
            differing = word[:held] ^ side
            count = np.bitwise_count(differing)
            differing &= heavy
            apart += count + 2 * np.bitwise_count(differing)
        if among is not None:
            apart = apart[among]
        near = np.flatnonzero(apart <= np.partition(apart, size)[size])
        return near if among is None else among[near]

    def cosines(
        self, vector: NDArray[np.float32], places: NDArray[np.intp]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """The least and the most that each can be, at five deviations of the rounding."""
        steps = self.steps[places]
        rough = np.vecdot(self.codes.take(places, axis=0).astype(np.float32), vector) * steps
        return rough - 1.5 * steps, rough + 1.5 * steps

    def _unpacked(self, chunk: slice) -> NDArray[np.float32]:
        return np.multiply(self.codes[chunk], self.steps[chunk, None], dtype=np.float32)


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % (_WORD // 8)))).view(np.uint64)
