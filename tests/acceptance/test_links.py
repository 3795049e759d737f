"""Links between pages are edges of the graph, however they are written."""

import pytest

from tests.support import erase, put, sql, texts

WORDS_AND_GRAPH = ["lexical", "graph"]
TARGET = {
    "key": "ops/standby.md",
    "title": "Second site",
    "text": "Promote the replica, then repoint DNS.",
    "metadata": {"aliases": ["Plan B"]},
}


def page(link, **more):
    return {"key": "ops/outage.md", "text": f"In an outage, follow {link} at once.", **more}


def followed(brain, query="outage", relation="links_to", **options):
    """Return the texts that a link led to."""
    items = brain.recall(query, routes=WORDS_AND_GRAPH, **options)["items"]
    return [one["text"] for one in items if [h["relation"] for h in one["path"]] == [relation]]


@pytest.mark.parametrize(
    "link",
    [
        "[these steps](standby.md)",
        "[these steps](./standby.md 'A tip')",
        "[these steps](../ops/standby.md#top)",
        "[these steps](/ops/standby.md)",
        "[these steps](standby.html)",
        "[these steps](<standby.md>)",
        '<a href="standby.md">these steps</a>',
        "[these steps][s]\n\n[s]: standby.md\n\nDo it",
        "[[standby]]",
        "[[Standby|these steps]]",
        "[[ops/standby#Top|these steps]]",
        "[[Second site|these steps]]",
        "[[plan b|these steps]]",
    ],
)
def test_every_way_of_writing_a_link_leads_to_its_page(brain, link):
    put(brain, page(link), TARGET)
    assert followed(brain) == [TARGET["text"]]


@pytest.mark.parametrize(
    "link",
    [
        "[these steps](other/standby.md)",
        "[these steps](https://example.org/standby.md)",
        "![these steps](standby.md)",
        "`[these steps](standby.md)`",
        "\n```\n[these steps](standby.md)\n```\n",
    ],
)
def test_what_only_looks_like_a_link_to_it_does_not(brain, link):
    put(brain, page(link), TARGET)
    assert followed(brain) == []
    put(brain, page("[these steps](standby.md)"))
    assert followed(brain) == [TARGET["text"]]


@pytest.mark.parametrize("order", [1, -1], ids=["link first", "target first"])
def test_either_end_may_be_loaded_first(any_brain, order):
    linking = page("[these steps](standby.md)")
    for source in [linking, TARGET][::order]:
        put(any_brain, source)
    first, second = any_brain.recall("outage", routes=WORDS_AND_GRAPH)["items"]
    (hop,) = second["path"]
    assert (hop["source_id"], hop["entity"]) == (first["source_id"], "these steps")
    assert followed(any_brain, "replica", "linked_from") == [linking["text"]]


def long_page(*headings):
    return "\n\n".join(f"## {name}\n\n" + f"Step {name.lower()} holds. " * 40 for name in headings)


@pytest.mark.parametrize("link", ["[it](standby.md#roll-back)", "[[standby#Roll back|it]]"])
def test_an_anchor_leads_to_its_section(brain, link):
    text = long_page("Prepare", "Switch", "Roll back", "Review")
    put(brain, page(link), TARGET | {"text": text})
    assert [one.splitlines()[0] for one in followed(brain)] == ["## Roll back"]


def test_a_link_in_another_section_of_the_best_page_is_followed(brain):
    text = "# Outage\n\nStay calm.\n\n" + long_page("Before", "During", "After")
    more = "\n\n## See also\n\n" + "Read on. " * 80 + "[These steps](standby.md)"
    put(brain, {"key": "ops/outage.md", "text": text + more}, TARGET)
    assert followed(brain, "stay calm") == [TARGET["text"]]


def test_the_linked_page_answers_among_pages_that_share_more_words(brain):
    crowd = [
        {
            "key": f"teams/{name}.md",
            "text": f"# {name}\n\nThe {name} team is on call for its queue.",
        }
        for name in ("search", "mobile", "data", "design", "growth", "support")
    ]
    service = "# Invoicing\n\nThe invoicing service is run by [its owners](../teams/heron.md)."
    owners = {"key": "teams/heron.md", "text": "# Heron\n\nPriya has the pager this quarter."}
    put(brain, {"key": "services/invoicing.md", "text": service}, owners, *crowd)
    question = "Who is on call for the invoicing service?"
    assert texts(brain, question)[:2] == [service, owners["text"]]
    assert owners["text"] not in texts(brain, question, routes=["lexical", "semantic"])[:2]


def test_links_follow_versions(any_brain):
    (first, _) = put(any_brain, page("[these steps](standby.md)"), TARGET)
    then = any_brain.get(f"sources/{first['id']}")["recorded_at"]
    put(any_brain, TARGET | {"text": "Restore last night's dump."})
    assert followed(any_brain) == ["Restore last night's dump."]
    put(any_brain, page("your instinct"))
    assert followed(any_brain) == []
    assert followed(any_brain, known_at=then) == [TARGET["text"]]


def test_links_stay_within_what_is_searched(any_brain):
    linking = page("[these steps](standby.md)", scope="open")
    put(any_brain, linking, TARGET | {"scope": "closed", "tags": ["secret"]})
    assert followed(any_brain) == [TARGET["text"]]
    assert followed(any_brain, scopes=["open"]) == []
    assert followed(any_brain.through_key("reader", "ana", ["open"])) == []
    put(any_brain, TARGET | {"scope": "open", "text": "Call the duty manager."})
    assert followed(any_brain) == ["Call the duty manager."]


def test_erasing_either_end_takes_the_link_away(any_server, any_brain):
    _, target = put(any_brain, page("[these steps](standby.md)"), TARGET)
    erase(any_brain, source_id=target["id"], fence="none")
    assert followed(any_brain) == []
    put(any_brain, TARGET | {"text": "Restore the dump."})
    assert followed(any_brain) == ["Restore the dump."]

    ours = "brain_id = (SELECT id FROM brains WHERE name = %s)"
    edges = f"SELECT count(*) FROM mentions WHERE {ours} AND name = '' AND NOT about"
    assert sql(any_server, edges, (any_brain.name,)) != [(0,)]
    erase(any_brain, text="[these steps](standby.md)")
    assert followed(any_brain) == followed(any_brain, "dump", "linked_from") == []
    assert sql(any_server, edges, (any_brain.name,)) == [(0,)]


def test_files_link_to_each_other_from_a_folder(server, brain, tmp_path):
    sections = "".join(
        f'<h2 id="s{n}">{name}</h2><p>{f"Step {name} holds. " * 60}</p>'
        for n, name in enumerate(("Prepare", "Switch", "Review"))
    )
    files = {
        "index.html": '<h1>Outage</h1><p>Follow <a href="more/standby.html#s1">this</a>.</p>',
        "more/standby.html": f"<h1>Second site</h1>{sections}",
        "Daily note.md": "The kettle broke, so see [[Spare parts]].",
        "more/Spare parts.md": "They are under the stairs.",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    server.command("add", str(tmp_path), "--brain", brain.name, check=True)
    brain.settle()
    assert "Step Switch holds." in followed(brain)[0]
    assert followed(brain, "kettle") == [files["more/Spare parts.md"]]


def test_an_erased_name_leaves_the_links_and_anchors_of_a_page_too(server, brain, tmp_path):
    html = """<h1>Rota</h1><p>Ask <a href="people/ondine-vasseur.html">Ondine Vasseur</a>, or read
        <a href="guide.html">the guide</a>.</p><h2 id="s1">Ondine Vasseur</h2><p>Mondays.</p>"""
    (tmp_path / "rota.html").write_text(html)
    server.command("add", str(tmp_path), "--brain", brain.name, check=True)
    brain.settle()

    def metadata():
        return str(brain.recall("rota")["items"][0]["metadata"]).lower()

    assert metadata().count("vasseur") == 3
    erase(brain, text="Ondine Vasseur")
    assert "vasseur" not in metadata()
    assert "guide.html" in metadata()
