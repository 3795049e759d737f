"""Changes that no rule proves: recall marks them, and `remember` points them out."""

from datetime import UTC, datetime
from uuid import uuid4

import pytest

from benchmarks.visitor import Visitor
from recollect import Client
from tests.support import as_member, call_tool, erase, key_of, notes, put, refusal, statuses, texts

ASKED = "How do we run the tests?"
OLD = "Run tests with `make test`."
NEW = "`make test` is gone. Run tests with `just test` instead."
OTHERS = [
    "The staging database is restored from a snapshot every Sunday.",
    "Invoices are rendered by the pdf-worker service.",
    "Maren reviews anything that touches the payment flow.",
    "Feature flags live in config/flags.yaml.",
]


def marks(brain, query=ASKED, route="recall", **options):
    """Return each item's source id with its `newer`, in the order of the answer."""
    found = brain.post(route, query=query, **options)
    return {one["source_id"]: one["newer"] for one in found.get("items", found.get("pages"))}


def is_delivered(found, old, new):
    """Say whether the new one is unmarked, and the old one is gone or is marked and below it."""
    order = [*found]
    is_marked = old not in found or (found[old] == [new] and order.index(new) < order.index(old))
    return found.get(new) == [] and is_marked


@pytest.mark.parametrize(
    ("question", "earlier", "later"),
    [
        (
            "What do we use for linting?",
            "Linting uses flake8.",
            "Switched linting from flake8 to ruff.",
        ),
        (
            "Which package manager does the user prefer?",
            "User prefers npm for package management.",
            "User prefers pnpm for package management now, not npm.",
        ),
        (ASKED, OLD, NEW),
        (
            "What is the root cause of the memory leak?",
            "Root cause of the memory leak is the unbounded LRU cache.",
            "Correction: the leak was NOT the LRU cache, it was open sockets.",
        ),
        (
            "Is the audit view paginated?",
            "TODO: paginate the audit view.",
            "Done: the audit view is paginated.",
        ),
        (
            "Which project does Tomas work on?",
            "Tomas works on the Billing project.",
            "Tomas was reassigned to the Search project.",
        ),
        ("Where do I live?", "Lives in Berlin", "I moved to Lisbon."),
        (
            "Which plan is the user on?",
            "Which plan are you on? Pro",
            "Still on Pro? no, downgraded to Basic",
        ),
    ],
)
@pytest.mark.parametrize("others", [[], OTHERS], ids=["alone", "among others"])
def test_stale_text_ranks_below_the_change(brain, question, earlier, later, others):
    old, *unrelated = [one["id"] for one in put(brain, earlier, *others, kind="note")]
    assert marks(brain, question)[old] == []
    (new,) = notes(brain, later)
    found = marks(brain, question)
    assert is_delivered(found, old, new)
    assert not any(found.get(id_) for id_ in unrelated)


@pytest.mark.parametrize(
    ("question", "earlier", "later"),
    [
        (
            "What port does the billing service use?",
            "The billing service listens on port 8080.",
            "The search service listens on port 9090.",
        ),
        ("What are my allergies?", "I am allergic to peanuts.", "I am allergic to shellfish."),
        ("What does the user like?", "User likes hiking.", "User likes jazz."),
        (
            "Who does Ida Moss report to?",
            "Ida Moss reports to Omar Reyes.",
            "Bo Lind reports to Ida Moss.",
        ),
        (
            "Which team is Ida Moss a member of?",
            "Ida Moss is a member of Jade Squad.",
            "Ida Moss works from the office in Turin.",
        ),
        (
            "How many books did I read in total?",
            "I finished 3 books on the train to Graz.",
            "I also read 2 books at my aunt's cabin.",
        ),
    ],
)
def test_a_look_alike_is_left_unmarked(brain, question, earlier, later):
    old, _ = notes(brain, earlier, later)
    assert marks(brain, question)[old] == []


def turn(role, text):
    return {"kind": "turn", "thread": "chat", "role": role, "author": role, "text": text}


_OF_ONESELF = "Where do I live?", ("I live in Berlin.", "I moved to Lisbon.")
_OF_ANOTHER = (
    "Where does Ines Duarte live?",
    ("Ines Duarte lives in Berlin.", "Ines Duarte moved to Lisbon."),
)


@pytest.mark.parametrize(
    ("question", "earlier", "later", "marked"),
    [
        (*_OF_ONESELF, "Cy lives in Bern.", False),
        (*_OF_ANOTHER, "Ines Duarte looks after Ledgerline.", False),
        (*_OF_ANOTHER, "Ines Duarte swapped Lisbon for Porto.", True),
    ],
)
def test_a_proven_successor_is_marked_only_by_word_of_a_change(
    brain, question, earlier, later, marked
):
    notes(brain, *earlier, later)
    items = brain.recall(question)["items"]
    (moved,) = [one for one in items if "moved" in one["text"]]
    assert (bool(moved["newer"]), moved is items[0]) == (marked, not marked)


def test_a_repeat_does_not_outdate_what_it_repeats(brain):
    port, question = "The staging database listens on port 5433.", "the staging database's port"
    first = put(brain, turn("user", port), occurred_at="2026-03-01T09:00Z")[0]["id"]
    (repeat,) = notes(brain, port.lower().rstrip("."))
    assert marks(brain, question) == {first: [], repeat: []}

    old, new = notes(brain, OLD, NEW)
    assert marks(brain)[old] == [new]
    again = put(brain, turn("user", OLD))[0]["id"]
    assert again not in marks(brain)[old]


def test_an_echo_is_as_old_as_the_fact(brain):
    said = [turn("user", "I live in Berlin."), turn("assistant", "Got it, you live in Berlin.")]
    fact, echo = (one["id"] for one in put(brain, *said))
    assert marks(brain, "Where do I live?") == {fact: [], echo: []}
    new = put(brain, turn("user", "I moved to Lisbon."))[0]["id"]
    late_echo = put(brain, turn("assistant", "As you said, you live in Berlin."))[0]["id"]
    found = marks(brain, "Where do I live?")
    assert next(iter(found)) == new
    assert found == {new: [], echo: [new], late_echo: [new]}


def test_nothing_is_hidden_and_the_label_says_so(any_brain):
    old, new = notes(any_brain, OLD, NEW)
    found = any_brain.recall(ASKED)
    assert [(one["text"], one["status"]) for one in found["items"]] == [
        (NEW, "current"),
        (OLD, "current"),
    ]
    assert found["items"][0]["score"] > found["items"][1]["score"]
    assert f"| current | source {new}" in found["context"]
    assert f"| probably outdated by [1] | source {old}" in found["context"]
    assert statuses(any_brain, old) == ["current"]


def test_no_limit_or_budget_keeps_the_old_and_drops_the_new(brain):
    long = NEW + " The recipe is in the justfile, beside those for the docs and the release." * 3
    old, new = notes(brain, OLD, long)
    asked = "run tests with make test"
    assert marks(brain, asked, limit=1) == {new: []}
    windows = [marks(brain, asked, max_bytes=size) for size in range(20, 900, 40)]
    for policy in ("rule", "hybrid"):
        windows += [
            marks(brain, asked, "context", max_tokens=size, policy=policy)
            for size in range(10, 220, 15)
        ]
    assert {tuple(found) for found in windows} - {()} == {(new,), (new, old)}


def test_a_pinned_or_open_page_follows_the_one_that_outdates_it(brain):
    old, new = notes(brain, OLD, NEW)
    for opened in (old, f"{old}:1:0"):
        assert [*marks(brain, ASKED, "context", max_tokens=500, open=[opened]).items()] == [
            (new, []),
            (old, [new]),
        ]
    brain.post(f"sources/{old}/pin")
    window = brain.post("context", query=ASKED, max_tokens=500)
    assert [(one["text"], one["reason"]) for one in window["pages"]] == [
        (NEW, "hit"),
        (OLD, "pinned"),
    ]
    assert "probably outdated by [1]" in window["context"]
    forced = brain.post("context", query=ASKED, max_tokens=1, force=True)
    assert [one["text"] for one in forced["pages"]] == [OLD]
    assert "probably outdated" in forced["context"]


def test_a_line_of_changes_leads_to_its_end(brain):
    readings = [f"Coverage of the parser is at {n}% after today's tests." for n in (61, 70, 78)]
    *earlier, last = notes(brain, *readings)
    found = marks(brain, "What is the coverage of the parser?")
    assert all(is_delivered(found, old, last) for old in earlier)


def test_a_chain_follows_the_newest_fact_at_each_hop(brain):
    ids = notes(
        brain,
        "Tandem Gateway was designed by Noor Haddad.",
        "Noor Haddad reports to Lev Brandt.",
        "Pia Costa reports to Hugo Fenn.",
        "Tandem Gateway was designed by Pia Costa.",
        "Pia Costa reports to Esme Lindo.",
    )
    found = marks(brain, "Who is the manager of the designer of Tandem Gateway?")
    assert is_delivered(found, ids[0], ids[3])
    assert is_delivered(found, ids[2], ids[4])


def test_a_walk_of_four_notes_takes_the_newest_at_each_fork(any_brain):
    chain = [
        "Tandem Gateway was designed by Pia Costa.",
        "Pia Costa reports to Esme Lindo.",
        "The mentor of Esme Lindo is Farid Jansen.",
        "Farid Jansen works from the office in Ghent.",
    ]
    stale = [
        "Pia Costa reports to Hugo Fenn.",
        "The mentor of Esme Lindo is Lev Brandt.",
        "Farid Jansen works from the office in Porto.",
    ]
    people = ["Pia Costa", "Esme Lindo", "Farid Jansen", "Hugo Fenn", "Lev Brandt", "Noor Gallo"]
    crowd = [f"{name} {fact}." for name in people for fact in ("plays chess", "cycles in")]
    crowd += [f"The mentor of Guest {n} works from the office in Cork." for n in "ABCDEFGH"]
    notes(any_brain, *stale, *crowd)
    ids = notes(any_brain, *chain)
    asked = "Which office has the mentor of the person that Tandem Gateway's designer reports to?"
    items = {one["text"]: one for one in any_brain.recall(asked)["items"]}
    assert [items[text]["newer"] for text in chain] == [[]] * 4
    assert [items[text]["path"][0]["source_id"] for text in chain[2:]] == ids[1:3]
    assert all(items[text]["newer"] for text in stale if text in items)

    any_brain.post(f"sources/{ids[1]}/archive")
    assert chain[3] not in texts(any_brain, asked, limit=4)


def test_newer_follows_time_and_not_the_order_of_writing(brain):
    new = put(brain, NEW, kind="note", occurred_at="2025-06-01")[0]["id"]
    before = datetime.now(UTC).isoformat()
    old = put(brain, OLD, kind="note", occurred_at="2025-01-01")[0]["id"]
    assert marks(brain) == {new: [], old: [new]}
    assert marks(brain, valid_at="2025-03-01") == {old: []}
    assert marks(brain, known_at=before) == {new: []}


def test_documents_take_part_only_with_a_date_of_their_own(brain):
    old, new = (put(brain, text, scope="undated")[0]["id"] for text in (OLD, NEW))
    assert marks(brain, scopes=["undated"]) == {old: [], new: []}
    dated = [{"text": OLD, "occurred_at": "2025-01-01"}, {"text": NEW, "occurred_at": "2025-06-01"}]
    old, new = (one["id"] for one in put(brain, *dated, scope="dated"))
    assert marks(brain, scopes=["dated"]) == {old: [new], new: []}


@pytest.mark.parametrize(("shipment", "marked"), [("tulip", True), ("aspen", False)])
def test_dated_records_of_one_series_are_separate_things(brain, shipment, marked):
    form = "Depot log. Someone noted the locker code {}. That was for the {} shipment."
    records = [form.format(4471, "tulip"), form.format(9025, shipment)]
    dated = [{"text": text, "occurred_at": f"2025-0{n}-01"} for n, text in enumerate(records, 1)]
    old, new = (one["id"] for one in put(brain, *dated))
    found = marks(brain, "What is the locker code for the tulip shipment?")
    assert found[old] == [new] * marked


def test_newer_holds_within_one_scope_and_what_the_caller_may_see(brain):
    (old,), (elsewhere,) = notes(brain, OLD, scope="a", tags=["ci"]), notes(brain, NEW, scope="b")
    assert marks(brain) == {old: [], elsewhere: []}
    (new,) = notes(brain, NEW, scope="a")
    assert marks(as_member(brain, "reader", scopes=["a"])) == {new: [], old: [new]}
    assert marks(as_member(brain, "reader", scopes=["b"])) == {elsewhere: []}
    assert marks(brain, scopes=["a"], filter={"tags": "ci"}) == {old: []}


@pytest.mark.parametrize(("second", "marked"), [("ana", True), ("bo", False)])
def test_two_authors_speak_each_of_themselves(brain, second, marked):
    (old,) = notes(brain, "My best time for the 5K is 27:10.", author="ana")
    (new,) = notes(brain, "Got my best time for the 5K down to 25:50 today.", author=second)
    assert is_delivered(marks(brain, "What is my best time for the 5K?"), old, new) == marked


def test_settling_and_undoing(brain):
    old, new = notes(brain, OLD, NEW)
    unsettled, before = {new: [], old: [new]}, datetime.now(UTC).isoformat()
    for keep, settled in (("both", {old: [], new: []}), ("later", {new: []})):
        made = brain.post("replacements", earlier=old, later=new, keep=keep)
        assert marks(brain) == settled
        assert marks(brain, known_at=before) == unsettled
        assert brain.get(f"sources/{new}/may_replace")["items"] == []
        brain.post(f"replacements/{made['id']}/undo")
        assert marks(brain) == unsettled
        assert brain.get(f"sources/{new}/may_replace")["items"][0]["source_id"] == old


@pytest.mark.parametrize("gone", ["archived", "deleted", "erased"])
def test_a_later_source_that_is_gone_marks_nothing(brain, gone):
    old, new = notes(brain, OLD, NEW)
    assert marks(brain)[old] == [new]
    if gone == "erased":
        erase(brain, source_id=new)
    elif gone == "archived":
        brain.post(f"sources/{new}/archive")
    else:
        brain.http.delete(f"{brain.path}/sources/{new}").raise_for_status()
    assert marks(brain) == {old: []}
    assert marks(brain, mode="history")[old] == []


def test_across_brains_the_newer_stays_with_the_older(server, brain):
    other = server.brain()
    (copy,), (old, new) = notes(other, NEW), notes(brain, OLD, NEW)
    asked = {"brains": [other.name, brain.name], "query": ASKED}
    items = server.http.post("/v1/recall", json=asked).json()["items"]
    found = {one["source_id"]: one["newer"] for one in items}
    assert found.keys() - {copy} == {old, new}
    assert is_delivered(found, old, new)


def test_the_command_line_the_tools_and_the_console(server, brain):
    old, *_ = notes(brain, OLD, *OTHERS)
    saved = server.command("remember", NEW, "--brain", brain.name)
    new = saved.stdout.split()[1]
    assert saved.stderr == f"This may replace: {OLD}\nIf it does: recollect replace {old} {new}\n"
    printed = server.command("recall", ASKED, "--brain", brain.name).stdout
    assert "[1] Note\n" in printed
    assert "[2] Note (probably outdated by [1])\n" in printed

    agent = as_member(brain, "writer").http
    for tool in ("recall", "context"):
        answer = call_tool(agent, tool, query=ASKED)
        assert answer.index(NEW) < answer.index("probably outdated by [1]") < answer.index(OLD)
    assert f"source {old}\n> {OLD}" in call_tool(agent, "remember", text=NEW)
    assert "may replace" not in call_tool(agent, "remember", text="Lunch is at noon.")

    page = Visitor(brain).post(query=ASKED, routes=["lexical", "semantic"])
    assert 'Probably outdated by <a href="#item-1">result 1</a>' in page.text


def test_remember_lists_the_notes_that_it_may_replace(server, brain):
    with Client(url=str(server.http.base_url), key=key_of(brain), brain=brain.name) as client:
        client.add([{"kind": "note", "text": text} for text in OTHERS])
        old = client.remember(OLD)
        assert old.may_replace == []
        assert client.remember(NEW, scope="other").may_replace == []
        new = client.remember(NEW)
        assert [(one.source_id, one.text) for one in new.may_replace] == [(old.id, OLD)]
        assert client.may_replace(new.id) == new.may_replace
        assert client.may_replace(old.id) == []
        assert client.remember(NEW, occurred_at="2020-01-01", key="early").may_replace == []
    stranger = as_member(brain, "reader", scopes=["other"])
    for asking, id_ in ((stranger, new.id), (brain, uuid4())):
        refusal(asking.http.get(f"{brain.path}/sources/{id_}/may_replace"), 404, "source_not_found")


def test_a_draft_that_outdates_a_note_is_an_update_candidate(brain):
    old, *_ = notes(brain, "Root cause of the memory leak is the unbounded LRU cache.", *OTHERS)
    draft = "Correction: the leak was NOT the LRU cache, it was open sockets in the poller."
    found = brain.post("capture/suggest", text=draft)
    assert (found["relationship"], found["primary_id"]) == ("update_candidate", old)
    assert found["candidates"][0]["reason"] == "is probably outdated by the draft"
    assert brain.post("capture/suggest", text="Lunch is at noon.")["relationship"] == "independent"
