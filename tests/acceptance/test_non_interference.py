"""Two Brains differ only in another scope, and a key that cannot read it gets the same answers.

To run other histories: `SEEDS=10-30 pytest tests/acceptance/test_non_interference.py`.
Neo4j then gets the whole history too, and not only the part that reaches the graph.
"""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from random import Random
from typing import NamedTuple

import pytest
from fastapi.routing import iter_route_contexts

from recollect.search.term_cache import COMMON
from recollect_api.console.app import PAGES
from recollect_api.mcp.tools import TOOLS
from recollect_api.proof.client import Brain, connect
from recollect_api.server.app import create_app
from tests.interference import steps, surveys
from tests.interference.steps import Tenant
from tests.interference.transcript import differences

FIRST, _, LAST = os.environ.get("SEEDS", "1").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
PAST_A_HUB = 55
B, C = "/v1/brains/{name}", "/console/brains/{name}"
# Any other door must also be seen to succeed, or two equal refusals would pass for a test of it.
NEVER_ALLOWED = {
    *("GET /metrics", "GET /v1/checks", "POST /v1/brains", f"PATCH {B}", f"DELETE {B}"),
    *(f"POST {B}/maintenance", f"POST {B}/import"),
    *(f"GET {B}/embedder", f"PUT {B}/embedder", f"GET {B}/embedder/calls"),
    *(f"GET {B}/extractor", f"PUT {B}/extractor", f"GET {B}/model", f"PUT {B}/model"),
    # This server has no chat model. test_ask.py covers what one is sent.
    *(f"POST {B}/ask", f"POST {C}/ask", "ask"),
    *(f"GET {B}/fences", f"DELETE {B}/fences/{{fence_id}}", f"POST {C}/erase/{{erasure_id}}/lift"),
    *("POST /console/brains", f"POST {C}/admin/maintenance", f"POST {C}/admin/delete"),
}


class Seen(NamedTuple):
    limited: list
    whole: list
    """What a key for every scope is told, half way through."""


def tenant(server, brain, spare, scope):
    scopes = scope and [scope]
    grants = [
        {"brain": brain.name, "role": "admin", "scopes": scopes},
        {"brain": spare.name, "role": "writer", "scopes": scopes},
    ]
    # Every key has the same member, so that "I" is the same person in both scopes.
    key = server.http.post("/v1/keys", json={"name": "sam", "grants": grants}).json()["key"]
    http = connect(str(server.http.base_url), key)
    return Tenant(Brain(http, brain.name), scope or "mine", Brain(http, spare.name))


class History:
    """One Brain's side. Chance is drawn alike whether or not there is a neighbour."""

    def __init__(self, server, seed, neighboured):
        self.chance, self.brain, self._neighboured = Random(seed), server.brain(), neighboured
        # Grants are listed by name, so the two names sort alike on both sides.
        spare = server.brain(f"{self.brain.name}-spare")
        self.mine, self.theirs, self.whole = (
            tenant(server, self.brain, spare, scope) for scope in ("mine", "theirs", None)
        )

    def we(self, step, *arguments, seed=None):
        step(self.mine, Random(seed or self.chance.random()), *arguments)
        self.mine.settle()

    def they(self, step, *arguments, seed=None):
        """Nobody waits for the work that this leaves, so our next answers are given beside it."""
        chance = Random(seed or self.chance.random())
        if self._neighboured:
            step(self.theirs, chance, *arguments)

    def both(self, deck):
        """They do the very same as we, before or after, and now and then something else."""
        for step in self.chance.sample(deck, len(deck)):
            seed = self.chance.random()
            for who in self.chance.sample([self.we, self.they], 2):
                who(step, seed=seed)
            if self.chance.random() < 0.2:
                self.they(self.chance.choice(deck))

    def look_past_a_crowd(self, passages, look):
        """Their passages make a hub of a name that a few of ours hold."""
        self.we(steps.crowd, 12)
        self.they(steps.crowd, passages)
        self.brain.settle(120)
        self.they(steps.write_documents)
        self.we(look)


def through_every_door(history):
    history.they(steps.quote_a_stranger)
    history.we(surveys.glance)
    history.both(steps.STEPS)
    history.look_past_a_crowd(COMMON, surveys.survey)
    surveys.trespass(history.mine, surveys.ids_in(history.theirs.brain), history.theirs.scope)
    surveys.overreach(history.mine)
    history.brain.settle(120)
    surveys.glance(history.whole, history.chance)
    history.they(steps.erase_scope)
    history.both([steps.write_notes])
    history.we(surveys.glance)
    history.we(steps.erase_scope)
    history.we(surveys.glance)


def through_the_graph(history):
    history.both([steps.write_documents, steps.change_a_fact, steps.erase_a_source])
    history.look_past_a_crowd(PAST_A_HUB, surveys.walk)


@cache
def alone_and_neighboured(server, seed, plot=through_every_door):
    sides = [History(server, seed, neighboured) for neighboured in (False, True)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(plot, sides))
    return [Seen(side.mine.answers, side.whole.answers) for side in sides]


def doors():
    """Return every route of the API and the console, listed in OpenAPI or not, and every tool."""
    routes = [*iter_route_contexts(create_app(runtime=None, draining=None).routes)]
    routes += [route for module in PAGES for route in module.router.routes]
    return {f"{m} {route.path}" for route in routes for m in route.methods - {"HEAD"}} | {*TOOLS}


@pytest.mark.parametrize("seed", SEEDS)
def test_a_limited_key_is_told_the_same_whatever_another_scope_holds(server, seed):
    alone, neighboured = alone_and_neighboured(server, seed)
    assert differences(alone.limited, neighboured.limited)[:3] == []


@pytest.mark.parametrize("seed", SEEDS)
def test_it_is_told_the_same_on_neo4j(neo4j_server, seed):
    plot = through_every_door if "SEEDS" in os.environ else through_the_graph
    alone, neighboured = alone_and_neighboured(neo4j_server, seed, plot)
    assert differences(alone.limited, neighboured.limited)[:3] == []
    assert any('"relation":"mentions"' in one.text for one in alone.limited)


def test_the_history_goes_through_every_route_page_and_tool(server):
    answers = alone_and_neighboured(server, SEEDS[0])[1].limited
    assert {one.door for one in answers} == doors()
    assert doors() - {one.door for one in answers if one.succeeded} == NEVER_ALLOWED


def test_a_key_for_every_scope_is_told_something_else(server):
    alone, neighboured = alone_and_neighboured(server, SEEDS[0])
    differing = [door for door, *_ in differences(alone.whole, neighboured.whole)]
    assert differing == [one.door for one in alone.whole] != []
