"""Multi-hop question sets, as a corpus of paragraphs and questions with their gold evidence.

HotpotQA: Yang et al. 2018, CC BY-SA 4.0. MuSiQue: Trivedi et al. 2022, CC BY 4.0.
2WikiMultiHopQA: Ho et al. 2020, Apache-2.0.
"""

import gzip
import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import httpx

from recollect_api.local.home import cache_folder

FILES = {
    "frozen": "hotpotqa-validation-50.json",
    "hotpotqa-dev": "hotpotqa-dev.json.gz",
    "musique-dev": "musique-dev.json.gz",
    "2wiki-dev": "2wiki-dev.json.gz",
}
FROZEN_SHA256 = "32dd92947d6c50194bc2e76588bc78ad6ad08805a4b05728336ac70cd7e19b96"
FROZEN_URL = (
    "https://datasets-server.huggingface.co/rows"
    "?dataset=hotpotqa/hotpot_qa&config=distractor&split=validation&offset=0&length=50"
)


class DataError(Exception):
    pass


class Paragraph(NamedTuple):
    title: str
    text: str


@dataclass(frozen=True)
class Question:
    text: str
    gold: frozenset[str]


@dataclass(frozen=True)
class Dataset:
    documents: dict[Paragraph, str]
    """Each distinct paragraph, with the name by which gold evidence refers to it."""
    questions: list[Question]


def load(name: str, data: Path | None) -> Dataset:
    """`data` is the set's file or a folder that holds it. The frozen rows can be downloaded."""
    if data is None and name != "frozen":
        raise DataError(f"the set {name} needs --data")
    path = data or download(FROZEN_URL, cache_folder() / FILES[name])
    path = path / FILES[name] if path.is_dir() else path
    try:
        content = path.read_bytes()
        if name == "frozen":
            _check_frozen(content, str(path))
            return _by_title(_from_columns(row["row"]) for row in json.loads(content)["rows"])
        rows = json.loads(gzip.decompress(content) if path.suffix == ".gz" else content)
        return _by_paragraph(rows) if "paragraphs" in rows[0] else _by_title(rows)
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


def _from_columns(row: dict[str, Any]) -> dict[str, Any]:
    """From the dataset server's form of a row to the original one."""
    facts, context = row["supporting_facts"], row["context"]
    return {
        "question": row["question"],
        "supporting_facts": zip(facts["title"], facts["sent_id"], strict=True),
        "context": zip(context["title"], context["sentences"], strict=True),
    }


def _by_title(rows: Iterable[dict[str, Any]]) -> Dataset:
    documents, questions = {}, []
    for row in rows:
        for title, sentences in row["context"]:
            text = " ".join(sentence.strip() for sentence in sentences)
            documents[Paragraph(title, text)] = title
        gold = frozenset(title for title, _ in row["supporting_facts"])
        questions.append(Question(row["question"], gold))
    return Dataset(documents, questions)


def _by_paragraph(rows: Iterable[dict[str, Any]]) -> Dataset:
    """For sets in which titles repeat."""
    documents: dict[Paragraph, str] = {}
    questions = []
    for row in rows:
        gold = set()
        for one in row["paragraphs"]:
            paragraph = Paragraph(one["title"], one["paragraph_text"])
            name = documents.setdefault(paragraph, str(len(documents)))
            if one["is_supporting"]:
                gold.add(name)
        questions.append(Question(row["question"], frozenset(gold)))
    return Dataset(documents, questions)
