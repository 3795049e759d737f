"""Multi-hop question sets, as a corpus of paragraphs and questions with their gold evidence.

HotpotQA: Yang et al. 2018, CC BY-SA 4.0. MuSiQue: Trivedi et al. 2022, CC BY 4.0.
2WikiMultiHopQA: Ho et al. 2020, Apache-2.0.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from benchmarks.corpus import Corpus, Question
from recollect.client.endpoint import Json


class Paragraph(NamedTuple):
    title: str
    text: str


def from_server(answer: Json) -> list[Corpus]:
    """HotpotQA as the dataset server returns it."""
    return by_title(_from_columns(row["row"]) for row in answer["rows"])


def by_title(rows: Iterable[Json]) -> list[Corpus]:
    names, questions = {}, []
    for row in rows:
        for title, sentences in row["context"]:
            text = " ".join(sentence.strip() for sentence in sentences)
            names[Paragraph(title, text)] = title
        gold = frozenset(title for title, _ in row["supporting_facts"])
        questions.append(Question(row["question"], gold, kind=row.get("type", "")))
    return [_corpus(names, questions)]


def without_title_field(rows: list[Json]) -> list[Corpus]:
    """Each title is only the first line of its text."""
    (corpus,) = by_title(rows)
    sources = [{"text": f"{one['title']}\n{one['text']}"} for one in corpus.sources]
    return [replace(corpus, sources=sources)]


def by_paragraph(rows: list[Json]) -> list[Corpus]:
    """MuSiQue, in which titles repeat."""
    names, questions = _numbered(rows), []
    for row in rows:
        gold = (names[_paragraph(one)] for one in row["paragraphs"] if one["is_supporting"])
        questions.append(Question(row["question"], frozenset(gold)))
    return [_corpus(names, questions)]


def by_step(rows: list[Json]) -> list[Corpus]:
    """The single-hop questions that MuSiQue's were composed from."""
    names = _numbered(rows)
    questions = [
        Question(text, frozenset({names[paragraph]}))
        for row in rows
        for text, paragraph in _steps(row)
    ]
    return [_corpus(names, [*dict.fromkeys(questions)])]


def _steps(row: Json) -> Iterator[tuple[str, Paragraph]]:
    """A step writes an earlier one's answer as "#1", and may join its two parts with ">>"."""
    steps, paragraphs = row["question_decomposition"], {p["idx"]: p for p in row["paragraphs"]}
    for step in steps:
        text = re.sub(r"#(\d)\b", lambda mark: steps[int(mark[1]) - 1]["answer"], step["question"])
        yield text.replace(" >> ", " "), _paragraph(paragraphs[step["paragraph_support_idx"]])


def _numbered(rows: list[Json]) -> dict[Paragraph, str]:
    distinct = dict.fromkeys(_paragraph(one) for row in rows for one in row["paragraphs"])
    return {paragraph: str(number) for number, paragraph in enumerate(distinct)}


def _paragraph(one: Json) -> Paragraph:
    return Paragraph(one["title"], one["paragraph_text"])


def _corpus(names: dict[Paragraph, str], questions: list[Question]) -> Corpus:
    return Corpus([paragraph._asdict() for paragraph in names], [*names.values()], questions)


def _from_columns(row: Json) -> Json:
    facts, context = row["supporting_facts"], row["context"]
    return {
        "question": row["question"],
        "supporting_facts": zip(facts["title"], facts["sent_id"], strict=True),
        "context": zip(context["title"], context["sentences"], strict=True),
    }
