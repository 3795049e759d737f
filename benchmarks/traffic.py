"""The steady clients of a drill, who remember what was acknowledged to them."""

import itertools
import threading
import time
from collections import Counter
from typing import Any

import httpx

from benchmarks.team import Team
from recollect.client.endpoint import Json
from recollect_api.local.processes import wait_for
from recollect_api.proof.client import Brain

_PAUSE_S, _HELD_UP_S = 0.15, 1.0
_LONGEST_OUTAGE_S = 180


class Traffic:
    """Clients as a load balancer would send them: on to the next API when one does not answer."""

    def __init__(self, team: Team[Any], name: str) -> None:
        self._apis = [Brain(team.http(n), name) for n in range(len(team.apis))]
        self._numbers = itertools.count()
        self.stop = threading.Event()
        self.tally: Counter[str] = Counter()
        self.acknowledged: dict[str, str] = {}
        self.erased: dict[str, str] = {}
        """The receipt's id for each value whose erasure was acknowledged."""

    def write(self) -> None:
        while not self.stop.wait(_PAUSE_S):
            number = next(self._numbers)
            text = f"Crate CR-{number:06} was loaded at Harbour Gate {number % 7}."
            # The three ways in which a retry is recognised: by content, by key, and a turn's key.
            source: Json = [{"kind": "note"}, {"key": text}, {"kind": "turn", "key": text}][
                number % 3
            ]
            started = time.monotonic()
            answer = self._insist(number, "sources", sources=[source | {"text": text}])
            self.acknowledged[text] = answer["results"][0]["id"]
            self.tally["acknowledged"] += 1
            self.tally["held_up"] += time.monotonic() - started > _HELD_UP_S

    def erase(self) -> None:
        """Write a value and erase it, again and again."""
        while not self.stop.wait(_PAUSE_S):
            number = next(self._numbers)
            value = f"SEAL-{number:06}"
            self._insist(number, "sources", sources=[{"text": f"The seal reads {value}."}])
            time.sleep(_PAUSE_S)
            self.erased[value] = self._insist(number, "erasures", text=value)["id"]
            self.tally["erased"] += 1

    def look_for_erased(self) -> None:
        for turn in itertools.count():
            if self.stop.wait(_PAUSE_S):
                return
            if latest := list(self.erased)[-10:]:
                answer = self._ask(turn, "recall", query=" ".join(latest), mode="history")
                texts = str([item["text"] for item in answer["items"]]) if answer else ""
                self.tally["erased_recalled"] += any(value in texts for value in latest)

    def not_recalled_once(self) -> list[str]:
        """Return the crates whose write was acknowledged, and then lost or doubled."""

        def found(crate: str) -> list[str]:
            answer = self._insist(0, "recall", query=crate, routes=["exact"])
            return [item["source_id"] for item in answer["items"]]

        crates = {text.split()[1]: id_ for text, id_ in self.acknowledged.items()}
        return [crate for crate, id_ in crates.items() if found(crate) != [id_]]

    def wait_for_a_write(self) -> None:
        written = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) > written, _LONGEST_OUTAGE_S)

    def read(self) -> None:
        for turn in itertools.count():
            if self.stop.wait(_PAUSE_S):
                return
            answer = self._ask(turn, "recall", query="what was loaded at Harbour Gate 3")
            if not answer or not answer["items"]:
                self.tally["recalls_failed"] += 1
                continue
            self.tally["recalls"] += 1
            graph = answer["diagnosis"]["routes"]["graph"]
            self.tally["without_graph"] += graph["state"] == "unavailable"

    def _insist(self, turn: int, route: str, **body: object) -> Json:
        deadline = time.monotonic() + _LONGEST_OUTAGE_S
        while not (answer := self._ask(turn, route, **body)):
            if time.monotonic() > deadline:
                raise TimeoutError("the service did not come back")
            time.sleep(_PAUSE_S)
        return answer

    def _ask(self, turn: int, route: str, **body: object) -> Json | None:
        for step in range(len(self._apis)):
            try:
                response = self._apis[(turn + step) % len(self._apis)].attempt(route, **body)
            except httpx.TransportError:
                continue
            if response.status_code != 503:
                answer: Json = response.raise_for_status().json()
                return answer
        return None
