"""Finding entities, reading one, and the paths between two, on both graph stores."""

import pytest

from recollect import InvalidInput
from tests.support import as_member, call_tool, erase, notes, put, refusal

HANDBOOK = (
    {"title": "Checkout", "text": "It takes the orders. Each is booked in Ledgerline at night."},
    {"title": "Ledgerline", "text": "Ledgerline, also called Ledge, is run by Team Heron."},
    {"title": "Rota", "text": "Ines Duarte leads Team Heron. Omar Haddad is on leave."},
    {"title": "Offices", "text": "Ines Duarte works in Porto."},
    {"title": "Canteen", "text": "The soup is made by Greta Lund."},
)


def found(brain, q="", **query):
    return [one["name"] for one in brain.get("entities", q=q, **query)["items"]]


def entity(brain, name, **query):
    first, *_ = brain.get("entities", q=name, **query)["items"]
    return brain.get(f"entities/{first['id']}", **query)


def routes(brain, start, end, **options):
    paths = brain.post("paths", start=start, end=end, **options)["paths"]
    return [[step["entity"] for step in path["steps"]] for path in paths]


def test_sources_are_counted_however_many_passages_each_has(brain):
    sections = "\n\n".join(f"## Part {n}\n\nIt runs on Ledgerline {n} times." for n in range(40))
    put(brain, *({"title": f"Guide {n}", "text": sections} for n in range(6)))
    assert brain.get("status")["counts"]["passages"] > 200
    assert entity(brain, "Ledgerline")["sources"] == 6
    put(brain, *(f"Crate {n} is booked in Ledgerline." for n in range(120)))
    assert entity(brain, "Ledgerline")["sources"] == 100


def test_a_word_that_stands_only_in_a_title_means_that_title(brain):
    put(
        brain,
        {"title": "Heron team", "text": "Four engineers in Tallinn."},
        {"title": "Ledgerline", "text": "The Heron team carries its pager."},
    )
    assert found(brain, "Heron") == ["Heron team"]
    assert routes(brain, "Ledgerline", "Heron") == [["Heron team"]]
    notes(brain, "Omar Haddad sails the Heron on Sundays.")
    assert found(brain, "Heron") == ["Heron", "Heron team"]


def test_a_new_title_ties_the_sources_that_named_it_before(brain):
    notes(brain, "Ines Duarte wrote the billing service.", "Omar Haddad runs the billing service.")
    assert routes(brain, "Ines Duarte", "Omar Haddad") == []
    (made,) = put(brain, {"title": "Billing service", "text": "It sends the invoices."})
    assert routes(brain, "Ines Duarte", "Omar Haddad") == [["Billing service", "Omar Haddad"]]
    erase(brain, source_id=made["id"])
    assert routes(brain, "Ines Duarte", "Omar Haddad") == []


def test_a_title_of_common_words_is_named_only_in_capitals(brain):
    put(brain, {"title": "The Who", "text": "A band from Acton."})
    notes(brain, "Ines Duarte toured with The Who.", "Omar Haddad knows the who and the why.")
    ((step,),) = [
        one["steps"] for one in brain.post("paths", start="Ines Duarte", end="The Who")["paths"]
    ]
    assert (step["kind"], step["text"]) == ("note", "Ines Duarte toured with The Who.")
    assert routes(brain, "Omar Haddad", "The Who") == []


def test_a_thing_is_found_by_its_name_an_alias_or_a_part(any_brain):
    vault = {"title": "Norden AB", "text": "A supplier.", "metadata": {"aliases": ["Ärna"]}}
    put(any_brain, *HANDBOOK, vault)
    for asked in ("Ledgerline", "ledge", "the LEDGERLINE"):
        (one,) = any_brain.get("entities", q=asked)["items"]
        assert (one["name"], one["aliases"], one["sources"]) == ("Ledgerline", ["Ledge"], 2)
    assert (found(any_brain, "duarte"), found(any_brain, "arna")) == (
        ["Ines Duarte"],
        ["Norden AB"],
    )
    assert found(any_brain, "soup") == found(any_brain, "?") == []

    every, page = found(any_brain), any_brain.get("entities", limit=3)
    assert {"Checkout", "Ines Duarte", "Porto"} < {*every}
    assert found(any_brain, cursor=page["next_cursor"]) == every[3:]


def test_an_entity_has_its_facts_their_history_its_passages_and_neighbours(any_brain):
    put(any_brain, *HANDBOOK, occurred_at="2019-01-01")
    notes(any_brain, "Ines Duarte lives in Berlin.", occurred_at="2020-01-01")
    notes(any_brain, "I moved to Lisbon.", author="Ines Duarte", occurred_at="2022-01-01")
    now, then = (entity(any_brain, "Ines Duarte", valid_at=at) for at in (None, "2021-01-01"))
    assert [one["value"] for one in now["facts"] if "live" in one["predicate"]] == ["Lisbon"]
    changes = [(c["value"], c["status"]) for c in now["timeline"] if "live" in c["predicate"]]
    assert changes == [("Berlin", "superseded"), ("Lisbon", "current")]
    assert sorted(one["text"] for one in now["passages"]) == [
        "Ines Duarte leads Team Heron.",
        "Ines Duarte works in Porto.",
    ]
    assert [one["name"] for one in now["neighbours"]][-1] == "Omar Haddad"
    assert "Berlin" not in [one["name"] for one in now["neighbours"]]
    assert "Berlin" in [one["name"] for one in then["neighbours"]]
    assert [one["value"] for one in then["facts"] if "live" in one["predicate"]] == ["Berlin"]


def test_the_subject_of_a_fact_is_an_entity_though_it_is_no_name(brain):
    notes(brain, "The gateway uses port 8443.", "I live in Oslo.", author="Ottilie")
    assert [one["text"] for one in entity(brain, "the gateway")["facts"]] == [
        "The gateway uses port 8443."
    ]
    assert [one["value"] for one in entity(brain, "ottilie")["facts"]] == ["Oslo"]


def test_each_step_of_a_path_quotes_its_source(any_brain):
    sources = put(any_brain, *HANDBOOK)
    (path,) = any_brain.post("paths", start="checkout", end="Porto")["paths"]
    assert [(one["entity"], one["source_id"], one["text"]) for one in path["steps"]] == [
        ("Ledgerline", sources[0]["id"], "Each is booked in Ledgerline at night."),
        ("Team Heron", sources[1]["id"], HANDBOOK[1]["text"]),
        ("Ines Duarte", sources[2]["id"], "Ines Duarte leads Team Heron."),
        ("Porto", sources[3]["id"], "Ines Duarte works in Porto."),
    ]
    for step, source in zip(path["steps"], HANDBOOK, strict=False):
        assert source["text"][step["start"] : step["end"]] == step["text"]
    by_ids = (path["steps"][at]["entity_id"] for at in (-1, 0))
    assert routes(any_brain, *by_ids) == [["Ines Duarte", "Team Heron", "Ledgerline"]]
    assert routes(any_brain, "Checkout", "Porto", max_steps=3) == []
    assert routes(any_brain, "Checkout", "Greta Lund") == []

    put(any_brain, "Checkout was first tried in Porto.")
    assert routes(any_brain, "Checkout", "Porto") == [["Porto"]]


def test_plain_titles_links_and_far_sections_connect_too(any_brain):
    filler = "\n\n".join(f"Step {n} is to wait until the queue has drained." for n in range(80))
    put(
        any_brain,
        {"title": "billing service", "text": f"It sends invoices.\n\n{filler}\n\nAsk Ines Duarte."},
        {"title": "Outage", "text": "At noon the billing service fell over. See [this](fix.md)."},
        {"title": "Remedy", "key": "fix.md", "text": "Omar Haddad restarts it."},
        "Ada Okafor and Greta Lund met.",
        "Greta Lund lives in Umeå.",
    )
    assert routes(any_brain, "Outage", "Ines Duarte") == [["billing service", "Ines Duarte"]]
    assert routes(any_brain, "Omar Haddad", "Outage") == [["Remedy", "Outage"]]
    assert routes(any_brain, "Ada Okafor", "umea") == [["Greta Lund", "Umeå"]]
    assert [one["title"] for one in entity(any_brain, "billing service")["passages"]] == [
        "billing service",
        "Outage",
    ]


def test_a_source_with_several_names_and_addresses_gives_one_path(any_brain):
    filler = "\n\n".join(f"Step {n} is to wait until the queue has drained." for n in range(80))
    text = f"Ines Duarte wrote it.\n\n{filler}\n\nOmar Haddad keeps it."
    put(any_brain, {"title": "Night Runbook", "key": "docs/ops/runbook.md", "text": text})
    assert routes(any_brain, "Ines Duarte", "Omar Haddad") == [["Night Runbook", "Omar Haddad"]]

    cited = "follows the Night Runbook, which is [here](docs/ops/runbook.md)."
    put(any_brain, *({"key": who, "text": f"{who} {cited}"} for who in ("Ada Okafor", "Bo Lund")))
    assert routes(any_brain, "Ada Okafor", "Bo Lund") == [["Night Runbook", "Bo Lund"]]

    put(any_brain, "Ines Duarte is in Team Heron.", "Omar Haddad is in Team Heron.")
    assert sorted(routes(any_brain, "Ines Duarte", "Omar Haddad", limit=2)) == [
        ["Night Runbook", "Omar Haddad"],
        ["Team Heron", "Omar Haddad"],
    ]


def test_a_part_of_a_name_or_a_shared_title_is_no_tie(brain):
    put(
        brain,
        {"title": "New York Times", "text": "A paper."},
        "Ines Duarte reads the New York Times.",
        "Omar Haddad lives in New York.",
        {"title": "README", "text": "Greta Lund wrote this."},
        {"title": "README", "text": "Ada Okafor wrote that."},
    )
    assert routes(brain, "Ines Duarte", "New York Times") == [["New York Times"]]
    assert routes(brain, "Ines Duarte", "Omar Haddad") == []
    assert routes(brain, "Greta Lund", "README") == [["README"]]
    assert routes(brain, "Greta Lund", "Ada Okafor") == []


def test_ordinary_words_are_no_tie_though_a_title_or_a_capital_has_them(brain):
    put(
        brain,
        {"title": "The Series (album)", "text": "Greta Lund sings on it."},
        {"title": "A Silent Film", "text": "Greta Lund plays in this band."},
        'Ines Duarte wrote a silent film. The series was called "Baby" by some.',
        'Omar Haddad read "Baby" and heard The Series.',
        "The baby had a kettle in Walt Disney Studios.",
        "Walt Disney met Ada Okafor.",
    )
    assert routes(brain, "Omar Haddad", "Greta Lund") == [["The Series (album)", "Greta Lund"]]
    assert routes(brain, "Ines Duarte", "Omar Haddad") == [["Baby", "Omar Haddad"]]
    put(brain, "A baby dog.", "A baby cat.")
    assert routes(brain, "Ines Duarte", "Greta Lund") == []
    assert [one["spelling"] for one in entity(brain, "Walt Disney")["passages"]] == ["Walt Disney"]


def test_a_redacted_credential_is_no_entity(brain):
    put(brain, "Norden logs in with postgres://u:Hunter2024x@db/x and DB_PASS=Swordfish99x today.")
    assert ("Norden" in found(brain), "REDACTED" in str(found(brain))) == (True, False)


def test_a_hub_is_no_step_but_may_be_an_end(any_brain):
    put(any_brain, "Ines Duarte flew to Lisbon.", "Omar Haddad sailed to Lisbon.")
    assert routes(any_brain, "Ines Duarte", "Omar Haddad") == [["Lisbon", "Omar Haddad"]]
    put(any_brain, *(f"Crate {n} went to Lisbon." for n in range(120)))
    assert routes(any_brain, "Ines Duarte", "Omar Haddad") == []
    assert routes(any_brain, "Lisbon", "Ines Duarte") == [["Ines Duarte"]]
    hub = entity(any_brain, "Lisbon")
    assert (hub["sources"], len(hub["passages"])) == (100, 20)


def test_an_ambiguous_name_gets_its_candidates(brain):
    put(
        brain,
        {"title": "Mercury (planet)", "text": "Mercury was seen by Mariner."},
        {"title": "Mercury (element)", "text": "Mercury is mined in Almadén."},
        "Ana Silva and Ana Costa work in Almadén.",
    )
    answer = brain.post("paths", start="mercury", end="Ana")
    assert (answer["paths"], answer["start"], answer["end"]) == ([], None, None)
    assert {end: [one["name"] for one in some] for end, some in answer["candidates"].items()} == {
        "start": ["Mercury (element)", "Mercury (planet)"],
        "end": ["Ana Silva", "Ana Costa"],
    }
    assert routes(brain, "Mercury (element)", "Costa") == [["Almadén", "Ana Costa"]]
    assert routes(brain, "Mercury (planet)", "Costa") == []
    assert "end:" in refusal(brain.attempt("paths", start="Costa", end="Bo"), 404)
    assert "same" in refusal(brain.attempt("paths", start="Costa", end="ana costa"), 422)


def test_paths_follow_time(any_brain):
    put(any_brain, "Globex is owned by Omar Haddad.", occurred_at="2019-01-01")
    (job,) = notes(any_brain, "Ines works at Globex. Ines likes Fado.", occurred_at="2020-01-01")
    before = any_brain.get(f"sources/{job}")["recorded_at"]
    assert routes(any_brain, "Ines", "Omar Haddad") == [["Globex", "Omar Haddad"]]
    notes(any_brain, "Ines now works at Initech.", occurred_at="2022-01-01")
    assert routes(any_brain, "Ines", "Omar Haddad") == []
    assert routes(any_brain, "Ines", "Fado") == [["Fado"]]
    for then in ({"valid_at": "2021-01-01"}, {"known_at": before}):
        assert routes(any_brain, "Ines", "Omar Haddad", **then) == [["Globex", "Omar Haddad"]]
        refusal(any_brain.attempt("paths", start="Ines", end="Initech", **then), 404)


@pytest.mark.parametrize("end", ["archive", "replace", "edit", "erase", "erase the name"])
def test_a_step_goes_with_its_source(any_brain, end):
    put(any_brain, *HANDBOOK[:2])
    (rota,) = put(any_brain, HANDBOOK[2] | {"key": "rota"})
    id_ = entity(any_brain, "Ines Duarte")["id"]
    assert routes(any_brain, "Checkout", id_) == [["Ledgerline", "Team Heron", "Ines Duarte"]]
    {
        "archive": lambda: any_brain.post(f"sources/{rota['id']}/archive"),
        "replace": lambda: put(any_brain, {"text": "Nobody leads.", "replaces": [rota["id"]]}),
        "edit": lambda: put(any_brain, {"text": "Nobody leads.", "key": "rota"}),
        "erase": lambda: erase(any_brain, source_id=rota["id"]),
        "erase the name": lambda: erase(any_brain, text="Ines Duarte"),
    }[end]()
    refusal(any_brain.attempt("paths", start="Checkout", end=id_), 404, "entity_not_found")
    refusal(any_brain.http.get(f"{any_brain.path}/entities/{id_}"), 404, "entity_not_found")
    assert "Duarte" not in str([found(any_brain), entity(any_brain, "Team Heron")])
    assert routes(any_brain, "Checkout", "Team Heron") == [["Ledgerline", "Team Heron"]]


def test_a_key_learns_no_name_count_or_step_from_another_scope(any_brain):
    put(any_brain, HANDBOOK[0], *HANDBOOK[2:], scope="open")
    reader = as_member(any_brain, "reader", scopes=["open"])

    def seen(brain, **scopes):
        named = [entity(brain, name, **scopes) for name in ("Ledgerline", "Team Heron")]
        return named, found(brain, "Ledge", **scopes), routes(brain, "Checkout", "Porto", **scopes)

    before = seen(reader)
    put(any_brain, HANDBOOK[1], *(f"Porto has {n} Gulls." for n in range(60)), scope="closed")
    assert seen(reader) == seen(any_brain, scopes=["open"]) == before
    assert (before[1:], [len(some) for some in seen(any_brain)[1:]]) == (([], []), [1, 1])
    secret = entity(any_brain, "Gulls")["id"]
    refusal(reader.http.get(f"{reader.path}/entities/{secret}"), 404, "entity_not_found")


def test_the_client_the_commands_and_the_tools_agree(server, brain, client):
    put(brain, *HANDBOOK, "Ines Costa wrote \x1b[31m this.")
    (ledger,) = client.entities("Ledge")
    assert client.entity(ledger.id).neighbours[0].name == "Checkout"
    assert [step.entity for step in client.paths("Ledge", "Duarte").paths[0].steps] == [
        "Team Heron",
        "Ines Duarte",
    ]
    with pytest.raises(InvalidInput, match="scopes"):
        client.entities(scopes=[])

    def run(*words):
        return server.command(*words, "--brain", brain.name)

    assert run("entities", "ledge").stdout.split() == [
        *(ledger.id, "Ledgerline", "in", "2", "also", "Ledge")
    ]
    assert run("entity", "ledge").stdout == run("entity", ledger.id).stdout
    assert "│ Each is booked in Ledgerline at night." in run("entity", "ledge").stdout
    assert "Ledgerline → Team Heron → Ines Duarte" in run("path", "Ledge", "Duarte").stdout
    assert "\x1b" not in run("entity", "Costa").stdout
    for doubtful in (run("path", "Ines", "Porto"), run("entity", "Ines")):
        assert (doubtful.returncode, "ambiguous" in doubtful.stderr) == (1, True)
        assert all(name in doubtful.stdout for name in ("Ines Costa", "Ines Duarte"))

    answers = [
        call_tool(as_member(brain, "reader").http, tool, **arguments)
        for tool, arguments in [
            ("entities", {"q": "Heron"}),
            ("entity", {"id": ledger.id}),
            ("paths", {"start": "Ledge", "end": "Duarte"}),
        ]
    ]
    for answer in answers:
        assert {line[0] for line in answer.splitlines() if "Heron" in line} == {">"}
