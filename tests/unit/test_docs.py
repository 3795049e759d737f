import json
import re
import shlex
import tomllib

import pytest

from reference import building, cli
from tests.manual import BLOCKS, NOT_RUN, PAGES, ROOT

SOURCE = "".join(
    path.read_text()
    for folder in ("recollect", "api", "graph", "workers")
    for path in (ROOT / folder).rglob("*.py")
    # The console's own routes and errors are not public.
    if path.parent.name != "console"
)


@pytest.fixture(scope="module")
def built():
    return building.pages()


def test_the_reference_matches_the_code(built):
    stale = [path.name for path, text in building.files(built).items() if path.read_text() != text]
    assert stale == [], "run `make docs`"


def test_no_public_name_has_gone(built):
    assert building.gone(building.promised(), building.names_of(built)) == []


def test_a_name_that_goes_is_noticed_and_stays_listed(built, monkeypatch):
    monkeypatch.delitem(built["mcp"].names, "forget")
    options = built["cli"].names["recollect mcp"] - {"--brain"}
    monkeypatch.setitem(built["cli"].names, "recollect mcp", options)
    gone = building.gone(building.promised(), building.names_of(built))
    assert gone == ["cli recollect mcp: --brain", "mcp forget"]
    assert "\nmcp forget: " in building.files(built)[building.NAMES]


def test_every_command_and_option_is_described():
    for path, command in cli.commands():
        assert command.help, path
        assert [one.name for one in command.params if not one.help] == [], path


def test_the_commands_that_the_manual_names_exist():
    """In prose too, and in the blocks that are not run."""
    commands = dict(cli.commands())
    groups = {path.rpartition(" ")[0] for path in commands}
    text = "\n".join(page.read_text() for page in PAGES if page.parent.name != "reference")
    lines = re.findall(r"(?:`|^|\$\(|\| |-- )(recollect [a-z][^`\n#)]*)", text, re.M)
    assert len(lines) > 40
    for words in map(shlex.split, lines):
        path = " ".join(words[:3] if " ".join(words[:2]) in groups else words[:2])
        assert path in commands or path in groups, words
        options = getattr(commands.get(path), "params", ())
        known = {flag for one in options for flag in one.opts + one.secondary_opts}
        assert {word.split("=")[0] for word in words if word.startswith("--")} <= known, words


def test_the_settings_that_the_manual_or_a_message_names_exist(built):
    text = SOURCE + "".join(page.read_text() for page in PAGES)
    assert set(re.findall(r"RECOLLECT_[A-Z0-9_]+\b", text)) == set(built["settings"].names)


def test_the_error_codes_are_those_of_the_manual():
    table = re.findall(r"^\| [45]\d\d \|(.*)", (ROOT / "docs/http.md").read_text(), re.M)
    listed = set(re.findall(r"`([a-z_]+)`", "".join(table)))
    assert len(listed) > 30
    # That one is the framework's name for its status.
    assert [code for code in listed if f'"{code}"' not in SOURCE] == ["method_not_allowed"]
    manual = "".join(page.read_text() for page in PAGES)
    raised = set(re.findall(r'\bcode="([a-z_]+)"', SOURCE))
    # These stop a start, fail a job or stay in the console, so no client is given them.
    inner = {"database_too_new", "graph_auth", "journal_missing", "provider_refused"}
    inner |= {"entity_not_found"}
    assert [code for code in raised - inner if f"`{code}`" not in manual] == []


def test_every_excuse_is_for_a_block_that_is_well_formed():
    assert {key for block in BLOCKS for key in block.excuses} == set(NOT_RUN)
    for block in BLOCKS:
        if parse := {"json": json.loads, "toml": tomllib.loads}.get(block.language):
            assert parse(block.text), block


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_between_pages_lead_somewhere():
    links = [
        (page, page.parent / path if path else page, anchor)
        for page in PAGES
        for prose in [re.sub(r"`[^`\n]+`", "code", page.read_text())]
        for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", prose)
    ]
    assert len(links) > 8
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []
