"""Whatever is done in whatever order, no erased value returns and no live source is lost."""

import json
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    Bundle,
    RuleBasedStateMachine,
    initialize,
    invariant,
    multiple,
    rule,
    run_state_machine_as_test,
)

SIDES = st.sampled_from([0, 1])


def sentence(owner, value):
    return f"The locker of Tenant{owner} listens on port {value}."


class Lifecycle(RuleBasedStateMachine):
    """Each source holds one value of its own. The model knows where each value may be."""

    sources = Bundle("sources")

    def __init__(self, server, seen):
        super().__init__()
        self.brains, self.seen = [server.brain(), server.brain()], seen
        self.values = (str(number) for number in count(70001))
        self.said = {}  # value: the sentence
        self.held = {}  # (side, source id): the values in its versions
        self.copies = {}
        self.erased = [set(), set()]

    def save(self, side, owner, key=None):
        value = next(self.values)
        self.said[value] = sentence(owner, value)
        source = {"kind": "note", "key": f"k{key or value}k", "text": self.said[value]}
        (result,) = self.brains[side].write([source])
        self.held.setdefault((side, result["id"]), set()).add(value)
        return side, result["id"], value

    @initialize(target=sources)
    def start(self):
        return multiple(*(self.write(side) for side in (0, 0, 1)))

    @rule(target=sources, side=SIDES)
    def write(self, side):
        return self.save(side, "Q" + next(self.values))

    @rule(target=sources, source=sources)
    def update(self, source):
        return self.save(source[0], "Q" + next(self.values), key=source[2])

    @rule(target=sources, source=sources)
    def supersede(self, source):
        return self.save(source[0], self.said[source[2]].split()[3].removeprefix("Tenant"))

    @rule(source=sources)
    def share(self, source):
        side, id_, _ = source
        response = self.brains[side].attempt(
            "shares", source_id=id_, to_brain=self.brains[1 - side].name
        )
        if response.is_success:
            copy = 1 - side, response.json()["id"]
            text = self.brains[copy[0]].get(f"sources/{copy[1]}")["text"]
            self.held.setdefault(copy, set()).update(v for v in self.said if v in text)
            self.copies.setdefault((side, id_), set()).add(copy)
        else:
            assert (side, id_) not in self.held or self.held[side, id_] & self.erased[1 - side]

    @rule(source=sources)
    def erase_source(self, source):
        side, id_, _ = source
        self.brains[side].post("erasures", source_id=id_)
        for place in [(side, id_), *self.copies.get((side, id_), ())]:
            self.erased[place[0]] |= self.held.pop(place, set())

    @rule(source=sources)
    def erase_value(self, source):
        side, id_, value = source
        self.brains[side].post("erasures", text=value)
        self.erased[side].add(value)
        # A share gives no power over the other Brain, unless a copy there held the value.
        if any(value in self.held.get(copy, ()) for copy in self.copies.get((side, id_), ())):
            self.erased[1 - side].add(value)
        for (where, _), values in self.held.items():
            values -= self.erased[where]

    @rule(side=SIDES)
    def feed_again(self, side):
        self.brains[side].write([{"text": self.said[v].upper()} for v in sorted(self.erased[side])])
        self.seen["refed"] += len(self.erased[side])

    @rule(side=SIDES)
    def rebuild(self, side):
        self.brains[side].post("maintenance")

    @invariant()
    def erased_values_stay_out(self):
        for brain, erased in zip(self.brains, self.erased, strict=True):
            answers = [brain.recall("locker port", mode="history", limit=100)["context"]]
            answers += [claim["text"] + claim["value"] for claim in brain.get("claims")["items"]]
            assert not [value for value in erased if f"port {value}" in json.dumps(answers).lower()]

    def teardown(self):
        for side, brain in enumerate(self.brains):
            self.feed_again(side)
            brain.settle()
        self.erased_values_stay_out()
        for (side, id_), values in self.held.items():
            for value in values:
                found = self.brains[side].recall(value, mode="history", routes=["lexical"])["items"]
                assert id_ in [item["source_id"] for item in found]
                self.seen["live"] += 1


def test_random_histories(server):
    seen = {"refed": 0, "live": 0}
    options = settings(
        max_examples=25, stateful_step_count=18, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Lifecycle(server, seen), settings=options)
    assert min(seen.values()) > 5
