"""Finding the nearest of many unit vectors, in about a byte for each of their numbers."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

SHORTLIST = 2000
"""Up to twice this many vectors are all scored. Of more, their signs choose this many."""
_WORD = 64
_CHUNK = 8192
# So many vectors' signs stay in the processor's cache between the steps of a scan.
_SCANNED_AT_ONCE = 32_768


class Signs(NamedTuple):
    """The side of a centre that each number of some vectors lies on."""

    bits: NDArray[np.uint64]
    """A row for each 64 dimensions, and a column for each vector."""
    centre: NDArray[np.float32]

    @property
    def held(self) -> int:
        return len(self.bits[0])

    def closest(self, vector: NDArray[np.float32], size: int) -> NDArray[np.intp]:
        """Return the columns of about `size` vectors whose signs differ least from this one's."""
        offset = vector - self.centre
        # A sign counts three times where the query's number is among the larger half.
        sides, large = _bits(np.array([offset > 0, np.abs(offset) > np.median(np.abs(offset))]))
        apart = np.empty(self.held, np.uint16)
        for at in range(0, self.held, _SCANNED_AT_ONCE):
            some = slice(at, at + _SCANNED_AT_ONCE)
            differing = self.bits[:, some] ^ sides[:, None]
            counts = np.bitwise_count(differing)
            differing &= large[:, None]
            counts += 2 * np.bitwise_count(differing)
            counts.sum(axis=0, dtype=np.uint16, out=apart[some])
        return np.flatnonzero(apart <= np.partition(apart, size)[size])


class QuantisedVectors(NamedTuple):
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

    @staticmethod
    def bytes_each(width: int) -> int:
        """Return the bytes of one vector, with signs for its Brain and for two sets of scopes."""
        return width + 4 + 3 * -(-width // _WORD) * _WORD // 8

    @property
    def size(self) -> int:
        return self.codes.nbytes + self.steps.nbytes + self.signs.nbytes

    def with_room(self, room: int) -> Self:
        """Return a copy with places for `room` vectors."""
        more = room - len(self.steps)
        return self._replace(
            codes=np.pad(self.codes, ((0, more), (0, 0))),
            steps=np.pad(self.steps, (0, more)),
            signs=np.pad(self.signs, ((0, 0), (0, more))),
        )

    def put(self, places: list[int], vectors: NDArray[np.float32]) -> None:
        """Quantise vectors into these places."""
        steps = np.maximum(np.abs(vectors).max(axis=1), 1e-9) / 127
        self.codes[places], self.steps[places] = np.rint(vectors / steps[:, None]), steps
        self.signs[:, places] = _bits(vectors > self.centre).T

    def wipe(self, places: list[int]) -> None:
        self.codes[places] = self.steps[places] = self.signs[:, places] = 0

    def recentred(self, held: int) -> Self:
        """Return a copy whose signs are taken about the mean of the first `held` vectors."""
        chunks = [slice(at, min(at + _CHUNK, held)) for at in range(0, held, _CHUNK)]
        centre = sum(self.unpacked(chunk).sum(axis=0) for chunk in chunks) / held
        signs = np.zeros_like(self.signs)
        for chunk in chunks:
            signs[:, chunk] = _bits(self.unpacked(chunk) > centre).T
        return self._replace(signs=signs, centre=np.asarray(centre, np.float32))

    def shortlist(self, vector: NDArray[np.float32], held: int, size: int) -> NDArray[np.intp]:
        """Return about `size` of the first `held` places, which should hold the nearest."""
        if held <= 2 * size:
            return np.arange(held)
        return Signs(self.signs[:, :held], self.centre).closest(vector, size)

    def signs_of(self, places: NDArray[np.intp], earlier: Signs | None) -> Signs:
        """Return these vectors' signs about a centre that depends on no other vector.

        `earlier` is the result for the first of these places, if it was kept. The centre moves
        each time that their number doubles, so the result is the same with or without it.
        """
        centred = 1 << len(places).bit_length() - 1
        if earlier is None or earlier.held < centred:
            total = sum(self.unpacked(some).sum(axis=0) for some in _chunks(places[:centred]))
            earlier = Signs(self.signs[:, :0].copy(), np.asarray(total / centred, np.float32))
        bits, centre = earlier
        new = [_bits(self.unpacked(some) > centre).T for some in _chunks(places[earlier.held :])]
        return Signs(np.ascontiguousarray(np.hstack([bits, *new])), centre) if new else earlier

    def cosines(
        self, vector: NDArray[np.float32], places: NDArray[np.intp]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """Return the least and the most that each cosine can be, at five deviations of rounding."""
        steps = self.steps[places]
        rough = np.vecdot(self.codes.take(places, axis=0).astype(np.float32), vector) * steps
        return rough - 1.5 * steps, rough + 1.5 * steps

    def unpacked(self, chunk: slice | NDArray[np.intp]) -> NDArray[np.float32]:
        """Return the vectors at some places as numbers again."""
        return np.multiply(self.codes[chunk], self.steps[chunk][:, None], dtype=np.float32)


def _chunks(places: NDArray[np.intp]) -> list[NDArray[np.intp]]:
    return [places[at : at + _CHUNK] for at in range(0, len(places), _CHUNK)]


def _bits(flags: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(flags, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % (_WORD // 8)))).view(np.uint64)
