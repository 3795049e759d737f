"""Which format a file is in."""

import re
from pathlib import PurePath

from recollect_api.files.file import OLE, File, Format, NothingToRead

_SUFFIXES: dict[Format, str] = {
    "text": "txt text rst adoc asciidoc org tex log",
    "markdown": "md markdown mdx mdown mkd qmd rmd",
    "html": "html htm xhtml",
    "pdf": "pdf",
    "docx": "docx docm",
    "xlsx": "xlsx xlsm xltx",
    "ods": "ods ots",
    "pptx": "pptx pptm ppsx",
    "notebook": "ipynb",
    "mail": "eml",
    "mbox": "mbox mbx",
    "captions": "vtt srt",
    "table": "csv tsv tab",
    "json": "json jsonc",
    "jsonl": "jsonl ndjson",
    "zip": "zip",
    "code": """
        asm astro bash bat bzl c cc cfg cjs clj cljs cmake cmd conf cpp cs css cts cu cxx dart el
        elm erl ex exs f90 fish fs go gql gradle graphql groovy h hcl hh hpp hs ini java jl js jsx
        kt kts less lisp lua m mjs mk ml mli mm mts nim nix php pl pm properties proto ps1 py pyi
        pyx r rake rb rs sass scala scm scss sh sol sql svelte swift tcl tf toml ts tsx v vb vue
        xml yaml yml zig zsh
    """,
}
_BY_SUFFIX = {f".{one}": name for name, all_ in _SUFFIXES.items() for one in all_.split()}
_CODE_NAMES = {"makefile", "dockerfile", "containerfile", "gemfile", "rakefile", "justfile"}
_OTHER_DOCUMENTS = re.compile(r"\.(doc|rtf|od[tp]|xlsb?|ppt|epub|pages|numbers)")
_DRAWINGS = {".svg", ".eps", ".ps"}
_SLACK_LISTS = {"users", "org_users", "channels", "groups", "dms", "mpims", "integration_logs"}
_SLACK_LISTS |= {"canvases", "lists", "file_conversations", "huddle_transcripts"}
_MAILBOX = re.compile(rb"From \S++ .{0,60}\d:\d\d[^\n]*+\n[\w-]++: ")
_HEADERS = re.compile(rb"(?:[\w-]++:[^\n]*+\n(?:[ \t][^\n]*+\n)*+){3,}+")
_OF_TRANSPORT = re.compile(rb"^(?:received|mime-version|message-id):", re.I | re.M)


def by_suffix(path: PurePath) -> Format | None:
    """Return the format that a name's extension stands for, if any."""
    return _BY_SUFFIX.get(path.suffix.lower())


def format_of(file: File, head: bytes) -> Format:
    """By the extension, or else by the first bytes."""
    path, suffix = file.path, file.path.suffix.lower()
    if reason := _why_not_content(file):
        raise NothingToRead(reason)
    if known := by_suffix(path):
        return known
    if _OTHER_DOCUMENTS.fullmatch(suffix):
        raise NothingToRead("not a format that is read; save it as DOCX, XLSX, PPTX or PDF")
    if head.startswith(b"%PDF-") and not suffix:
        return "pdf"
    # Other programs keep text in `.msg` files. A mail program's own files have no extension.
    if suffix == ".msg" and head.startswith(OLE):
        return "msg"
    if _MAILBOX.match(head):
        return "mbox"
    if (headers := _HEADERS.match(head)) and _OF_TRANSPORT.search(headers[0]):
        return "mail"
    if suffix in _DRAWINGS or _is_binary(head):
        raise NothingToRead("not a text file")
    return "code" if path.name.lower() in _CODE_NAMES or head.startswith(b"#!") else "text"


def _why_not_content(file: File) -> str | None:
    """Say what a file is, if it only goes with an export or a log and tells nothing by itself."""
    path = file.path
    is_listed = path.suffix == ".json" and path.stem in _SLACK_LISTS
    if is_listed and all(
        b'"id"' in (file.beside(f"{n}.json") or b"") for n in ("users", "channels")
    ):
        return "a list that goes with Slack's export"
    is_output = path.parent.name == "tool-results"
    if is_output or (path.parent.name == "subagents" and path.name.endswith(".meta.json")):
        is_logged = file.beside(f"../../{path.parent.parent.name}.jsonl") is not None
        return "a side file of an agent's log" if is_logged else None
    return None


def _is_binary(head: bytes) -> bool:
    import chardet

    # It also takes a terminal's coloured output for binary.
    return chardet.detect(head.replace(b"\x1b[", b""))["encoding"] is None
