"""What every graph store must do."""

import random
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from recollect.models.graph import (
    START,
    Change,
    ClaimNode,
    EntityPassages,
    Mark,
    PassageNode,
    Size,
    View,
)
from recollect_api.local.neo4j import LocalNeo4j
from recollect_graph import segments
from recollect_graph.neo4j_graph import Neo4jGraph
from recollect_graph.networkx_graph import NetworkXGraph

BIG = -(2**63)


@pytest.fixture(params=["networkx", "neo4j"])
def new_graph(request):
    made = []

    def make():
        if request.param == "networkx":
            made.append(NetworkXGraph())
        else:
            url = LocalNeo4j(request.getfixturevalue("neo4j_server").home).url()
            made.append(Neo4jGraph(url, installation=uuid4().hex))
            made[-1].prepare()
        return made[-1]

    yield make
    for graph in made:
        graph.close()


@pytest.fixture
def graph(new_graph):
    return new_graph()


def node(id_, about=(), mentions=(), scope=1, live=True):
    return PassageNode(id_, scope, live, list(about), list(mentions))


def push(graph, *passages, removed=(), brain=1):
    mark = graph.mark(brain)
    assert graph.apply(brain, Change(mark, Mark(mark.seq + 1, "s"), passages, removed))


def around(graph, entities, hub=10, **view):
    return graph.around(View(**{"brain": 1, **view}), entities, hub).entities


def test_an_empty_graph(graph):
    assert (graph.mark(1), graph.marks(), graph.size(View(1))) == (START, {}, Size(0, 0))
    assert around(graph, [1]) == []


def test_what_lies_around_entities(graph):
    push(graph, node(1, about=[1], mentions=[BIG]), node(2, about=[BIG]), node(3, mentions=[1, 7]))
    assert around(graph, [1, BIG]) == [EntityPassages(BIG, [2], [1]), EntityPassages(1, [1], [3])]
    assert around(graph, [7, BIG, 99, 7]) == [
        EntityPassages(BIG, [2], [1]),
        EntityPassages(7, [], [3]),
    ]
    assert graph.around(View(1), [], 10).mark == graph.marks()[1] == Mark(1, "s")


def test_a_hub_is_judged_by_what_is_visible(graph):
    push(graph, node(9, about=[5]), *(node(n, mentions=[5], scope=n % 2) for n in range(4)))
    assert around(graph, entities=[5], hub=4) == [EntityPassages(5, [9], [0, 1, 2, 3])]
    assert around(graph, entities=[5], hub=3) == [EntityPassages(5, [9], [])]
    assert around(graph, entities=[5], hub=3, scopes=[0]) == [EntityPassages(5, [], [0, 2])]
    assert around(graph, entities=[5], scopes=[]) == []


def test_a_retired_passage_is_seen_only_in_history(graph):
    push(graph, node(1, mentions=[5], live=False), node(2, mentions=[5]))
    assert around(graph, [5]) == [EntityPassages(5, [], [2])]
    assert around(graph, [5], history=True) == [EntityPassages(5, [], [1, 2])]


def test_replacing_and_removing_leave_no_orphans(graph):
    push(graph, node(1, mentions=[5, 6]), node(2, mentions=[6, 7]))
    push(graph, node(1, mentions=[8]))
    assert graph.size(View(1)) == Size(2, 3)
    push(graph, removed=[2, 404])
    assert graph.size(View(1)) == Size(1, 1)
    assert around(graph, entities=[5, 6, 7, 8]) == [EntityPassages(8, [], [1])]


def test_of_racing_changes_exactly_one_applies(graph):
    changes = [Change(START, Mark(1, str(n)), [node(n, mentions=[5])]) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        applied = list(pool.map(lambda change: graph.apply(1, change), changes))
    assert applied.count(True) == 1
    assert graph.mark(1) == changes[applied.index(True)].until
    assert graph.size(View(1)) == Size(1, 1)


def test_brains_and_installations_are_apart(new_graph):
    graph, other = new_graph(), new_graph()
    push(graph, *(node(n, mentions=[5]) for n in range(1100)))
    push(graph, node(2, mentions=[5]), brain=2)
    push(other, node(3, mentions=[5]))
    graph.clear(1)
    assert (graph.mark(1), graph.size(View(1)), list(graph.marks())) == (START, Size(0, 0), [2])
    assert around(graph, entities=[5], brain=2) == [EntityPassages(5, [], [2])]
    assert around(other, entities=[5]) == [EntityPassages(5, [], [3])]


def link(graph, *claims):
    mark = graph.mark(1)
    assert graph.apply(1, Change(mark, Mark(mark.seq + 1, "s"), [], claims=claims))


def test_successors_follow_supersession_to_its_end_and_disputes_one_step(graph):
    push(graph, *(PassageNode(n, n % 2, True, [], [], [name]) for n, name in enumerate("abcde")))
    link(graph, ClaimNode("b", ["a"], []), ClaimNode("c", ["b"], ["d"]), ClaimNode("e", [], ["d"]))
    assert graph.successors(View(1), ["a", "unknown"]) == [
        ("a", 1, "superseded_by"),
        ("a", 2, "superseded_by"),
    ]
    assert graph.successors(View(1), ["c"]) == [("c", 3, "disputed_by")]
    assert graph.successors(View(1, scopes=[0]), ["a", "d"]) == [
        ("a", 2, "superseded_by"),
        ("d", 2, "disputed_by"),
        ("d", 4, "disputed_by"),
    ]
    link(graph, ClaimNode("a", ["c"], []))
    assert [one.passage for one in graph.successors(View(1), ["a"])] == [1, 2]


def test_a_claim_lasts_as_long_as_one_of_its_edges(graph):
    supported = PassageNode(1, 1, True, [], [], ["b"])
    link(graph, ClaimNode("b", ["a"], []))
    push(graph, supported)
    push(graph, supported)
    assert graph.successors(View(1), ["a"]) == [("a", 1, "superseded_by")]
    link(graph, ClaimNode("b", [], []))
    assert graph.size(View(1)) == Size(1, 0, claims=1)
    push(graph, removed=[1])
    assert graph.size(View(1)) == Size(0, 0, claims=0)


def test_both_stores_agree_after_any_changes(neo4j_server, monkeypatch):
    monkeypatch.setattr(segments, "_SMALL", 0)
    monkeypatch.setattr(segments, "_LARGEST", 60)
    chance, claims = random.Random(0), [f"c{n}" for n in range(150)]
    graphs = NetworkXGraph(), Neo4jGraph(LocalNeo4j(neo4j_server.home).url(), uuid4().hex)
    views = [View(1, scopes, past) for scopes in (None, [2], [3, 1, 9]) for past in (False, True)]

    def some(among, most):
        return chance.sample(among, chance.randint(0, most))

    def made_up(id_):
        edges = some(range(-40, 200), 2), some(range(-40, 40), 6), some(claims, 1)
        return PassageNode(id_, chance.randint(1, 4), chance.random() < 0.8, *edges)

    def seen_by(graph):
        found = [graph.around(view, range(-40, 200), 5).entities for view in views]
        return (
            [[(one, one.is_hub) for one in entities] for entities in found],
            [(graph.size(view), graph.successors(view, claims)) for view in views],
            graph.count_nodes(1, range(0, 300, 2), claims[::2]),
        )

    for step in range(30):
        ids = some(range(300), chance.choice([3, 50]))
        linked = [ClaimNode(one, some(claims, 1), []) for one in some(claims, 3)]
        marks = Mark(step, "s" * bool(step)), Mark(step + 1, "s")
        change = Change(*marks, [*map(made_up, ids[2:])], ids[:2], linked)
        assert all(graph.apply(1, change) for graph in graphs)
        if step % 10 == 9:
            assert seen_by(graphs[0]) == seen_by(graphs[1])
    assert any(is_hub for _, is_hub in seen_by(graphs[0])[0][0])
    graphs[1].close()
