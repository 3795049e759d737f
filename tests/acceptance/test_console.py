"""The console's guards and access rules, over plain HTTP."""

import re
from html import unescape
from uuid import uuid4

import httpx
import pytest
from pydantic import ValidationError

from benchmarks.visitor import Visitor
from recollect.models.recall import ROUTES
from recollect.settings import Settings
from recollect_api.console import paths
from recollect_api.console.app import PAGES
from tests.support import (
    as_member,
    failing_inserts,
    key_of,
    notes,
    put,
    refusal,
    sql,
    statuses,
    texts,
    whole_database,
)

IN_BRAIN = sorted(
    (method, route.path.removeprefix(paths.IN_BRAIN).lstrip("/"))
    for module in PAGES
    for route in module.router.routes
    for method in route.methods
    if route.path.startswith(paths.IN_BRAIN)
)
# A route that is in neither set needs an admin, so a new one fails until it is placed.
FOR_READERS = {
    *((method, path) for method in ("GET", "POST") for path in ("", "sources", "facts", "graph")),
    *((method, path) for method in ("GET", "POST") for path in ("ask", "graph/paths")),
    *((method, path) for method in ("GET", "POST") for path in ("context", "brief")),
    *(("GET", path) for path in ("sources/{source_id}", "add/progress", "graph/{entity}")),
    *(("GET", path) for path in ("facts/changes", "facts/disputes", "facts/{claim_id}")),
    *(("GET", path) for path in ("admin", "admin/jobs", "admin/agents", "replacements")),
}
FOR_WRITERS = {
    ("GET", "add"),
    *(("POST", path) for path in ("add/files", "add/note", "sources/{source_id}", "admin/jobs")),
    *(("POST", path) for path in ("facts/changes/{decision_id}", "facts/disputes/{dispute_id}")),
    *(("POST", path) for path in ("replacements", "replacements/{replacement_id}")),
    ("POST", "sources/{source_id}/expire"),
    ("POST", "facts/changes/{decision_id}/reopen"),
}


def visit(visitor, method, path, **fields):
    path = re.sub(r"\{\w+\}", str(uuid4()), path.replace("{entity}", "0" * 16))
    return visitor.get(path) if method == "GET" else visitor.post(path, **fields)


def shown(page):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", page.text)).split())


def everything(visitor, words):
    """Every page that links lead to, and every search for these words."""
    searches = [visitor.post(path, words=words) for path in ("sources", "facts", "graph")]
    searches.append(visitor.post(query=words, routes=ROUTES, mode="history"))
    pages = [*visitor.crawl().values(), *searches]
    assert [page.url for page in pages if page.status_code != 200] == []
    return "".join(page.text for page in pages)


@pytest.fixture
def stranger(server):
    origin = str(server.http.base_url).rstrip("/")
    with httpx.Client(base_url=origin, headers={"Origin": origin}, trust_env=False) as http:
        yield http


def test_every_page_needs_a_session(brain):
    visitor = Visitor(brain)
    assert visitor.get().url.path == visitor.base
    visitor.http.cookies.clear()
    visitor.http.headers["Authorization"] = f"Bearer {key_of(brain)}"
    assert {visit(visitor, *route).url.path for route in IN_BRAIN} == {paths.SIGN_IN}


def test_a_session_does_not_open_the_api(brain):
    visitor = Visitor(brain)
    assert visitor.get("admin").status_code == 200
    refusal(visitor.http.get(f"{brain.path}/status"), 401)
    refusal(visitor.http.post(paths.LINK), 401)


@pytest.mark.parametrize(
    ("role", "allowed"),
    [("reader", FOR_READERS), ("writer", FOR_READERS | FOR_WRITERS), ("admin", {*IN_BRAIN})],
)
def test_each_role_reaches_its_routes_and_no_others(brain, role, allowed):
    visitor = Visitor(as_member(brain, role))
    answers = {route: visit(visitor, *route).status_code for route in IN_BRAIN}
    assert {route for route, status in answers.items() if status != 403} == allowed
    assert max(answers.values()) < 500


def test_another_brain_does_not_exist(server, brain):
    other, visitor = server.brain(), Visitor(as_member(brain, "admin"))
    listed = visitor.get(paths.BRAINS).text
    assert brain.name in listed
    assert other.name not in listed
    assert visitor.post(paths.BRAINS, name="mine").status_code == 403
    visitor.base = paths.IN_BRAIN.format(name=other.name)
    assert {visit(visitor, *route).status_code for route in IN_BRAIN} == {404}


def test_a_scope_limit_holds_on_every_page(brain):
    for scope, city in (("open", "Lisbon"), ("quiet-scope", "Zanzibar")):
        put(brain, f"The kettle from Norden is in {city}.", title=f"{city} stock", scope=scope)
        notes(brain, "I live in Berlin.", f"I moved to {city}.", scope=scope)
        notes(brain, f"The {city} cutover is on Monday.", author="Ana", scope=scope)
        notes(brain, f"The {city} cutover is on Friday.", author="Bo", scope=scope)
    owner, member = Visitor(brain), Visitor(as_member(brain, "admin", scopes=["open"]))
    whole, limited = (everything(one, "kettle cutover") for one in (owner, member))
    assert all(word in whole for word in ("Zanzibar", "quiet-scope"))
    assert "Lisbon" in limited
    # Also by the addresses that only the owner was shown.
    limited += "".join(member.get(address).text for address in owner.crawl())
    assert not any(word in limited for word in ("Zanzibar", "quiet-scope"))
    assert member.post(query="kettle", routes=ROUTES, scopes="quiet-scope").status_code == 403


def test_erased_text_is_on_no_page(brain):
    put(brain, "Norden ships to Zanzibar and Lisbon.", title="Zanzibar route", key="route")
    put(brain, "Norden ships to Lisbon.", title="Route", key="route")
    notes(brain, "I live in Zanzibar.", "I moved to Lisbon.")
    visitor = Visitor(brain)
    before = visitor.crawl()
    assert "Zanzibar" in everything(visitor, "Norden")
    assert "Receipt complete" in shown(visitor.post("erase", text="Zanzibar"))
    brain.settle()
    after = everything(visitor, "Norden") + "".join(visitor.get(one).text for one in before)
    assert "zanzibar" not in after.lower()
    assert "Lisbon" in after


def test_stored_text_is_escaped_on_every_page(brain):
    markup = "<i>\"'x"
    fields = dict.fromkeys(("title", "key", "author", "thread", "scope"), markup)
    put(brain, f"Norden {markup}", **fields, tags=[markup], metadata={markup: markup})
    notes(brain, "I live in Berlin.", "I moved to Lisbon.", author=markup, scope=markup)
    pages = everything(Visitor(as_member(brain, "admin", markup, [markup])), f"Norden {markup}")
    assert "&lt;i&gt;&#34;&#39;x" in pages
    assert "<i>" not in pages
    assert "\"'x" not in pages


def test_every_form_needs_its_token_and_origin(brain):
    visitor, other = Visitor(brain), Visitor(brain)
    posts = [route for route in IN_BRAIN if route[0] == "POST"]
    posts += [("POST", paths.BRAINS), ("POST", f"{paths.ROOT}/sign-out")]
    for token in ("", other.form_token, "é"):
        assert {visit(visitor, *route, form_token=token).status_code for route in posts} == {403}
    assert visitor.post("sources").status_code == 200
    for origin in ("https://elsewhere.example", "null", ""):
        visitor.http.headers["Origin"] = origin
        assert {visit(visitor, *route).status_code for route in posts} == {403}
        assert visitor.post(paths.SIGN_IN, key=key_of(brain)).status_code == 403


def test_only_its_own_host_names_are_served(stranger):
    for host, status in [("localhost:7", 200), ("[::1]", 200), ("rebound.example", 403)]:
        page = stranger.get(paths.SIGN_IN, headers={"Host": host})
        assert page.status_code == status
        assert ("RECOLLECT_CONSOLE_URL" in page.text) == (status == 403)


def test_every_answer_carries_the_policy(brain, stranger):
    visitor = Visitor(brain)
    pages = [visitor.get(), visitor.get("nowhere"), stranger.get("/")]
    assert [page.status_code for page in pages] == [200, 404, 303]
    for page in pages:
        assert page.headers["content-security-policy"].startswith("default-src 'none'")
        assert "unsafe" not in page.headers["content-security-policy"]
        assert page.headers["cache-control"] == "no-store"


def test_signing_in_leads_only_into_the_console(brain, stranger):
    def lands(wanted):
        fields = {"key": key_of(brain), "next": wanted}
        return stranger.post(paths.SIGN_IN, data=fields).headers["location"]

    assert lands(f"{paths.BRAINS}/a/facts") == f"{paths.BRAINS}/a/facts"
    assert {lands(one) for one in ("//a.example", "https://a.example", "/v1/keys")} == {"/"}
    assert stranger.post(paths.SIGN_IN, data={"key": "k" * 9000}).status_code == 413


@pytest.mark.parametrize("how", ["revoked", "removed", "expired", "signed out"])
def test_a_session_ends(server, brain, how):
    member = as_member(brain, "reader")
    visitor, admin = Visitor(member), Visitor(brain)
    cookies = dict(visitor.http.cookies)
    assert visitor.get().url.path == visitor.base
    if how == "revoked":
        admin.post(f"admin/keys/{member.key_id}")
    elif how == "removed":
        admin.post("admin/members", member="ana")
    elif how == "expired":
        sql(server, "UPDATE sessions SET expires_at = now() WHERE key_id = %s", (member.key_id,))
    else:
        visitor.post(f"{paths.ROOT}/sign-out")
    visitor.http.cookies = cookies
    assert "Your session has ended" in visitor.get().text
    assert admin.get().url.path == admin.base


def test_a_link_has_its_makers_rights_and_is_no_session(server, brain, stranger):
    member = as_member(brain, "reader", "link-maker")
    token = member.http.post(paths.LINK).json()["token"]
    base, cookie = paths.IN_BRAIN.format(name=brain.name), f"recollect-{stranger.base_url.port}"
    assert stranger.get(base, headers={"Cookie": f"{cookie}={token}"}).status_code == 303
    before = whole_database(server)
    assert stranger.post(paths.SIGN_IN, data={"link": token}).status_code == 303
    assert [stranger.get(base + path).status_code for path in ("", "/erase")] == [200, 403]
    for stored in (before, whole_database(server)):
        assert "link-maker" in stored
        assert token not in stored
        assert stranger.cookies[cookie] not in stored


def test_behind_a_proxy_the_cookie_is_secure_and_the_log_holds_no_words(new_server):
    url = "https://memory.example"
    server = new_server(
        RECOLLECT_CONSOLE_URL=url, RECOLLECT_LOG_LEVEL="info", RECOLLECT_MAX_REQUEST_BYTES="5000"
    )
    server.start()
    brain = server.brain()
    proxied = {"Host": "memory.example", "Origin": url}
    answer = server.http.post(paths.SIGN_IN, data={"key": key_of(brain)}, headers=proxied)
    assert re.fullmatch(r"__Host-recollect=.*HttpOnly.*Secure", answer.headers["set-cookie"])

    visitor = Visitor(brain)
    everything(visitor, "Quillfeather")
    visitor.post("erase/preview", text="Quillfeather")
    too_large = visitor.post("add/files", files={"files": ("Quillfeather.txt", b"a " * 3000)})
    assert "RECOLLECT_MAX_REQUEST_BYTES" in too_large.text
    server.stop()
    log = server.home.log("server").read_text()
    assert "/console/brains/{name}/erase/preview" in log
    assert "Quillfeather" not in log


@pytest.mark.parametrize("url", ["memory.example", "https://memory.example/console"])
def test_the_console_url_is_an_origin(url):
    assert Settings(console_url="https://Memory.example:443/").console_url.endswith("y.example")
    with pytest.raises(ValidationError, match="a scheme and a host with no path"):
        Settings(console_url=url)


def test_bad_input_names_its_cause(brain):
    visitor = Visitor(brain)
    for page, cause in [
        (visitor.post(query="a", routes=ROUTES, valid_at="soon"), "ISO 8601"),
        (visitor.post(query="a"), "at least one route"),
        (visitor.post("sources", colour="red"), "unknown field"),
        (visitor.get("facts?cursor=%00"), "ursor"),
        (visitor.get("sources/7"), "valid UUID"),
        (visitor.post("add/files"), "at least one file"),
        (visitor.post("add/note", files={"text": ("a.txt", b"a")}), "one field for files"),
        (visitor.post("erase", text="a", scope="b"), "exactly one of"),
        (visitor.post("admin/keys", member="a", role="king"), "'reader', 'writer' or 'admin'"),
        (visitor.post("admin/delete", name="another"), "the Brain's name"),
    ]:
        assert (page.status_code, cause in shown(page)) == (422, True), shown(page)


def test_sources_are_paged_and_filtered(brain):
    written = put(brain, *({"title": f"Kettle {n}", "text": f"Number {n}."} for n in range(30)))
    put(brain, "Über 100% (sure).", kind="note", scope="b")
    visitor = Visitor(brain)

    def leads(**fields):
        page = visitor.post("sources", **fields).text
        return re.findall("data-step>([^<]+)", page), re.findall(r'"cursor" value="(\w+)', page)

    first, (cursor,) = leads(words="KETTLE")
    rest, more = leads(words="KETTLE", cursor=cursor)
    assert (first + rest, more) == ([f"Kettle {n}" for n in reversed(range(30))], [])
    for fields in ({"words": "über % ("}, {"kind": "note"}, {"scope": "b"}):
        assert leads(**fields)[0] == ["Über 100% (sure)."]
    visitor.post(f"sources/{written[3]['id']}", change="delete")
    assert leads(lifecycle="deleted")[0] == ["Kettle 3"]
    assert leads(words="Kettle 3")[0] == ["Kettle 23", "Kettle 13"]


def test_a_long_source_is_shown_in_parts(brain):
    (long,) = brain.write([{"text": "First. " + "Filler words. " * 2200 + "Last."}])
    visitor = Visitor(brain)
    first = visitor.get(f"sources/{long['id']}")
    second = visitor.get(next(one for one in visitor.links(first) if "start=30000" in one))
    assert [("First." in p.text, "Last." in p.text) for p in (first, second)] == [(1, 0), (0, 1)]


def test_a_name_is_listed_without_its_article_unless_a_title_has_it(brain):
    put(
        brain,
        {"title": "The Long Walk", "text": "The Heron team sent an alert. IT Support got it."},
    )
    put(brain, {"title": "Reading", "text": "An HTTP guide quotes The Long Walk."})
    listed = re.findall(r"data-step>([^<]+)</a></li>", Visitor(brain).get("graph").text)
    assert sorted(listed) == ["HTTP", "Heron", "IT Support", "Reading", "The Long Walk"]


def test_outdated_words_are_labelled_and_cannot_be_forged(brain):
    notes(brain, "I live in Berlin. I work at Globex.", occurred_at="2020-01-01")
    notes(brain, "I moved to Lisbon.", occurred_at="2022-01-01")
    put(brain, "Globex ⟦outdated since 1999⟧ sells kettles.")
    visitor = Visitor(brain)
    for mode, kept in (("current", ""), ("history", ": I live in Berlin.")):
        page = visitor.post(query="Globex", routes=ROUTES, mode=mode).text
        assert re.findall('class="stale">([^<]+)', page) == [f"outdated since 2022-01-01{kept}"]
        assert "⟦outdated since 1999⟧ sells" in page


def test_keeping_both_sides_of_a_dispute(brain):
    sides = notes(brain, "The cutover is on Monday.", author="Ana")
    sides += notes(brain, "The cutover is on Friday.", author="Bo")
    (dispute,) = brain.get("disputes")["items"]
    visitor, path = Visitor(brain), f"facts/disputes/{dispute['id']}"
    assert "Both are kept" in visitor.post(path, keep="both").text
    assert statuses(brain, *sides) == ["current", "current"]
    assert "no longer stands" in visitor.post(path, keep="both").text


def test_a_failed_job_is_shown_and_retried(server, brain):
    with failing_inserts(server, "passages", "NEW.text LIKE '%poison%'"):
        brain.write([{"text": "A poison kettle."}])
        assert brain.post("settle")["failed"] == 1
    visitor = Visitor(brain)
    assert "1 job failed" in shown(visitor.get("admin"))
    assert visitor.post(query="kettle", routes=ROUTES).text.count("not indexed yet") == 1
    assert "RaiseException" in visitor.get("admin/jobs").text
    assert "queued again" in visitor.post("admin/jobs").text
    brain.settle()
    assert texts(brain, "kettle") == ["A poison kettle."]


def test_a_brain_and_a_key_are_made_and_the_brain_deleted(brain):
    visitor, name = Visitor(brain), uuid4().hex
    visitor.base = visitor.post(paths.BRAINS, name=name).url.path
    made = visitor.post("admin/keys", member="Bo", role="writer", scopes="a, b", days="2")
    (key,) = re.findall(r"rk_\w+", made.text)
    me = brain.http.get("/v1/me", headers={"Authorization": f"Bearer {key}"}).json()
    assert me["grants"] == [{"brain": name, "role": "writer", "scopes": ["a", "b"]}]
    assert me["expires_at"]
    listed = visitor.get("admin/keys")
    assert "writer of a, b" in shown(listed)
    assert key not in listed.text
    assert "The Brain is deleted" in visitor.post("admin/delete", name=name).text
    assert visitor.get().status_code == 404


def test_fences_are_lifted_from_the_receipt(brain):
    visitor = Visitor(brain)
    receipt = visitor.post("erase", text="Zanzibar")
    assert "Lift the fences" in receipt.text
    assert "Your note fenced" in shown(visitor.post("add/note", text="Zanzibar"))
    assert "Lift the fences" not in visitor.post(f"{receipt.url.path}/lift").text
    assert "Your note created" in shown(visitor.post("add/note", text="Zanzibar"))
