"""The product's pure steps, each with inputs that aim at its loops."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import NamedTuple
from xml.sax.saxutils import escape

from benchmarks.files.samples import archive
from benchmarks.hostile.inputs import Attack, generic, pumped
from recollect.errors import RecollectError
from recollect.extraction.english.reader import Reader
from recollect.models.sources import SourceInput
from recollect.search.changes.phrasing import read_phrasing
from recollect.search.excerpts import Clues, excerpt
from recollect.services.capture.wording import wording
from recollect.services.write.screening import screen
from recollect.services.write.versioning import note_digest
from recollect.settings import Settings
from recollect.text import names, periods
from recollect.text.document_status import own_status
from recollect.text.literals import literals
from recollect.text.splitting import layout_of, split
from recollect.text.subjects import subject
from recollect.text.words import terms
from recollect_api.console.marking import Marker
from recollect_api.files import reading
from recollect_api.files.file import Options, Report
from recollect_api.local.programs import tagger

_NOW = datetime(2026, 1, 1, tzinfo=UTC)
_SECRETS = [
    pumped("", unit, "(")
    for unit in (
        *(
            "secret=a1",
            "secret=",
            "password: ",
            'password="',
            'password=\\"',
            "password=“",
            "pwd=${",
        ),
        *(
            "password is ",
            "<password>",
            "--password ",
            "mysql -p",
            "curl -u a:",
            "token=f(",
            ";pwd={",
        ),
        *("://a:", "://a:b@", "a://a:1/@", "password=Hunter2024x ", "-----BEGIN PRIVATE KEY-----"),
        *("AIza" + "a" * 35, "[REDACTED:password]", "bearer ", "eyJaaaaaaaa."),
    )
]
_SECRETS += [*generic("password=a1"), *generic('password="'), *generic("a://u:", "@h")]
_OUTLINES = [pumped("class A ", "x", ""), pumped("", "# c\n", "def f():"), pumped("", "\f", "a")]
_OUTLINES += [
    pumped("", unit, "") for unit in ("def f():\n", "@a\ndef f():\n", "# a\nb\n", "```\n")
]
_NAMES = [pumped("", unit, "") for unit in ("Ana of ", "The Ana. ", "Ana, ", "a_b1 ", '"a" ')]
_NAMES += [pumped("Ana", " ", "Bo"), pumped("Ana", "\n ", "Bo"), pumped("A (", "a", "")]
_CLAIMS = [pumped("", unit, "") for unit in ("I live in Oslo. ", "port: 80\n", "I like tea and ")]
_CLAIMS += [
    pumped("I live in ", "a", "."),
    pumped("The limit is ", "1", ".0"),
    pumped("a_b: ", "1,", ""),
]
_CLAIMS += [
    pumped("name: ", "ab,", "\n", "port: 80\n", ""),
    pumped("# ", "a ", "\n", "a_b: 1\n", ""),
]
_TURN = '{"role":"user","content":"a"},'
_LOG = '{"type":"user","uuid":"1","message":{"role":"user","content":"'
_FILES = {
    "a.txt": [pumped("", f"1/20/26, 9:00 - A: {one}", "") for one in ("a\n", "")],
    "a.eml": [
        *(
            pumped("Subject: Re: a\n\n", unit, "")
            for unit in ("> a\n", "From: a\n", "a wrote:\n>\n")
        ),
        *(pumped("Subject: ", unit, "\n\na") for unit in ("=?a?b?", "=?utf-8?q?a?= ", "\n a")),
        pumped("Content-Type: text/plain", '; a="', "\n\na"),
        pumped("From: ", "(", "\n\na"),
    ],
    "a.mbox": [pumped("", "From a Mon Mar 2 9:00\n\na\n", "")],
    "a.vtt": [
        pumped("", "0:01 --> 0:02\n<v A>a\n\n", ""),
        *(pumped("0:01 --> 0:02\n", unit, "") for unit in ("<v A>a", "a\n", "<a ", "{\\")),
    ],
    "a.md": [
        *generic("a\n===\n"),
        *(pumped("a\n===\n", unit, "") for unit in ("a\n---\n", "> ", "- ", "[a]: b\n", "[a\n")),
        pumped("# a", " #", "a"),
        pumped("", "<!--", ""),
    ],
    "a.html": [
        *(
            pumped("", unit, "a")
            for unit in ("<p>a", "<meta ", "<li>", "<b>a</b>", "<!--", "<a b=")
        ),
        pumped("<table>", "<tr><th>a<th>b<tr><th>c<th>d", ""),
        pumped("<table><tr>", "<td rowspan=9999>", "", "<tr><td>", ""),
        pumped("<table><tr><td>a<td colspan=200>", "a ", ""),
        pumped("<pre>", "`", ""),
        *(
            pumped("", u, "")
            for u in ("<span>a</span>", "<footer>a</footer>", "<h1>a</h1>", "<s>a")
        ),
        pumped("<math>", "<mfrac><mi>a</mi><mi>b</mi></mfrac>", ""),
    ],
    "a.csv": [
        pumped("", "a,", "\n", "1\n", ""),
        pumped("", "a,b\n", ""),
        pumped("a,", "b", "\n", "c,", "\n1,2\n"),
    ],
    "a.json": [
        *(pumped("[", unit, "1]") for unit in ("1,", "/*", '"\\', ", ", _TURN)),
        pumped('[{"', "a", '":[', '{"b":null},', "1]}]"),
        pumped('{"title":"', "a ", '","messages":[', _TURN, "1]}"),
        pumped('{"id":"', "a ", '","messages":[', _TURN, "1]}"),
        pumped('{"time":"', "a ", '","messages":[', _TURN, "1]}"),
    ],
    "a.jsonl": [
        pumped("", _TURN[:-1] + "\n", ""),
        pumped(_LOG, "<command-name>a</command-name><command-args>", '"}}'),
        pumped(_LOG, "<system-reminder>", '"}}'),
    ],
}


_STATUSES = [
    pumped("## Status\n", unit, "")
    for unit in ("Superseded by [a](b)\n", "Supersedes 1, ", "<!--", "```\n", "[", "a-b", "## a\n")
]


def _own_status(text: str) -> object:
    return own_status(text, "", "adr/0001.md", {"supersedes": text, "status": text})


class Step(NamedTuple):
    name: str
    run: Callable[[str], object]
    attacks: list[Attack]
    scale: float = 1
    """How many times the usual size it is given, to get past fixed costs and fixed windows."""


def steps() -> Iterator[Step]:
    """Yield each step that takes a caller's text whole."""
    settings, plain = Settings(), generic()
    yield Step("screen", lambda t: screen(SourceInput(text=t), settings, ""), plain + _SECRETS)
    yield Step("note digest", lambda text: note_digest(text, b"key"), plain)
    for format_ in ("text", "markdown", "code", "table", "jsonl", "json", "pdf", "pptx"):
        cut = partial(split, layout=layout_of("document", format_))
        yield Step(f"split {format_}", cut, plain + _OUTLINES, 4)
    yield Step("terms", partial(terms, indexing=True), plain + _NAMES)
    for read in (names.proper_names, names.possible_titles, names.every_span, names.title_keys):
        yield Step(f"names {read.__name__}", read, plain + _NAMES)
    yield Step("subject", lambda text: subject(text, text), plain + _NAMES)
    yield Step("own status", _own_status, plain + _STATUSES)
    yield Step("literals", literals, plain + _NAMES)
    yield Step("period", lambda text: periods.period(text, _NOW), plain)
    yield Step("wording", wording, plain)
    yield Step("phrasing", read_phrasing, plain + _NAMES + _CLAIMS)
    for query in ('"' + "a " * 20 + 'b"', "-" * 40 + "a", "a 语语"):
        yield Step(f"marking {query[:4]!a}", Marker(query).text, plain)
        yield Step(f"excerpt {query[:4]!a}", partial(_excerpt, query), plain)
    # Tagging is slow, and no passage or draft is longer than this makes the larger input.
    reader = Reader(tagger())
    yield Step(
        "claim reader", partial(reader.read, speaker="ana", said_at=_NOW), plain + _CLAIMS, 0.4
    )
    for name, attacks in _FILES.items():
        yield Step(f"file {name}", partial(_read_text, name), plain + attacks, 4)
    # A longer block is not read as front matter, which would compare two different tasks.
    blocks = [pumped("---\ntags: ", unit, "\n---\nb") for unit in ("[", "a,", " ", "\n#", "\na: b")]
    blocks += [pumped("---\na: &a ", "b", "\nc: [", "*a,", "]\n---\nb")]
    yield Step("file front matter", partial(_read_text, "a.md"), blocks)
    yield Step("file a.docx", _read_docx, plain)
    yield Step("file a.zip", _read_export, plain)


def _excerpt(query: str, text: str) -> object:
    clues = Clues(dict.fromkeys(terms(query), 1), [one.pattern for one in literals(query)])
    return excerpt(text, clues, [1] * len(text), len(text) // 2)


def _read(name: str, content: bytes) -> None:
    with suppress(RecollectError):
        list(reading.read(name, content, Options(), Report()))


def _read_text(name: str, text: str) -> None:
    _read(name, text.encode())


def _read_docx(text: str) -> None:
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = "".join(f"<p><r><t>{escape(line)}</t></r></p>" for line in text.split("\n", 20))
    part = f'<document xmlns="{space}"><body>{body}</body></document>'
    _read("a.docx", archive({"word/document.xml": part}))


def _read_export(text: str) -> None:
    message = {"author": {"role": "user"}, "content": {"parts": [text]}}
    export = [{"title": text, "mapping": {"1": {"message": message}}}]
    _read("a.zip", archive({"conversations.json": json.dumps(export)}))
