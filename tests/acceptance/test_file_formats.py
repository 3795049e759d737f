"""Each format through the command and the console, from adding it to erasing a name in it."""

import base64
import quopri
from urllib.parse import quote

from benchmarks.files.samples import NAMES, sample
from benchmarks.visitor import Visitor
from tests.files import held, write
from tests.reading import CASES
from tests.support import erase, export, texts, whole_database


def spellings(word):
    """Return a word in each encoding in which a file may carry it."""
    utf8 = word.encode()
    shifted = [base64.b64encode(bytes(n) + utf8).decode()[2 * n :][: len(utf8)] for n in range(3)]
    escaped = word.encode("unicode-escape").decode().replace("\\x", "\\u00")
    coded = quopri.encodestring(utf8).decode(), quote(word), utf8.decode("cp1252"), utf8.hex()
    return [word, word.encode("ascii", "xmlcharrefreplace").decode(), escaped, *coded, *shifted]


def test_a_name_in_any_format_is_found_and_can_be_erased(add, brain, server, tmp_path):
    said = ["The keys are with Åsa Brännström today.", "The heron nests by the quay."]
    write(tmp_path, {name: sample(name, said) for name in NAMES})
    add(tmp_path)
    found = brain.recall("Brännström", routes=["lexical"], limit=100, max_bytes=10**6)["items"]
    assert {one["file"].removeprefix(f"{tmp_path}/").split("/")[0] for one in found} == {*NAMES}
    assert add(tmp_path, "--sync").stdout == f"{len(held(brain, tmp_path))} unchanged\n"

    receipt = erase(brain, text="Brännström")
    add(tmp_path)
    assert brain.post(f"erasures/{receipt['id']}/verify", text="Brännström")["clean"]
    stored, exported = whole_database(server), export(brain).decode()
    assert [one for one in spellings("Brännström") if one in stored or one in exported] == []
    assert "nnstr" not in exported
    assert exported.count("with Åsa [erased] today") == len(NAMES)


def test_the_console_takes_the_same_formats(add, brain, server, tmp_path):
    files = {name: sample(name, ["The heron nests by the quay."]) for name in NAMES}
    write(tmp_path, files)
    add(tmp_path, "--scope", "command")
    visitor = Visitor(brain)
    visitor.post("add/files", files=[("files", one) for one in files.items()])
    by_scope = {"command": {}, "default": {}}
    for one in brain.get("sources", limit=1000, digests=True)["items"]:
        by_scope[one["scope"]][one["key"].removeprefix(f"{tmp_path}/")] = one["text_sha256"]
    assert by_scope["default"] == by_scope["command"] != {}

    visitor.post("add/files", files={"files": ("b.txt", b"01/02/26, 09:00 - Ana: Hi")}, dates="mdy")
    assert brain.get("sources", key_prefix="b.txt")["items"][0]["occurred_at"][:10] == "2026-01-02"
    for days in (30, 60, 60):
        note = f"---\ncreated: 2024-01-05\n---\nThe notice period is {days} days."
        visitor.post("add/files", files={"files": ("b.md", note.encode())}, known="version")
    brain.settle()
    assert brain.get("sources", key="b.md")["items"][0]["version"] == 2
    assert texts(brain, "notice period", valid_at="2025-01-01")[0].endswith("30 days.")


def test_the_cases_are_recalled_and_erased(add, brain, server):
    def files(query, **options):
        found = brain.recall(query, **{"routes": ["exact", "lexical"], **options})["items"]
        return [one["file"].removeprefix(f"{CASES}/") for one in found]

    assert add(CASES).stdout.endswith(" created, 4 skipped\n")
    for query in ("Project Kestrel", "Lindqvist warehouse", "procurement"):
        assert files(query)[0] == "vault/Quarterly planning.md"
    assert "vault/Quarterly planning.md" in files("Mira Holt", limit=30)
    diary = {"filter": {"author": "Mira Holt"}, "mode": "history"}
    assert "vault/Diary.md" in files("Bergen", **diary)
    assert files("refrigeration") == files("Halvorsen") == ["hyphenated.pdf"]
    assert files('"freeze the schema"')[0] == "meeting.vtt"
    assert {*files("Zoë Müller")} == {"base64.eml", "quoted-printable.eml"}

    for name in ("Halvorsen", "Aurora", "Müller"):
        assert erase(brain, text=name)["counts"]["rewritten_versions"] > 0
    stored = export(brain).decode()
    assert [one for one in ("Halvor", "Aurora", "QXVyb3Jh", "M=C3", "ller ") if one in stored] == []
    assert "Ingrid [erased]" in stored


def test_a_later_message_of_a_chat_supersedes_its_speakers_earlier_one(add, brain):
    for name in ("whatsapp.txt", "telegram.json"):
        add(CASES / name, "--scope", name)
        listed = brain.get("sources", scope=name)["items"]
        assert [one["status"] for one in listed][:2] == ["superseded", "current"]


def test_a_slide_is_cited_by_its_number(add, brain, tmp_path):
    write(tmp_path, {"a.pptx": sample("a.pptx", [*["Filler text here."] * 20, "The heron nests."])})
    add(tmp_path)
    (item,) = brain.recall("heron", routes=["lexical"])["items"]
    assert item["page"] + item["text"].partition("heron")[0].count("\f") == 3
