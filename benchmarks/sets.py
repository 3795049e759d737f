"""The question sets by name, and reading their files."""

import gzip
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import httpx

from benchmarks import keyed_data, locomo_data, multihop_data
from benchmarks.corpus import Corpus
from recollect_api.local.home import cache_folder

SETS: dict[str, tuple[str, Callable[[Any], list[Corpus]]]] = {
    "frozen": ("hotpotqa-validation-50.json", multihop_data.from_server),
    "hotpotqa-dev": ("hotpotqa-dev.json.gz", multihop_data.by_title),
    "hotpotqa-untitled": ("hotpotqa-dev.json.gz", multihop_data.without_title_field),
    "musique-dev": ("musique-dev.json.gz", multihop_data.by_paragraph),
    "musique-steps": ("musique-dev.json.gz", multihop_data.by_step),
    "2wiki-dev": ("2wiki-dev.json.gz", multihop_data.by_title),
    "locomo-dev": ("locomo-dev.json.gz", locomo_data.conversations),
    "musique-hard-dev": ("musique-hard-dev.json.gz", keyed_data.answerable),
    "aws-dev": ("aws-dev.json.gz", keyed_data.answerable),
    "mtrag-dev": ("mtrag-dev.json.gz", keyed_data.answerable),
    "mtrag-conversation": ("mtrag-dev.json.gz", keyed_data.in_conversation),
    "mtrag-new-subject": ("mtrag-dev.json.gz", keyed_data.after_another_subject),
    "longmemeval-dev": ("longmemeval-dev.json.gz", keyed_data.answerable),
}
FROZEN_SHA256 = "32dd92947d6c50194bc2e76588bc78ad6ad08805a4b05728336ac70cd7e19b96"
FROZEN_URL = (
    "https://datasets-server.huggingface.co/rows"
    "?dataset=hotpotqa/hotpot_qa&config=distractor&split=validation&offset=0&length=50"
)
_Read = TypeVar("_Read")


class DataError(Exception):
    pass


def load(name: str, data: Path | None) -> list[Corpus]:
    """`data` is the set's file or a folder that holds it. The frozen rows can be downloaded."""
    file, read = SETS[name]
    if data is None and name != "frozen":
        raise DataError(f"the set {name} needs --data")
    path = data or download(FROZEN_URL, cache_folder() / file)
    return read_file(name, path / file if path.is_dir() else path, read)


def read_file(name: str, path: Path, read: Callable[[Any], _Read]) -> _Read:
    """Give a set's JSON to `read`, from a plain file or a gzipped one."""
    try:
        content = path.read_bytes()
        if name == "frozen":
            _check_frozen(content, str(path))
        return read(json.loads(gzip.decompress(content) if path.suffix == ".gz" else content))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise DataError(f"{path} cannot be read as {name}: {error!r}") from None


def download(url: str, path: Path) -> Path:
    if not path.exists():
        try:
            content = httpx.get(url, timeout=60, follow_redirects=True).raise_for_status().content
        except httpx.HTTPError as error:
            cause = type(error).__name__
            raise DataError(f"the rows could not be downloaded ({cause}); pass --data") from None
        _check_frozen(content, "the download")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_bytes(content)
        path.with_suffix(".part").replace(path)
    return path


def _check_frozen(content: bytes, origin: str) -> None:
    if (found := hashlib.sha256(content).hexdigest()) != FROZEN_SHA256:
        raise DataError(f"{origin} has SHA-256 {found}, not the frozen file's {FROZEN_SHA256}")
