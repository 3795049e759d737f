"""The LangGraph store and the LangChain retriever, inside the real frameworks."""

import asyncio
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.base import BaseStore, GetOp, InvalidNamespaceError, PutOp
from langgraph.store.memory import InMemoryStore

import recollect
from recollect.frameworks.langchain import RecollectRetriever
from recollect.frameworks.langgraph import RecollectStore
from recollect.frameworks.namespaces import namespace_of, scope_of
from tests.support import whole_database


def keys(items):
    return [one.key for one in items]


@pytest.mark.parametrize("is_async", [False, True])
def test_a_graph_remembers_across_threads(client, is_async):
    def respond(state: MessagesState, config, *, store: BaseStore):
        namespace, last = ("memories", config["configurable"]["user"]), state["messages"][-1]
        if not last.content.endswith("?"):
            store.put(namespace, last.id, {"data": last.content})
        known = [one.value["data"] for one in store.search(namespace, query=last.content)]
        return {"messages": [("ai", " ".join(known))]}

    builder = StateGraph(MessagesState).add_node(respond).add_edge(START, "respond")
    graph = builder.compile(InMemorySaver(), store=RecollectStore(client))

    def say(user, thread, text):
        call = {"messages": [("user", text)]}, {"configurable": {"user": user, "thread_id": thread}}
        state = asyncio.run(graph.ainvoke(*call)) if is_async else graph.invoke(*call)
        return state["messages"][-1].content

    say("ines", "1", "I live in Porto.")
    assert say("ines", "2", "Where do I live?") == "I live in Porto."
    assert say("kofi", "3", "Where do I live?") == ""
    say("ines", "2", "I moved to Tartu.")
    assert say("ines", "4", "Where do I live?") == "I moved to Tartu."


def test_the_store_does_as_langgraphs_own(client):
    chance, ours, theirs = random.Random(7), RecollectStore(client, wait=False), InMemoryStore()
    labels = ["a", "ab", "a b", " a", "a%20b", "a/b", "é\n"]
    values = [
        {},
        {"n": 1},
        {"n": 2.5, "o": {"k": [1, "x"]}},
        {"n": 3, "t": None},
        {"n": 0, "t": "é"},
    ]
    filters = [None, {"n": 1}, {"n": {"$ne": 1}}, {"o": {"k": [1, "x"]}}, {"t": None}]

    def path(least):
        return tuple(chance.choices(labels, k=chance.randint(least, 2)))

    def shown(items):
        return sorted((one.namespace, one.key, sorted(one.value.items())) for one in items if one)

    seen = 0
    for _ in range(250):
        place, prefix, wanted = (path(1), chance.choice(["k", "", "k:1"])), path(0), None
        if chance.random() < 0.25:
            ours.delete(*place), theirs.delete(*place)
        else:
            value = chance.choice(values)
            ours.put(*place, value), theirs.put(*place, value)
        assert shown([ours.get(*place)]) == shown([theirs.get(*place)])
        wanted = {"filter": chance.choice(filters), "limit": 500}
        found = shown(ours.search(prefix or ("a",), **wanted))
        assert found == shown(theirs.search(prefix or ("a",), **wanted))
        seen += len(found)
    assert seen > 250

    # LangGraph's own store also lists the namespaces that were only read, or are empty again.
    held, theirs = theirs.search((), limit=500), InMemoryStore()
    for item in held:
        theirs.put(item.namespace, item.key, item.value)
    for wanted in (
        *({}, {"max_depth": 1}, {"limit": 3, "offset": 2}),
        *({"prefix": ("a",)}, {"prefix": ("*", "ab")}, {"suffix": ("a b",), "prefix": ("*", "*")}),
    ):
        assert ours.list_namespaces(**wanted) == theirs.list_namespaces(**wanted) != []


@given(st.lists(st.text(min_size=1), min_size=1).map(tuple))
def test_no_two_namespaces_share_a_scope(namespace):
    scope = scope_of(namespace)
    assert namespace_of(scope) == namespace
    assert scope.isprintable()
    assert scope == scope.strip()


def test_search_ranks_filters_and_pages(client):
    store, space = RecollectStore(client, fields=["text"]), ("docs",)
    store.put(space, "tea", {"text": "Green tea is brewed at 80 degrees.", "n": 1, "x": "ferry"})
    store.put(space, "boat", {"text": "The ferry leaves at noon.", "n": 2})
    store.put(space, "hidden", {"text": "The ferry is late.", "n": "many"}, index=False)
    store.put(space, "other", {"about": ["ferry fares"], "n": 4}, index=["about[*]"])
    client.remember("The ferry is no item of the store.", scope="docs")
    found = store.search(space, query="When does the ferry leave?")
    assert keys(found) == ["boat", "other", "hidden", "tea"]
    assert [one.score is None for one in found] == [False, False, True, True]
    assert keys(store.search(space, query="When does the ferry leave?", offset=1, limit=1)) == [
        "other"
    ]
    assert keys(store.search(space, query="ferry", filter={"n": {"$lt": 2}})) == ["tea"]
    assert keys(store.search(space, limit=2)) == ["other", "hidden"]
    with pytest.raises(ValueError, match=r"\$near"):
        store.search(space, filter={"n": {"$near": 1}})


def test_a_batch_reads_first_and_its_last_write_counts(client):
    store = RecollectStore(client)
    ops = [PutOp(("a",), "k", {"n": 1}), GetOp(("a",), "k"), PutOp(("a",), "k", {"n": 2})]
    assert asyncio.run(store.abatch(ops)) == [None, None, None]
    assert asyncio.run(store.aget(("a",), "k")).value == {"n": 2}


def test_a_delete_is_an_erasure_only_if_that_is_chosen(client, server):
    for store, word in (
        (RecollectStore(client), "keptword"),
        (RecollectStore(client, erase=True), "goneword"),
    ):
        store.put(("a",), "k" + word[0], {"text": f"The password hint is {word}."})
        store.delete(("a",), "k" + word[0])
        assert store.search(("a",), query=word) == []
    assert "keptword" in whole_database(server)
    assert "goneword" not in whole_database(server)


def test_a_namespace_is_erased_as_a_scope_and_the_stores_limits_are_named(client):
    store, value = RecollectStore(client), {"text": "The spare key is under the third flowerpot."}
    store.put(("users", "42"), "k", value)
    assert client.forget(scope=store.scope(("users", "42"))).counts.sources == 1
    with pytest.raises(recollect.Conflict, match="erased"):
        store.put(("users", "42"), "k", value)
    with pytest.raises(InvalidNamespaceError):
        store.put(("a" * 201,), "k", value)
    with pytest.raises(recollect.TooLarge, match="RECOLLECT_MAX_METADATA_BYTES"):
        store.put(("a",), "k", {"text": "long " * 5000})
    assert store.list_namespaces() == []


class TestLangChainsStandard(RetrieversIntegrationTests):
    retriever_constructor = RecollectRetriever
    retriever_query_example = "When does a ferry leave?"

    @pytest.fixture(autouse=True)
    def filled(self, client):
        client.add(
            [f"A ferry leaves for {port} at noon." for port in ("Oslo", "Riga", "Kiel", "Hull")]
        )
        self.client = client

    @property
    def retriever_constructor_params(self):
        return {"client": self.client}


def test_the_retriever_cites_and_takes_recalls_options(client):
    saved = client.remember("The ferry leaves at noon.", scope="a", author="Ines")
    client.remember("The ferry leaves at one.", scope="b")
    retriever = RecollectRetriever(client=client, options={"scopes": ["b"]})
    chain = retriever | (lambda found: [one.page_content for one in found])
    assert chain.invoke("ferry") == ["The ferry leaves at one."]
    (found,) = asyncio.run(retriever.ainvoke("ferry", scopes=["a"], k=1))
    assert found.metadata.items() >= {"source_id": str(saved.id), "author": "Ines"}.items()
    assert "noon" in client.open(found.id).context
