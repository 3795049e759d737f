"""The console in Chromium."""

import re
from uuid import uuid4

from playwright.sync_api import expect

from benchmarks.visitor import Visitor
from tests.browser import follow, press, sign_in
from tests.support import as_member, notes, put, statuses, texts, whole_database

TITLE = """<script>alert("title")</script> O'Neill's "kettle\""""
TEXT = """The kettle says "><script>alert('text')</script><img src=x onerror=alert(1)> & boils."""


def recall(page, query):
    page.get_by_label("Query").fill(query)
    press(page, "Recall")
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    return page.locator(".results > li")


def test_the_policy_stops_an_inline_script_and_the_tests_notice(page, faults):
    page.goto("/")
    page.evaluate("""() => new Promise(resolve => {
        addEventListener("securitypolicyviolation", resolve);
        const script = document.createElement("script");
        script.text = "window.ran = true";
        document.body.append(script);
    })""")
    assert page.evaluate("reportViolation('flushed').then(() => window.ran)") is None
    assert faults == ["script-src-elem", "flushed"]
    faults.clear()


def test_signing_in_with_a_key_and_out(page, brain):
    page.goto("/")
    page.get_by_label("Key").fill("rk_wrong")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_have_text("The key is unknown, revoked or expired.")

    sign_in(page, as_member(brain, "reader"))
    expect(page.get_by_text("This Brain is empty")).to_be_visible()
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    assert page.evaluate("document.cookie") == ""
    press(page, "Sign out")
    expect(page.get_by_text("You are signed out.")).to_be_visible()
    assert page.context.cookies() == []


def test_the_link_of_recollect_open_signs_in_once(page, server, brain):
    opened = server.command(
        "open", "--brain", brain.name, env=server.environment | {"BROWSER": "true"}
    )
    page.goto(opened.stdout.strip())
    expect(page.get_by_role("heading", name="Recall")).to_be_visible()
    assert page.url.endswith(f"/console/brains/{brain.name}")

    page.context.clear_cookies()
    page.goto(opened.stdout.strip())
    expect(page.get_by_role("alert")).to_contain_text("This link was used already")


def test_a_revoked_key_ends_an_open_page(page, brain):
    member = as_member(brain, "reader")
    sign_in(page, member)
    brain.http.delete(f"/v1/keys/{member.key_id}")
    recall(page, "kettle")
    expect(page.get_by_text("Your session has ended.")).to_be_visible()


def test_recall_shows_matches_routes_the_chain_and_the_exact_context(page, brain):
    put(
        brain,
        {"title": TITLE, "text": f"{TEXT} It is descaled by Ledgerline."},
        {"title": "Ledgerline", "text": "A batch service. The Heron team carries its pager."},
    )
    query = "who is paged about kettles"
    sign_in(page, brain)
    first, second = recall(page, query).all()
    expect(first.get_by_role("heading")).to_contain_text(TITLE)
    expect(first.locator(".text")).to_contain_text(TEXT)
    expect(first.locator(".text mark")).to_have_text(["kettle"])
    expect(first.locator(".routes")).to_contain_text("lexical")
    expect(second.locator(".routes")).to_contain_text("graph")
    expect(second.locator(".chain > *")).to_have_text([f"1 {TITLE}", "mentions", "2 Ledgerline"])
    assert page.locator("#context").text_content() == brain.recall(query)["context"]
    assert "kettle" not in page.url + page.title()

    for key in ("j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#cited")).to_contain_text(TEXT)
    page.go_back()
    expect(page.locator(".results > li")).to_have_count(2)
    expect(page.get_by_label("Query")).to_have_value(query)


def test_recall_as_of_a_date(page, brain):
    notes(brain, "I live in Berlin.", occurred_at="2020-01-01")
    notes(brain, "I moved to Lisbon.", occurred_at="2022-01-01")
    sign_in(page, brain)
    expect(recall(page, "where do I live").locator(".text")).to_have_text(["I moved to Lisbon."])
    page.get_by_label("As of").fill("2021-01-01")
    expect(recall(page, "where do I live").locator(".text")).to_have_text(["I live in Berlin."])


def test_uploading_reports_each_file_and_keeps_versions(page, brain):
    def upload(files):
        chosen = [{"name": n, "mimeType": "text/plain", "buffer": b} for n, b in files.items()]
        page.get_by_label("Files").set_input_files(chosen)
        press(page, "Upload")
        expect(page.locator("#result > li").first).to_contain_text(chosen[-1]["name"])
        expect(page.locator("#progress")).to_contain_text(re.compile("eady to recall"))

    name = "<b>o'neill.txt"
    sign_in(page, as_member(brain, "writer"), "/add")
    upload({name: TEXT.encode(), "empty.txt": b""})
    rows = page.locator("#result > li")
    expect(rows).to_contain_text(["Holds no text.", "created"])
    assert texts(brain, "kettle") == [TEXT]

    page.get_by_label("If its name is known").select_option("New version")
    upload({name: b"The kettle is broken."})
    expect(rows.first).to_contain_text("updated")
    follow(page, name)
    follow(page, "Changes from version 1")
    expect(page.locator(".changes del")).to_have_text(TEXT)
    expect(page.locator(".changes ins")).to_have_text("The kettle is broken.")


def test_a_refusal_is_shown_in_place_and_keeps_what_was_typed(page, brain):
    sign_in(page, as_member(brain, "writer", scopes=["a"]), "/add")
    page.get_by_label("Note").fill(TEXT)
    page.get_by_label("Scope").last.fill("<i>b")
    press(page, "Remember")
    expect(page.get_by_role("alert")).to_contain_text("may not use the scope '<i>b'")
    page.get_by_label("Scope").last.fill("a")
    press(page, "Remember")
    expect(page.locator("#progress")).to_contain_text("Ready to recall.")
    assert texts(brain, "kettle") == [TEXT]


def test_resolving_a_dispute_and_undoing_that(page, brain):
    sides = [
        *notes(brain, "The cutover is on Monday.", author=TITLE),
        *notes(brain, "The cutover is on Friday.", author="Bo"),
    ]
    sign_in(page, as_member(brain, "writer"), "/facts/disputes")
    expect(page.locator(".option").first).to_contain_text(f"said by {TITLE}")
    press(page, "Keep this one")
    expect(page.get_by_text("No open disputes")).to_be_visible()
    assert statuses(brain, *sides) == ["current", "superseded"]

    follow(page, "Changes")
    follow(page, "The cutover is on Friday.")
    expect(page.locator("#chosen")).to_contain_text("Replaced by “The cutover is on Monday.”")
    press(page, "Undo")
    expect(page.locator("#chosen")).to_contain_text("Undone by ana")
    assert statuses(brain, *sides) == ["disputed", "disputed"]


def test_erasing_previews_first_and_leaves_a_receipt(page, server, brain):
    marker = f"M{uuid4().hex[:12]}"
    doomed, _ = put(brain, {"title": TITLE, "text": f"{TEXT} {marker}."}, "A twin kettle.")
    sign_in(page, brain, "/sources")
    follow(page, TITLE)
    press(page, "Erase…")
    expect(page.get_by_role("heading", name="Erase this source?")).to_be_visible()
    expect(page.locator(".rows .lead")).to_have_text([TITLE])
    assert marker in whole_database(server)

    press(page, "Erase for good")
    expect(page.get_by_role("heading", level=1)).to_have_text("Receipt complete")
    follow(page, "Verify in every store")
    expect(page.get_by_text("No store holds any of it.")).to_be_visible()
    assert marker not in whole_database(server)
    page.goto(f"/console/brains/{brain.name}/sources/{doomed['id']}")
    expect(page.get_by_text("This source was erased")).to_be_visible()
    follow(page, "Recall")
    expect(recall(page, "kettle").locator(".text")).to_have_text(["A twin kettle."])


def test_the_graph_is_clickable(page, brain):
    put(brain, {"title": TITLE, "text": "It was bought in Tallinn from Norden."})
    sign_in(page, brain, "/sources")
    for key in "gg":
        page.keyboard.press(key)
    follow(page, "Tallinn")
    page.locator("svg a.entity", has_text="Norden").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Norden")
    page.locator("svg a.source").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(TITLE)


def test_every_page_fits_a_narrow_screen(page, brain):
    put(brain, {"title": TITLE + "x" * 90, "text": TEXT + " Norden " + "y" * 300})
    notes(brain, "The cutover is on Monday.", author=TITLE)
    notes(brain, "The cutover is on Friday.", author="z" * 90)
    as_member(brain, "reader", TITLE)
    page.set_viewport_size({"width": 360, "height": 700})
    sign_in(page, brain)
    kinds = {re.sub(r"[0-9a-f-]{16,}|\?.*", "", one): one for one in Visitor(brain).crawl()}
    assert len(kinds) >= 15
    for address in kinds.values():
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
