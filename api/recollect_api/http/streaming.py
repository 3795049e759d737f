"""Sending an answer in JSON Lines as it comes."""

import json
from collections.abc import AsyncIterator, Callable, Iterator
from itertools import chain

from fastapi.responses import StreamingResponse
from starlette.concurrency import iterate_in_threadpool

from recollect.errors import RecollectError
from recollect.models.answers import AskResponse
from recollect.services.ask.service import Pieces
from recollect_api.http.problems import from_error, unexpected

JSON_LINES = "application/x-ndjson"


def streamed(pieces: Pieces, last: Callable[[AskResponse], object]) -> StreamingResponse:
    """Wait for the first piece, so that what is refused gets its status. It blocks."""
    first = next(pieces)

    def lines() -> Iterator[str]:
        try:
            for piece in chain([first], pieces):
                yield json.dumps({"text": piece} if isinstance(piece, str) else last(piece)) + "\n"
        except Exception as error:
            ours = error if isinstance(error, RecollectError) else unexpected(error, "an answer")
            yield json.dumps({"error": json.loads(bytes(from_error(ours).body))}) + "\n"

    async def until_the_reader_leaves() -> AsyncIterator[str]:
        try:
            async for line in iterate_in_threadpool(lines()):
                yield line
        finally:
            pieces.close()

    # nginx would otherwise hold the pieces back until it has them all.
    headers = {"X-Accel-Buffering": "no"}
    return StreamingResponse(until_the_reader_leaves(), headers=headers, media_type=JSON_LINES)
