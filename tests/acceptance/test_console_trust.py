"""What the console shows must be so: uploads, recall, sources, facts, erasure, audit and keys."""

import json
import re
from html import unescape

import pytest
from playwright.sync_api import expect

from benchmarks.visitor import Visitor
from recollect.models.recall import ROUTES
from tests.browser import follow, page_on, press, sign_in
from tests.samples import pdf
from tests.support import as_member, erase, key_of, notes, put, sql, statuses, texts

FILLER = "\n\n".join(f"Step {n} is to wait until the queue has drained." for n in range(60))


def shown(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", page.text)).split())


def marks(page):
    return [unescape(one) for one in re.findall(r"<mark[^>]*>([^<]*)</mark>", page.text)]


def as_added(file, text, **more):
    """Return a source as `recollect add` makes it."""
    title, metadata = (
        file.rpartition("/")[2].rpartition(".")[0],
        {"format": "markdown", "file": file},
    )
    return {"key": file, "title": title, "text": text, "metadata": metadata, **more}


def upload(page, *files):
    chosen = [
        {"name": name, "mimeType": "text/plain", "buffer": content} for name, content in files
    ]
    page.get_by_label("Files").set_input_files(chosen)
    press(page, "Upload")
    return page.locator("#progress [role=status]")


def recall(page, query):
    page.get_by_label("Query").fill(query)
    press(page, "Recall")
    expect(page.locator("form[aria-busy]")).to_have_count(0)


def test_a_changed_copy_is_offered_as_a_version_and_keeps_its_tags(page, brain):
    (held,) = put(brain, as_added("/home/a/docs/ferry.md", "The ferry goes at noon.", tags=["ops"]))
    sign_in(page, brain, "/add")
    expect(upload(page, ("ferry.md", b"The ferry goes at noon."))).to_have_text("Ready to recall.")
    expect(page.locator("#result .badge")).to_have_text("unchanged")
    page.get_by_label("Tags").fill("boats")
    status = upload(page, ("ferry.md", b"The ferry goes at six."))
    expect(status).to_have_text("1 waiting for your choice.")
    assert texts(brain, "ferry") == ["The ferry goes at noon."]
    press(page, "New version of /home/a/docs/ferry.md")
    expect(status).to_have_text("Ready to recall.")
    assert texts(brain, "ferry") == ["The ferry goes at six."]

    page.goto(f"/console/brains/{brain.name}/sources/{held['id']}")
    page.get_by_text("New version…").click()
    other_name = {"name": "final.txt", "mimeType": "text/plain", "buffer": b"The ferry is gone."}
    page.get_by_label("A file with the new version").set_input_files(other_name)
    press(page, "Upload")
    expect(page.locator("#result .badge")).to_have_text("updated")
    (source,) = brain.get("sources")["items"]
    assert (source["key"], source["version"], source["tags"]) == (held["key"], 3, ["ops", "boats"])


def test_two_files_of_one_name_do_not_replace_each_other(page, brain):
    sign_in(page, brain, "/add")
    page.get_by_label("If its name is known").select_option("New version")
    status = upload(page, ("README.md", b"The kettle boils."), ("README.md", b"The ferry sails."))
    expect(status).to_have_text("1 ready to recall, 1 waiting for your choice.")
    expect(page.locator("#result > li").first).to_contain_text("The kettle boils.")
    press(page, "Add it beside it")
    expect(status).to_have_text("Ready to recall.")
    assert sorted(texts(brain, "kettle ferry")) == ["The ferry sails.", "The kettle boils."]

    both = [("files", ("a.md", b"One mill.")), ("files", ("a.md", b"Two mills."))]
    assert "not added yet" in shown(Visitor(brain).post("add/files", both, known="version"))
    brain.settle()
    assert texts(brain, "mill", routes=["lexical"]) == ["One mill."]


def test_an_upload_says_what_is_so(page, brain):
    (held,) = put(brain, as_added("old.md", "The kettle is red."))
    brain.post(f"sources/{held['id']}/archive")
    sign_in(page, brain, "/add")
    expect(page.get_by_text("One document may hold 10.0 MiB of text.")).to_be_visible()
    expect(upload(page, ("old.md", b"The kettle is red."))).to_have_text("1 archived.")
    expect(page.locator("#result")).to_contain_text("stays out of recall until you restore it")
    mostly_empty = upload(page, ("a.txt", b""), ("b.txt", b""), ("c.txt", b"A mill."))
    expect(mostly_empty).to_have_text("1 ready to recall, 2 not added.")


def test_a_chain_points_to_the_passage_that_holds_the_link(brain):
    text = f"Kettles, kettles: we descale kettles.\n\n{FILLER}\n\nEach kettle goes to Ledgerline."
    put(brain, {"title": "Care", "text": text}, {"title": "Ledgerline", "text": "A batch service."})
    items = brain.recall("descale kettles")["items"]
    (number,) = [n for n, one in enumerate(items, 1) if "goes to Ledgerline" in one["text"]]
    assert (number > 1, items[0]["title"]) == (True, "Care")
    page = Visitor(brain).post(query="descale kettles", routes=ROUTES).text
    assert re.findall(r'class="node" href="#item-(\d+)"', page) == [str(number)]


def test_what_is_in_force_is_visible_and_a_refusal_clears_the_results(page, brain):
    put(brain, "The kettle is red.")
    sign_in(page, brain)
    page.get_by_text("More options").click()
    page.get_by_label("Recorded by").fill("2999-01-01")
    page.get_by_label("graph").uncheck()
    page.get_by_text("More options").click()
    recall(page, "kettle")
    summary = "as recorded by 2999-01-01, without the graph route"
    expect(page.locator("[data-announce]")).to_contain_text(summary)
    expect(page.locator(".results > li")).to_have_count(1)
    recall(page, " ")
    expect(page.get_by_role("alert")).to_contain_text("is empty")
    expect(page.locator(".results > li")).to_have_count(0)


def test_back_returns_to_the_results_and_the_place_after_a_chain_click(page, brain):
    put(
        brain,
        *(
            {"title": f"Kettle {n}", "text": f"Kettle {n} is descaled by Ledgerline."}
            for n in range(8)
        ),
        {"title": "Ledgerline", "text": "A batch service."},
    )
    page.set_viewport_size({"width": 900, "height": 400})
    sign_in(page, brain)
    recall(page, "who descales kettles")
    results = page.locator(".results > li")
    count = results.count()
    page.locator("a.node").first.click()
    last = results.last.locator("h2 a")
    last.scroll_into_view_if_needed()
    place = page.evaluate("scrollY")
    last.click()
    expect(page.locator("#cited")).to_be_visible()
    page.go_back()
    expect(results).to_have_count(count)
    expect(last).to_be_in_viewport()
    assert page.evaluate("scrollY") == pytest.approx(place, abs=40) != 0


def test_a_pin_has_a_badge_that_leads_to_the_window_that_it_changes(page, brain):
    (id_, _) = notes(brain, "The kettle is red.", "From now on, always answer in Dutch.")
    sign_in(page, brain, f"/sources/{id_}")
    press(page, "Pin")
    expect(page.get_by_text("It now opens every context window")).to_be_visible()
    follow(page, "Recall")
    recall(page, "kettle")
    follow(page, "pinned")
    expect(page.locator(".rows > li")).to_contain_text(["pinned", "recent"])
    assert (
        page.locator("#context").text_content() == brain.post("context", max_tokens=2000)["context"]
    )
    follow(page, "Brief")
    expect(page.locator(".rows .badge")).to_have_text(["pinned", "rule"])


def test_the_brief_gives_each_line_its_own_badge_on_one_row(page, brain):
    notes(brain, "Run the tests with make test.", pinned=True)
    notes(brain, "The Makefile is gone. Run the tests with just test instead.")
    for author, day in (("Ana", "Monday"), ("Bo", "Friday")):
        notes(brain, f"The cutover is on {day}.", author=author)
    sign_in(page, brain, "/brief")
    badges = page.locator(".rows .badge")
    expect(badges).to_have_text(
        ["later statement", "pinned", "probably outdated", "dispute", "dispute"]
    )
    assert max(one.bounding_box()["width"] for one in badges.all()) < 200


def test_a_sources_file_is_shown_and_searched(brain):
    put(brain, *(as_added(f"src/{name}/__init__.py", "Empty.") for name in ("billing", "search")))
    found = shown(Visitor(brain).post("sources", words="BILLING/"))
    assert ("src/billing/__init__.py" in found, "src/search" in found) == (True, False)


def test_a_source_has_page_marks_and_its_changes_are_words(brain):
    visitor = Visitor(brain)
    visitor.post("add/files", {"files": ("a.pdf", pdf("One mill.", "Two mills."))})
    (source,) = brain.get("sources")["items"]
    assert re.search(
        r"One mill\. ?Page 2 ?Two mills", shown(visitor.get(f"sources/{source['id']}"))
    )

    rows = [f"| crate {n} | Lisbon |" for n in range(2100)]
    brain.write([{"key": "table", "text": "\n".join(rows)}])
    rows[0], rows[-1] = "| crate 0 | Porto |", "| box 2099 | Lisbon |"
    (table,) = brain.write([{"key": "table", "text": "\n".join(rows)}])
    compared = visitor.get(f"sources/{table['id']}?changes=true")
    assert marks(compared) == ["Lisbon", "Porto", "crate", "box"]
    assert ("crate 2 " in shown(compared), "crate 3 " in shown(compared)) == (True, False)


def test_on_a_phone_a_sources_actions_are_in_reach(page, brain):
    (source,) = put(brain, FILLER)
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(page, brain, f"/sources/{source['id']}")
    expect(page.get_by_role("button", name="Archive")).to_be_in_viewport()
    expect(page.get_by_role("heading", name="Versions")).not_to_be_in_viewport()


def test_an_entitys_page_has_its_name_in_each_excerpt_and_no_source_takes_the_picture(brain):
    crowd = ", ".join(f"{one} Vik" for one in "Ada Bo Cy Di Ed Flo Gus Hal Ida Jo Kai Lu".split())  # noqa: SIM905
    put(
        brain,
        {"title": "Party", "text": f"Norden met {crowd}."},
        {"title": "Manual", "text": f"{'It is long. ' * 50}NORDEN ships to Porto."},
        {"title": "Ledgerline", "text": "Ledgerline, also called Ledge, bills Norden."},
        "Norden uses Ledge.",
    )
    visitor = Visitor(brain)
    page = visitor.get(f"graph/{brain.get('entities', q='norden')['items'][0]['id']}")
    excerpts = re.findall(r'<p dir="auto">(.*)</p>', page.text)
    assert [bool(re.search("<mark>norden</mark>", one, re.I)) for one in excerpts] == [True] * 4
    drawn = re.findall(r'<a class="entity" href="([^"]+)".*?<title>([^<]+)', page.text, re.S)
    assert {"Porto", "Ledgerline"} < {name for _, name in drawn}
    assert sum("Vik" in name for _, name in drawn) == 5
    for address, name in drawn:
        assert re.findall(r"<h1[^>]*>([^<]+)", visitor.get(address).text) == [name]


@pytest.mark.parametrize("days", [["Monday", "Friday"], ["Monday", "Friday", "Sunday", "Monday"]])
def test_keeping_all_sides_is_logged_as_that_and_can_be_undone(brain, days):
    ids = [
        notes(brain, f"The cutover is on {day}.", author=f"A{n}")[0] for n, day in enumerate(days)
    ]
    (dispute,) = brain.get("disputes")["items"]
    visitor = Visitor(brain)
    visitor.post(f"facts/disputes/{dispute['id']}", keep="both")
    assert {*statuses(brain, *ids)} == {"current"}
    reopen = re.findall(r'action="([^"]+/reopen)"', visitor.get("facts/changes").text)[0]
    assert "open again" in shown(visitor.post(reopen))
    assert visitor.post(reopen).status_code == 409
    brain.post("maintenance")
    brain.settle()
    (again,) = brain.get("disputes")["items"]
    assert again["claims"] == dispute["claims"]
    actions = [one["action"] for one in brain.get("audit")["items"]]
    assert actions[-3:-1] == ["dispute.kept_all", "dispute.reopened"]
    brain.post(f"disputes/{again['id']}/resolve", keep=dispute["claims"][0]["id"])
    assert statuses(brain, *ids) == ["current" if day == "Monday" else "superseded" for day in days]


def test_a_fact_whose_replacement_was_erased_says_so(brain):
    _, later = notes(brain, "I live in Berlin.", "I moved to Lisbon.")
    visitor, path = Visitor(brain), f"facts/{brain.get('claims')['items'][0]['id']}"
    assert "Replaced by “I moved to Lisbon.”" in shown(visitor.get(path))
    erase(brain, source_id=later)
    assert "Replaced by a fact that has since been erased" in shown(visitor.get(path))


def test_an_erasures_preview_can_be_checked_and_its_receipt_tells_the_fences_reach(brain):
    put(brain, *(f"{FILLER}\n\nCrate {n}: call (555) 867-5309 first." for n in range(10)))
    notes(brain, "I live in Berlin.", scope="home")
    visitor = Visitor(brain)
    preview = visitor.post("erase/preview", text="555-867-5309")
    assert [one.lstrip("(") for one in marks(preview)] == ["555) 867-5309"] * 10
    assert ("sources cut from10" in shown(preview), "erased whole" in preview.text) == (True, False)
    assert shown(preview).count("…") >= 10
    assert "…" not in shown(visitor.post("erase/preview", text="Berlin"))
    claim = brain.get("claims")["items"][0]["id"]
    assert "The fact I live in Berlin." in shown(visitor.post("erase/preview", claim_id=claim))
    assert "kept out of home, and of no other" in shown(visitor.post("erase", claim_id=claim))
    assert "kept out of the whole Brain" in shown(visitor.post("erase", text="Crate 1"))
    assert "None stands" in shown(visitor.post("erase", text="Crate 2", fence="none"))


def test_the_audit_says_who_did_what_to_what(brain):
    kept, doomed = put(brain, {"title": "Kettles", "text": "Red."}, "A slip.", scope="a")
    admin, owner = Visitor(as_member(brain, "admin", "ana", ["a"])), Visitor(brain)
    admin.post("admin/keys", member="bo", name="laptop", role="reader", scopes="a")
    admin.post("admin/members", member="bo")
    admin.post("admin/keys", member="cy", name="phone", role="reader", scopes="a")
    owner.post("admin/keys", member="di", name="desk", role="reader", scopes="b")
    admin.post("erase", source_id=doomed["id"])
    page = admin.get("admin/audit")
    for told in ("source.created “Kettles”", "key.created the key phone of cy", "its receipt"):
        assert told in shown(page)
    assert "grant.withdrawn the key laptop of bo" in shown(page)
    assert ("desk" in page.text, "desk" in owner.get("admin/audit").text) == (False, True)
    assert any(kept["id"] in one for one in admin.links(page))
    assert {admin.get(one).status_code for one in admin.links(page)} == {200}


def test_a_key_that_would_grant_more_than_meant_is_refused_or_warned_of(brain):
    put(brain, "Red.", scope="billing")
    visitor = Visitor(brain)

    def make(member="bo", **fields):
        return visitor.post("admin/keys", member=member, role="reader", **fields)

    refused = make(scopes=" "), make(scopes=","), make("Owner")
    assert [one.status_code for one in refused] == [422] * 3
    assert "No keys yet" in visitor.get("admin/keys").text
    assert "written to the scope 'biling'" in shown(make(scopes="biling"))
    assert "written to the scope" not in shown(make(scopes="billing"))
    assert "in every scope" in shown(make())


def test_a_highlight_and_an_unsent_note_survive_signing_in(page, server, brain):
    (source,) = put(brain, f"{FILLER}\n\nThe kettle is red.")
    member, start = as_member(brain, "writer"), len(FILLER) + 2
    sign_in(page, member, f"/sources/{source['id']}?version=1&start={start}&end={start + 10}")
    expect(page.locator("#cited")).to_have_text("The kettle")
    expect(page.locator("#cited")).to_be_in_viewport()

    for who, kept in ((member, "Unsent."), (as_member(brain, "writer", "bo"), "")):
        page.goto(f"/console/brains/{brain.name}/add")
        page.get_by_label("Note").fill("Unsent.")
        sql(server, "UPDATE sessions SET expires_at = now() WHERE key_id = %s", (member.key_id,))
        press(page, "Remember")
        page.get_by_label("Key").fill(key_of(who))
        press(page, "Sign in")
        page.wait_for_url("**/add")
        expect(page.get_by_label("Note")).to_have_value(kept)


def test_a_second_recollect_open_leaves_the_first_tab_working(page, server, brain):
    put(brain, "The kettle is red.")
    for tab in (page, page.context.new_page()):
        quiet = server.environment | {"BROWSER": "true"}
        tab.goto(server.command("open", "--brain", brain.name, env=quiet).stdout.strip())
        expect(tab.get_by_role("heading", name="Recall")).to_be_visible()
    recall(page, "kettle")
    expect(page.locator(".results > li")).to_have_count(1)


def test_what_each_agent_has_stored_is_shown(brain, add, tmp_path):
    log = tmp_path / "projects" / "atlas" / "s1.jsonl"
    log.parent.mkdir(parents=True)
    said = {"type": "user", "sessionId": "s1", "uuid": "1", "timestamp": "2026-03-01T09:00:00Z"}
    log.write_text(json.dumps(said | {"message": {"role": "user", "content": "Use Ruff."}}) + "\n")
    assert "No agent has stored" in Visitor(brain).get("admin/agents").text
    add(str(log), "--scope", "atlas")
    assert "Claude Codeowneratlas 112026-03-01" in shown(Visitor(brain).get("admin/agents"))


@pytest.fixture
def any_page(browser, any_server, faults):
    yield from page_on(browser, any_server, faults)


@pytest.mark.parametrize("width", [1200, 360])
def test_the_main_flows_work_by_keyboard_alone(any_page, any_brain, width):
    page = any_page

    def reach(name, *keys, typing=""):
        """Tab to a control by its label or its words, and use it."""
        label = "(e => e.ariaLabel ?? e.labels?.[0]?.textContent ?? e.textContent)"
        for _ in range(80):
            if page.evaluate(f"{label}(document.activeElement)").strip().startswith(name):
                break
            page.keyboard.press("Tab")
        else:
            pytest.fail(f"{name} cannot be reached")
        page.keyboard.type(typing)
        for key in keys:
            page.keyboard.press(key)

    def arrive(heading):
        expect(page.get_by_role("heading", name=heading).first).to_be_visible()
        page.wait_for_load_state()
        assert page.evaluate("document.documentElement.scrollWidth") <= width

    put(any_brain, "Ines Duarte leads Team Heron.", "Team Heron works in Porto.")
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"/console/brains/{any_brain.name}/add")
    reach("Key", "Enter", typing=key_of(any_brain))
    arrive("Add sources")
    reach("Note", typing="Omar Haddad lives in Porto.")
    reach("Remember", "Enter")
    expect(page.locator("#progress")).to_contain_text("Ready to recall.")
    any_brain.settle()
    reach("Graph", "Enter")
    arrive("Graph")
    reach("Omar Haddad", "Enter")
    arrive("True now")
    reach("Connected to", "Enter", typing="Duarte")
    expect(page.locator(".path .entity")).to_have_text(
        ["Omar Haddad", "Porto", "Team Heron", "Ines Duarte"]
    )
    arrive("Graph")
    reach("Recall", "Enter")
    arrive("Recall")
    reach("Query", "Enter", typing="where does Omar live")
    expect(page.locator(".results > li").first).to_contain_text("lives in Porto")
    for key in ("Escape", "j", "Enter"):
        page.keyboard.press(key)
    arrive("Versions")
    reach("Erase…", "Enter")
    arrive("Erase this source?")
    reach("Erase for good", "Enter")
    arrive("Receipt")
    assert "Omar" not in str(texts(any_brain, "Omar Porto")) != "[]"
