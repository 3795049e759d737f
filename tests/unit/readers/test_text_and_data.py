"""The readers of `recollect add`, from a name and bytes to sources."""

import json
import subprocess
import sys

import pytest

from recollect.errors import InvalidInput, TooLarge
from tests import samples
from tests.reading import document, said, sources
from tests.samples import PICTURE, claude_record, lines, paragraph


@pytest.mark.parametrize(
    ("name", "content", "format_", "title"),
    [
        ("/a/notes.rst", "Text.", "text", "notes"),
        ("/a/LICENSE", "Text.", "text", "LICENSE"),
        ("/a/main.go", "# x", "code", "main.go"),
        ("/a/Makefile", "all:", "code", "Makefile"),
        ("/a/run", "#!/bin/sh", "code", "run"),
        ("/a/b.md", "<!-- licence -->\n# C# ##\n", "markdown", "C#"),
    ],
)
def test_format_and_title(name, content, format_, title):
    source = document(name, content)
    assert (source["metadata"], source["title"]) == ({"file": name, "format": format_}, title)


def test_markdown_keeps_its_line_numbers():
    text = "---\nx: 1\n---\nTwo\nlines\n===\n```\nCode\n---\n```\n\nNext\n----\nEnd"
    assert document("a.md", text)["text"].split("\n") == [
        *("", "", "", "# Two lines", "", ""),
        *("```", "Code", "---", "```", "", "## Next", "", "End"),
    ]


@pytest.mark.parametrize(
    "block",
    [
        "---\nTitle: Rules\ndate: 25 Feb 2024\nauthor: Zoë\ntags: a, b c\nrank: 3\nv: 1.10\n"
        "country: NO\nformat: talk\n---",
        '+++\ntitle = "Rules"\ndate = 2024-02-25\nauthor = "Zoë"\ntags = ["a", "b c"]\nrank = 3\n'
        'v = "1.10"\ncountry = "NO"\nformat = "talk"\n+++',
    ],
)
def test_front_matter(block):
    source = document("a.md", block + "\nBody.", tags=("mine",))
    assert source.pop("text").strip() == "Body."
    own = {"rank": 3, "v": "1.10", "country": "NO", "front_matter_format": "talk"}
    assert source == {
        "key": "a.md",
        "title": "Rules",
        "author": "Zoë",
        "occurred_at": "2024-02-25T00:00:00+00:00",
        "tags": ["mine", "a", "b c"],
        "metadata": {"file": "a.md", "format": "markdown", **own},
    }


LAUGHS = "a0: &a0 x\n" + "\n".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40))


@pytest.mark.parametrize(
    ("field", "warning", "kept"),
    [
        ("title: A: B", "kept as text", "title: A: B\n---"),
        (LAUGHS, "kept as text", "a0: &a0 x"),
        ("date: 01/02/2024", "'01/02/2024' is ambiguous", "Body."),
        ("date: 2024-13-45", "cannot read '2024-13-45'", "Body."),
        ("date: March 2024", "cannot read", "Body."),
        (f"big: {'x' * 20_000}", "'big' is too large", "Body."),
        ("deep: [[[[[[[[[1]]]]]]]]]", "'deep' is too large", "Body."),
        (f"tags: [{'x' * 300}]", "1 of its tags", "Body."),
    ],
    ids=lambda value: value[:20],
)
def test_odd_front_matter_does_not_fail_a_file(field, warning, kept):
    (source,), report = sources("a.md", f"---\n{field}\n---\nBody.")
    assert kept in source["text"]
    assert "occurred_at" not in source
    assert warning in report.warnings[0]


@pytest.mark.parametrize(
    "spelt",
    [
        "2024-02-25 10:30:00+01:00",
        "2024/02/25 09:30",
        "25.02.2024 10:30 CET",
        "2/25/2024 9:30 AM",
        "Sun Feb 25 2024 11:30:00 GMT+0200 (Eastern European Time)",
        "February 25th, 2024 at 09:30",
        "2024年2月25日 09:30",
        1708853400,
        1708853400000,
    ],
)
def test_date_spellings(spelt):
    turn = document("a.jsonl", lines({"role": "user", "content": "Hi", "createdAt": spelt}))
    assert turn["occurred_at"] == "2024-02-25T09:30:00+00:00"


def test_an_ambiguous_date_in_a_transcript_needs_the_option():
    log = lines({"role": "user", "content": "Hi", "date": "01/02/2024"})
    turns, report = sources("a.jsonl", log)
    assert turns == []
    assert report.problems[0].startswith("line 1: the date '01/02/2024' is ambiguous; pass --dates")
    assert document("a.jsonl", log, dates="dmy")["occurred_at"].startswith("2024-02-01")
    assert document("a.jsonl", log, dates="mdy")["occurred_at"].startswith("2024-01-02")


ANA, BO = "name: Ana; pay: 1,5", "name: Bo; pay: 2,5"


@pytest.mark.parametrize(
    ("content", "rendered"),
    [
        ('name,pay\nAna,"1,5"\nBo,"2,5"', ["", ANA, BO]),
        ("name;pay\nAna;1,5\nBo;2,5\n", ["", ANA, BO]),
        ('a,b\n1,"x;y\nx;y\nx;y"', ["", "a: 1; b: x;y x;y x;y"]),
        ("sep=|\nname|pay\nAna|1,5", ["", "", ANA]),
        ("Pay, 2024;\n;\nname;pay;\n\nAna;1,5;\nBo;2,5", ["Pay, 2024", "", "", "", ANA, BO]),
        ('a,b\n"two\nlines",x\ny,,z', ["", "a: two lines; b: x", "", "a: y; z"]),
        ('a\tb\n"Hi" there\t5"\n"open\tx', ["", 'a: "Hi" there; b: 5"', 'a: "open; b: x']),
        ("note\ntea\nhot; black\nmilk", ["", "note: tea", "note: hot; black", "note: milk"]),
        (
            ",2023,,2024,\nx,Q1,Q2,Q1,Q2\ny,1,2,3,4",
            ["2023; 2024", "", "x: y; 2023 Q1: 1; 2023 Q2: 2; 2024 Q1: 3; 2024 Q2: 4"],
        ),
    ],
)
def test_each_row_is_on_its_own_line_with_its_headers(content, rendered):
    assert document("a.csv", content)["text"].split("\n") == rendered


def test_a_first_row_of_data_is_not_taken_for_a_header():
    (source,), report = sources("a.csv", "Ana,12\nBo,15\n")
    assert source["text"] == "Ana; 12\nBo; 15"
    assert "no header row" in report.warnings[0]


def test_html_gives_what_a_reader_sees():
    page = """<title>Site</title><style>p {}</style><nav>Menu</nav><script>run()</script>
        <h1>Fer<b>ry</b><a href="#f">¶</a></h1><p># of seats:
        10<sup>3</sup> &amp; more<p hidden>Draft<ol start=3><li><p>One<li>Two</ol>
        <table><tr><td><h2>Times</h2>
          <table><tr><th>Day<th>At<tr><td rowspan=2>Mon<td>9<tr><td>17</table>
        <td>Aside</table><pre>```\n# sh\n  ls</pre></html>After"""
    source = document("a.html", page)
    assert source["title"] == "Ferry"
    assert [line for line in source["text"].split("\n") if line] == [
        *("# Ferry", "\\# of seats: 10^3 & more", "3. One", "4. Two", "## Times"),
        *("Day: Mon; At: 9", "Day: Mon; At: 17", "Aside", "````", "```", "# sh", "  ls", "````"),
        "After",
    ]


def test_html_in_its_declared_encoding_and_with_tags_left_open():
    page = '<meta charset="iso-8859-2">' + "<div>" * 1000 + "Łódź"
    assert document("a.htm", page.encode("iso-8859-2"))["text"] == "Łódź"


def test_docx_gives_headings_tables_and_tracked_changes():
    rows = [("Day", "From", "To"), ("Mon", "9", "17")]
    cells = ("".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    edit = "<w:del><w:r><w:delText>Old</w:delText></w:r></w:del><w:ins><w:r><w:t>New</w:t></w:r>"
    content = samples.docx(
        paragraph("Ferry", "Title"),
        paragraph("Times", "Heading2"),
        table,
        f"<w:p>{edit}</w:ins></w:p>",
    )
    source = document("a.docx", content)
    assert source["text"] == "# Ferry\n\n## Times\n\nDay: Mon; From: 9; To: 17\n\nNew"
    assert source["title"] == "Ferry"


def test_a_pdf_keeps_its_page_numbers():
    (source,), report = sources("a.pdf", samples.pdf("", "Two", PICTURE, "Four", password=""))
    assert source["text"] == "\fTwo\f\fFour"
    assert "no text on page 3;" in report.warnings[0]


def test_json_gets_headings_and_keeps_its_numbers():
    text = '{"db": {"url": "pg://h", "v": 1.10,}, // note\n "staff": [{"role": "admin", "text": "x"}], "on": true}'  # noqa: E501
    rendered = "on: true\n\n# db\nurl: pg://h\nv: 1.10\n\n# staff\nrole: admin; text: x"
    assert document("a.json", text)["text"] == rendered


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_only_a_line_feed_ends_a_record(name):
    text = '{"a": "x\u2028y\x85z",\r"b": {"c": [1, 2]}}\n\n{"a": "two\\nlines"}\n'
    source = document(name, text)
    assert source["text"] == "a: x y z; b.c: 1, 2\n\na: two lines"
    assert source["metadata"]["format"] == "jsonl"


def test_a_broken_line_fails_a_document_but_not_a_transcript_s_other_turns():
    for record, count in (({"a": "b"}, 0), ({"role": "user", "content": "Hi"}, 2)):
        found, report = sources("a.jsonl", lines(record) + '{"cut\n' + lines(record))
        assert len(found) == count
        assert [problem[:16] for problem in report.problems] == ["line 2: not JSON"]


def test_commas_in_a_string_are_not_counted_as_values():
    prose = 'a "b",' + "," * 2**21
    assert document("/a.json", json.dumps({"said": prose}))["text"] == f"said: {prose}"


def lying_bomb():
    content = bytearray(samples.archive({"word/document.xml": " " * 40 * 2**20}))
    size = content.rindex(b"PK\x01\x02") + 24
    content[size : size + 4] = (100).to_bytes(4, "little")
    return bytes(content)


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: samples.pdf(PICTURE), "no text layer"),
        ("locked.pdf", lambda: samples.pdf("Text", password="p"), "is encrypted"),
        ("cut.pdf", lambda: samples.pdf("Text")[:200], "is damaged"),
        ("bomb.docx", lambda: samples.docx(" " * 40 * 2**20), "unpacks to more than"),
        ("swarm.docx", lambda: samples.docx("<w:p/>" * 2**20), "XML elements"),
        ("liar.docx", lying_bomb, "is damaged"),
        ("other.docx", lambda: samples.archive({"a.xml": "<a/>"}), "not a DOCX"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0" + bytes(99), "is encrypted"),
        ("sheet.xls", lambda: b"\xd0\xcf\x11\xe0", "save it as"),
        ("photos.zip", lambda: samples.archive({"a.txt": "a"}), "not a chat export"),
        ("deep.json", lambda: "[" * 100_000, "nested too deeply"),
        ("deepish.json", lambda: "[" * 200 + "1" + "]" * 200, "100 levels"),
        ("deep.html", lambda: "<div>" * 9000, "nested too deeply"),
        ("cut.json", lambda: '{\n"a": 1\n"b": 2}', "line 3: not JSON"),
        ("open.csv", lambda: 'a,b\n1,2\n"3,4\n5,6\n', "line 3: a quotation mark"),
        ("swarm.json", lambda: "[" + "1," * 2**21 + "1]", "2,000,000 values"),
        ("swarm.jsonl", lambda: "1\n" * 2**21, "2,000,000 values"),
        ("swarm.csv", lambda: ("1," * 2**10 + "\n") * 2**11, "2,000,000 values"),
        ("wide.jsonl", lambda: lines({"k" * 10**6: [{"a": 1}] * 99}), "its text is more than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, make, cause):
    with pytest.raises((InvalidInput, TooLarge), match=cause):
        sources(name, make())


MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": [{"type": "text", "text": "I row."}]},
    {"role": "assistant", "content": "Good."},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(*MESSAGES)),
        ("a.jsonl", lines({"messages": MESSAGES})),
        ("a.jsonl", json.dumps(MESSAGES, indent=1)),
        ("a.json", json.dumps(MESSAGES)),
        ("a.json", json.dumps([{"uuid": "c", "name": "Boats", "chat_messages": MESSAGES}])),
        ("a.json", '[{"from": "human", "value": "I row."}, {"from": "gpt", "value": "Good."}]'),
    ],
)
def test_shapes_of_role_and_content_messages(name, content):
    turns, _ = sources(name, content)
    assert said(turns) == [("user", None, "I row."), ("assistant", None, "Good.")]
    assert len({turn["key"] for turn in turns}) == 2


def test_the_author_option_names_only_the_unnamed_user():
    log = lines(*MESSAGES, {"speaker": "Bo", "text": "I sail."})
    turns, report = sources("a.jsonl", log, author="Ana")
    assert [turn.get("author") for turn in turns] == ["Ana", None, "Bo"]
    assert [turn["metadata"]["line"] for turn in turns] == [2, 3, 4]
    assert report.left_out == {"system and injected messages": 1}


def test_only_the_user_s_own_words_are_theirs_in_a_claude_code_log():
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {}}
    result = {"type": "tool_result", "tool_use_id": "t", "content": "I am a file."}
    queued = {"type": "queued_command", "prompt": "And lint.", "commandMode": "prompt"}
    command = "<command-name>/fix</command-name>\n<command-args>the tests</command-args>"
    log = lines(
        {"type": "summary", "summary": "Tests", "leafUuid": "x"},
        claude_record("1", "user", "<system-reminder>I am a note.</system-reminder>I use pytest."),
        claude_record("2", "assistant", [{"type": "thinking", "thinking": "Hm."}, call]),
        claude_record("3", "user", [result]),
        claude_record("4", "user", "I am a skill.", isMeta=True),
        claude_record("5", "user", "I am a summary.", isCompactSummary=True),
        claude_record("6", "user", "I am a peer.", origin={"kind": "peer"}),
        claude_record("7", "user", "<local-command-stdout>I ran.</local-command-stdout>"),
        claude_record("8", "user", "[Request interrupted by user]"),
        claude_record("9", "user", "I need a search.", isSidechain=True),
        {"type": "attachment", "uuid": "10", "sessionId": "session-1", "attachment": queued},
        claude_record("11", "user", command),
        *[claude_record("12", "assistant", [{"type": "text", "text": "Done."}])] * 2,
    )
    turns, report = sources("s.jsonl", log)
    assert said(turns) == [
        ("user", None, "I use pytest."),
        ("tool", "Bash", "I am a file."),
        ("assistant", "Claude", "I need a search."),
        ("user", None, "And lint."),
        ("user", None, "/fix the tests"),
        ("assistant", "Claude", "Done."),
    ]
    assert (turns[0]["key"], turns[0]["thread"]) == ("s.jsonl#1", "session-1")
    assert report.left_out["tool calls"] == 1


EXPORT = json.dumps([samples.chatgpt_conversation()])


def test_a_guess_at_the_branch_of_a_chatgpt_export_gives_a_warning():
    assert sources("conversations.json", EXPORT)[1].warnings == []
    unmarked = samples.chatgpt_conversation() | {"current_node": "lost"}
    turns, report = sources("conversations.json", json.dumps([unmarked]))
    assert said(turns) == [("user", None, "I live in Oslo.")]
    assert ["which branch was last shown" in one for one in report.warnings] == [True]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("conversations.json", EXPORT),
        ("one.json", EXPORT[1:-1]),
        ("export.zip", samples.archive({"x/conversations-000.json": EXPORT, "chat.html": "<p>"})),
    ],
    ids=["export", "one", "zip"],
)
def test_a_chatgpt_export_gives_the_branch_that_was_shown(name, content):
    turns, report = sources(name, content)
    assert said(turns) == [
        ("user", None, "I live in Bergen."),
        ("assistant", "ChatGPT", "It rains there."),
    ]
    assert {(turn["title"], turn["thread"], turn["occurred_at"]) for turn in turns} == {
        ("Weather", "c1", "2026-03-01T09:30:00.500000+00:00")
    }
    assert report.left_out["messages on abandoned branches"] == 1


def test_a_long_conversation_is_whole_and_a_cut_export_says_where():
    long = EXPORT[1:-1].replace("I live in Bergen.", "word " * 20_000 + "end")
    content = samples.archive({"conversations.json": f"[{long},\n{long[:500]}"})
    turns, report = sources("export.zip", content)
    assert [turn["text"][-8:] for turn in turns] == ["word end", "s there."]
    assert report.problems[0].startswith("conversations.json: line 2: not JSON")


def test_a_reader_s_library_is_loaded_only_for_its_format():
    code = (
        "import sys, recollect_api.cli.uploading as add;"
        "list(add.read('a.html', b'Text', add.Options(), add.Report())); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    libraries = {"lxml", "pypdf", "mammoth", "yaml", "openpyxl", "oxmsg", "httpx", "pydantic"}
    assert libraries & set(loaded.split()) == {"lxml"}
