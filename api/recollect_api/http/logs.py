"""The log: one JSON object a line, with ids, counts and times, and never a user's words."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime

from recollect.errors import safe_summary

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info and record.exc_info[1]
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            # A traceback could quote stored text.
            "error": safe_summary(error) if error else None,
            **getattr(record, "fields", {}),
        }
        return json.dumps({name: v for name, v in entry.items() if v is not None}, default=str)


def start_logging(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, _number(level)), force=True)
    logging.getLogger("recollect").setLevel(_number(level))


def _number(level: str) -> int:
    return logging.getLevelNamesMapping()[level.upper()]
