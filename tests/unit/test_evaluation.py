"""The evaluation's own arithmetic and guards."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest

from benchmarks import sets
from benchmarks.corpus import Corpus
from benchmarks.fitting import Example, fit
from benchmarks.hotpotqa import shortfalls
from benchmarks.metrics import Answer, score


def test_scores():
    gold = frozenset("ab")
    scores = score([Answer(gold, list("aaxyzb"), 700, 10), Answer(gold, [], 0, 30)])
    assert scores == {
        "recall@1": 25,
        "recall@2": 25,
        "recall@5": 25,
        "recall@10": 50,
        "complete@1": 0,
        "complete@2": 0,
        "complete@5": 0,
        "complete@10": 50,
        "precision": 20,
        "empty": 1,
        "largest_context": 700,
        "p50_ms": 10,
        "p95_ms": 30,
    }


def test_a_low_score_or_another_ranking_is_a_shortfall():
    def run(recall_5, ranking="x"):
        lane = {"recall@5": recall_5, "recall@10": 98, "ranking_sha256": ranking}
        lanes = {"all": lane, "exact+lexical": lane, "no graph": lane | {"recall@5": 80}}
        return {"graph": "neo4j", "order": "given", "lanes": lanes}

    assert shortfalls([run(94), run(94)], frozen=True) == []
    assert shortfalls([run(93)], frozen=True) == ["lane 'all' has recall@5 93, below 94"]
    assert len(shortfalls([run(94), run(94, "y")], frozen=False)) == 3


def test_another_file_is_refused_as_the_frozen_one(tmp_path):
    (tmp_path / "rows.json").write_text('{"rows": []}')
    with pytest.raises(sets.DataError, match="SHA-256"):
        sets.load("frozen", tmp_path / "rows.json")


def test_a_download_is_kept_only_if_it_is_the_frozen_file(tmp_path, monkeypatch):
    (tmp_path / "rows").write_text("abc")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        url, path = f"http://127.0.0.1:{host.server_port}/rows", tmp_path / "kept.json"
        with pytest.raises(sets.DataError, match="SHA-256"):
            sets.download(url, path)
        assert not path.exists()
        of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        monkeypatch.setattr(sets, "FROZEN_SHA256", of_abc)
        assert sets.download(url, path).read_text() == "abc"
        host.shutdown()


def test_a_reversed_corpus_keeps_each_thread_in_order():
    sources = [{"thread": "a"}, {"thread": "a"}, {}, {"thread": "b"}, {}]
    assert Corpus(sources, list("12345"), []).reversed().names == list("54312")


def test_the_fit_rewards_what_marks_gold_and_ignores_the_rest():
    def example(gold):
        own = {"marks": np.array(gold, float), "misleads": 1 - np.array(gold, float)}
        members = np.array([[0, 1], [-1, -1]])
        return Example(np.array(gold), 1, own | {"idle": np.ones(2)}, np.zeros(2), {}, members)

    weights = fit([example([True, False]), example([False, True])], ["marks", "misleads", "idle"])
    assert weights["marks"] > 1 > weights["idle"] == 0 > weights["misleads"]
