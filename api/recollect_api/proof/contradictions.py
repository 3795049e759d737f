"""The contradiction matrix: six kinds of change, in two forms, through HTTP and with no judge."""

from collections.abc import Callable

from recollect.client.endpoint import Json
from recollect.errors import Unavailable
from recollect.models.recall import ROUTES
from recollect_api.proof.checks import expect, outcome
from recollect_api.proof.client import Brain
from recollect_api.proof.contradiction_cases import CASES, Case

CHECKS = ("delivery", "hygiene", "history", "reach", "durability", "re-entry")
# Gives the graph a name by which to reach a note whose text holds none.
_TITLE = "Diary"
_BYSTANDER = {"kind": "note", "author": "Cy", "text": "I live in Berlin and I love olives."}


class Trial:
    """One row of the matrix, in a Brain of its own."""

    def __init__(self, brain: Brain, case: Case, *, stated: bool) -> None:
        self._brain, self._case, self._stated = brain, case, stated
        self._disputed = case.fallen == ("disputed",)
        (bystander,) = brain.write([_BYSTANDER])
        self._bystander = bystander["id"]
        claim = self._state(case.claim) if stated else None
        self._first = (
            _source_of(claim) if claim else self._write("note", case.earlier, title=_TITLE)
        )
        self._old = {self._first}
        self._words = brain.get(f"sources/{self._first}")["text"]
        if stated and case.also_true:
            self._state(case.also_true)
        brain.settle_unless_down()
        self._seen_before = {route for route in ROUTES if self._old_items(self._probe(route))}

        self._new = None
        if claim and case.review:
            action, fields = case.review
            brain.post(f"claims/{claim['id']}/{action}", base_revision=1, **fields)
        elif stated and case.new_claim:
            self._new = _source_of(self._state(case.new_claim, case.later_author))
        else:
            self._new = self._write("note", case.later, author=case.later_author)
        brain.settle_unless_down()

    def run(self) -> dict[str, str]:
        checks = (
            self.delivery,
            self.hygiene,
            self.history,
            self.reach,
            self.durability,
            self.reentry,
        )
        return {name: outcome(check) for name, check in zip(CHECKS, checks, strict=True)}

    def delivery(self) -> None:
        """What is true now comes back, and nothing true is lost."""
        case = self._case
        items = self._brain.recall(case.question)["items"]
        if self._new:
            wanted = "disputed" if self._disputed else "current"
            found = [i for i in items if i["source_id"] == self._new and i["status"] == wanted]
            expect(found and (case.new_word or "") in found[0]["text"], "the new fact is missing")
        if case.also_true:
            expect(any(case.also_true["value"] in i["text"] for i in items), "a true part is lost")
        if self._disputed:
            expect(self._first in [i["source_id"] for i in items], "one side is hidden")
        if case.true_at:
            then = self._brain.recall(case.question, valid_at=case.true_at)["items"]
            found = [i for i in then if i["source_id"] == self._first and i["status"] == "current"]
            expect(found, "it is not true at its own time")
        bystander = self._brain.get(f"sources/{self._bystander}")
        expect(bystander["status"] == "current", "another person's fact fell")

    def hygiene(self) -> None:
        expect(self._seen_before, "the old statement was never recalled")
        for query in (self._case.question, self._case.earlier):
            self._expect_clean(self._brain.recall(query))

    def history(self) -> None:
        case = self._case
        answer = self._brain.recall(case.question, mode="history")
        old = [item for item in answer["items"] if item["source_id"] == self._first]
        expect(old and case.old_word in old[0]["text"], "the old statement is not in history")
        expect(old[0]["status"] in case.fallen, f"its status is {old[0]['status']}")
        claim = next(claim for claim in old[0]["claims"] if claim["status"] != "current")
        record = self._brain.get(f"claims/{claim['id']}/history")
        expect(record["decisions"] or len(record["revisions"]) > 1, "no reason is on record")
        known = self._brain.recall(case.question, known_at=old[0]["recorded_at"])["items"]
        then = [item["status"] for item in known if item["source_id"] == self._first]
        expect(then == ["current"], "it was not current before the change was known")

    def reach(self) -> None:
        """Every index that found the old statement has stopped, and the graph leads on from it."""
        for route in ROUTES:
            expect(route in self._seen_before, f"the {route} probe never found the old statement")
            self._expect_clean(self._probe(route))
        if self._new:
            answer = self._brain.recall(self._case.old_word, routes=["lexical", "graph"])
            hops = [
                hop for i in answer["items"] if i["source_id"] == self._new for hop in i["path"]
            ]
            relation = "disputed_by" if self._disputed else "superseded_by"
            steps = [(hop["source_id"], hop["relation"]) for hop in hops]
            expect(steps == [(self._first, relation)], "no edge leads to the new statement")

    def durability(self) -> None:
        before = self._brain.get("claims")
        expect(self._brain.post("maintenance")["queued"], "maintenance queued nothing")
        self._brain.settle_unless_down()
        expect(self._brain.get("claims") == before, "maintenance changed a claim")
        for check in (self.delivery, self.hygiene, self.history, self.reach):
            check()

    def reentry(self) -> None:
        """The old statement comes in again by every other way."""
        case = self._case
        self._old.add(self._write("turn", case.earlier))
        self._old.add(self._write("document", f"# Minutes\n\nLunch was served. {case.earlier}"))
        if self._stated:
            self._old.add(self._write("note", case.earlier))
        else:
            self._old.add(_source_of(self._state(case.claim)))
        self._brain.settle_unless_down()
        self.delivery()
        self.hygiene()
        lunch = self._brain.recall("lunch")
        expect("Lunch was served." in lunch["context"], "the rest of the document is lost")
        self._expect_clean(lunch)

    def _write(self, kind: str, text: str, **more: str) -> str:
        (result,) = self._brain.write([{"kind": kind, "text": text, "author": "Ana", **more}])
        return str(result["id"])

    def _state(self, claim: Json, author: str = "Ana") -> Json:
        return self._brain.post("claims", author=author, **claim)

    def _probe(self, route: str) -> Json:
        """A query by which one route alone finds the old statement."""
        query = f'{_TITLE}: "{self._words}"'
        return self._brain.recall(query, routes=[route])

    def _old_items(self, answer: Json) -> list[Json]:
        items = answer["items"]
        return [
            i for i in items if i["source_id"] in self._old and self._case.old_word in i["text"]
        ]

    def _expect_clean(self, answer: Json) -> None:
        """The old statement is absent from the context or, in a dispute, labelled."""
        for block in answer["context"].split("\n\n"):
            label, _, text = block.partition("\n")
            if label.rpartition(" ")[2] in self._old and self._case.old_word in text:
                expect(
                    self._disputed and "| disputed |" in label, "a stale statement is unlabelled"
                )
        expect(self._disputed or not self._old_items(answer), "an item holds a stale statement")


def _source_of(claim: Json) -> str:
    return str(claim["support"][0]["source_id"])


def matrix(new_brain: Callable[[], Brain]) -> dict[str, dict[str, str]]:
    """Once something that the trials need is down, the remaining rows are N/A."""
    rows, outage = {}, None
    for case in CASES:
        for form in ("stated", "text"):
            try:
                row = None if outage else Trial(new_brain(), case, stated=form == "stated").run()
            except Unavailable as error:
                row, outage = None, error
            rows[f"{case.kind}, {form}"] = row or dict.fromkeys(CHECKS, f"N/A: {outage}")
    return rows
