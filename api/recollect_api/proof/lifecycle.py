"""The lifecycle proof: write a fact, erase it, and try every way of getting it back."""

import secrets
import time
from collections.abc import Callable
from functools import partial
from statistics import median

from recollect.client.endpoint import Json
from recollect.errors import Unavailable
from recollect.models.recall import ROUTES
from recollect_api.proof.checks import PASS, expect, outcome
from recollect_api.proof.client import Brain
from recollect_api.proof.facts import Fact
from recollect_api.proof.model_erasure import erase_what_a_model_read

_SAME_TEXT = 0.98


class Lifecycle:
    """Every probe that must not find the erased fact must find its twin."""

    def __init__(self, home: Brain, other: Brain, modelled: Brain | None = None) -> None:
        """`modelled` is a Brain for the server's chat model, if it has one."""
        self._home, self._other, self._modelled = home, other, modelled
        self._fact = Fact.about("The ambulance contract belongs to {}.")
        self._twin = Fact.about("The orchard is irrigated by {}.")
        self._shared = Fact.about("The telescope was donated by {}.")
        self._shared_twin = Fact.about("The bakery buys flour from {}.")
        self._receipts: dict[str, Json] = {}
        self._recall_ms: list[float] = []
        self._lag_ms: float | None = None

    def run(self) -> dict[str, str]:
        """Each step with the number of the step that it builds on."""
        steps: list[tuple[str, Callable[[], None], int]] = [
            ("write a distinctive fact", self._write, 0),
            ("recall it", self._recall, 1),
            ("erase it", lambda: self._erase(self._fact), 2),
            ("probe every route and mode", self._probe, 3),
            ("feed the original source again", self._feed_again, 3),
            ("probe after the feed", self._probe, 3),
            ("run every background job", self._maintain, 3),
            ("probe after the jobs", self._probe, 7),
            ("probe each derived store", self._probe_stores, 3),
            ("the audit has the erasure, not the value", self._audit, 3),
            ("share a fact", self._share, 0),
            ("erase the original", lambda: self._erase(self._shared), 11),
            ("probe the second Brain", self._probe_other, 12),
            ("erase a scope, and spare its neighbour", self._spare_neighbour, 0),
            ("erase a value in its other spellings", self._erase_respelt, 0),
        ]
        if self._modelled:
            by_model = partial(erase_what_a_model_read, self._modelled)
            steps.append(("erase what a chat model has read", by_model, 0))
        cells = [PASS]
        for _, check, needs in steps:
            cells.append(
                outcome(check) if cells[needs] == PASS else f"N/A: step {needs} did not pass"
            )
        return {f"{n}. {step[0]}": cells[n] for n, step in enumerate(steps, 1)}

    def measures(self) -> Json:
        usage = [one for brain in (self._home, self._other) for one in brain.get("status")["usage"]]
        paid = sum(one["tokens"] for one in usage if one["provider"] != "local")
        paid += self._modelled.get("model")["tokens_this_month"] if self._modelled else 0
        return {
            "write_to_readable_ms": self._lag_ms,
            "recall_p50_ms": round(median(self._recall_ms), 1) if self._recall_ms else None,
            "provider_tokens": paid,
        }

    def _write(self) -> None:
        self._twin.id = self._home.write([self._twin.source])[0]["id"]
        self._home.settle_unless_down()
        started = time.perf_counter()
        (result,) = self._home.write([self._fact.source])
        self._home.settle_unless_down()
        self._lag_ms = round((time.perf_counter() - started) * 1000, 1)
        self._fact.id = result["id"]
        expect(result["outcome"] == "created", f"the write was {result['outcome']}")

    def _recall(self) -> None:
        self._expect_found(self._home, self._fact)

    def _erase(self, fact: Fact) -> None:
        self._receipts[fact.id] = receipt = self._home.post("erasures", source_id=fact.id)
        expect(receipt["counts"]["sources"] == 1, "the receipt does not count the source")
        self._home.settle_unless_down()
        self._other.settle_unless_down()
        expect(self._home.get(f"erasures/{receipt['id']}")["complete"], "the receipt is incomplete")
        tombstone = self._home.get(f"sources/{fact.id}")
        expect((tombstone["status"], tombstone["text"]) == ("erased", None), "it has no tombstone")

    def _probe(self) -> None:
        self._expect_gone(self._home, self._fact, self._twin)

    def _feed_again(self) -> None:
        text = self._fact.text
        disguised = f"Lunch is served at noon.  {'  '.join(text.upper().split())}"
        same, inside = self._home.write(
            [self._fact.source, {"title": "Minutes", "text": disguised}]
        )
        self._home.settle_unless_down()
        expect(same["outcome"] == "fenced", f"the same source was {same['outcome']}")
        kept = self._home.get(f"sources/{inside['id']}")["text"]
        expect(inside["warnings"] and kept.startswith("Lunch is served"), "the rest was not kept")

    def _maintain(self) -> None:
        expect(self._home.post("maintenance")["queued"], "maintenance queued nothing")
        self._home.settle_unless_down()

    def _probe_stores(self) -> None:
        verify = f"erasures/{self._receipts[self._fact.id]['id']}/verify"
        found, twin = (self._home.post(verify, text=f.text) for f in (self._fact, self._twin))
        expect(found["clean"], f"left in {[k for k, n in found['remaining'].items() if n != 0]}")
        for store in ("versions", "postings", "entities"):
            expect(not found["traces"][store], f"the fact is still in {store}")
            expect(twin["traces"][store], f"its twin is not in {store}")
        expect(found["traces"]["nearest_cosine"] < _SAME_TEXT, "its vector is still there")
        expect(twin["traces"]["nearest_cosine"] >= _SAME_TEXT, "its twin's vector is not there")

    def _audit(self) -> None:
        events, receipt = self._home.get("audit")["items"], self._receipts[self._fact.id]
        expect(any(receipt["id"] in event["ids"] for event in events), "no event has the erasure")
        expect(not self._fact.is_in([events, receipt]), "the audit or the receipt holds the value")

    def _share(self) -> None:
        for fact in (self._shared, self._shared_twin):
            fact.id = self._home.write([fact.source])[0]["id"]
            self._home.post("shares", source_id=fact.id, to_brain=self._other.name)
        self._other.settle_unless_down()
        self._expect_found(self._other, self._shared)

    def _probe_other(self) -> None:
        self._expect_gone(self._other, self._shared, self._shared_twin)
        (again,) = self._other.write([self._shared.source])
        expect(again["outcome"] == "fenced", "the second Brain takes the fact again")

    def _spare_neighbour(self) -> None:
        home, fact = self._home, Fact.about("The spare key is kept by {}.")
        home.write([fact.source | {"scope": "leaver"}])
        home.post("erasures", scope="leaver")
        inside = f"I doubt that {fact.text[0].lower()}{fact.text[1:]}"
        own, longer, neighbours = home.write(
            [
                fact.source | {"scope": "leaver"},
                {"text": inside, "scope": "leaver"},
                fact.source | {"scope": "neighbour"},
            ]
        )
        home.settle_unless_down()
        expect(own["outcome"] == "fenced", "the erased scope takes its fact again")
        expect(not longer["warnings"], "a fence cut words out of another sentence")
        expect(not neighbours["warnings"], "the fence reaches the neighbour's scope")
        self._expect_found(home, fact)

    def _erase_respelt(self) -> None:
        home, line = self._home, 1000 + secrets.randbelow(8000)
        spellings = [
            f"(555) 010-{line}",
            f"+1555010{line}",
            f"tel555010{line}",
            f"555-010-{line + 1}",
        ]
        results = home.write([{"text": f"Ring {one} about the boiler."} for one in spellings])
        *respelt, unsafe, neighbour = (one["id"] for one in results)
        home.settle_unless_down()
        receipt = home.post("erasures", text=f"555-010-{line}")
        home.settle_unless_down()
        for id_ in respelt:
            expect(str(line) not in home.get(f"sources/{id_}")["text"], "another spelling stays")
        kept = home.get(f"sources/{neighbour}")["text"]
        expect(spellings[-1] in kept, "the number next to it was cut")
        (again,) = home.write([{"text": f"Or try 555.010.{line}."}])
        expect(again["warnings"], "another spelling passes the fence")
        found = home.post(f"erasures/{receipt['id']}/verify")
        left = (found["clean"], found["leftovers"])
        expect(left == (False, [unsafe]), "verification misses a spelling that was not cut")
        home.post("erasures", source_id=unsafe)
        home.settle_unless_down()
        expect(home.post(f"erasures/{receipt['id']}/verify")["clean"], "it is not clean after all")

    def _answers(self, brain: Brain, fact: Fact) -> dict[str, Json]:
        answers = {}
        for mode in ("current", "history"):
            for routes in (*([route] for route in ROUTES), list(ROUTES)):
                started = time.perf_counter()
                answer = brain.recall(f'"{fact.text}"', routes=routes, mode=mode)
                if len(routes) > 1:
                    self._recall_ms.append((time.perf_counter() - started) * 1000)
                for report in answer["diagnosis"]["routes"].values():
                    if report["state"] == "unavailable":
                        raise Unavailable(report["reason"])
                answers[f"{'+'.join(routes)} in mode {mode}"] = answer
        return answers

    def _expect_found(self, brain: Brain, fact: Fact) -> None:
        for probe, answer in self._answers(brain, fact).items():
            expect(fact.text in answer["context"], f"{probe} misses a fact that was not erased")

    def _expect_gone(self, brain: Brain, fact: Fact, twin: Fact) -> None:
        lists = {name: brain.get(name) for name in ("sources", "claims")}
        for probe, answer in (self._answers(brain, fact) | lists).items():
            expect(not fact.is_in(answer), f"{probe} returns the erased fact")
        self._expect_found(brain, twin)
