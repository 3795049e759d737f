"""Which format a file is in."""

import re
from pathlib import PurePath

from recollect.text.decoding import is_binary
from recollect_api.files.file import Format, NothingToRead

_SUFFIXES: dict[Format, str] = {
    "text": "txt text rst adoc asciidoc org tex log",
    "markdown": "md markdown mdx mdown mkd qmd rmd",
    "html": "html htm xhtml",
    "pdf": "pdf",
    "docx": "docx docm",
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
_OTHER_DOCUMENTS = re.compile(r"\.(doc|rtf|od[tsp]|xls[xm]?|pptx?|epub|pages|numbers)")
_DRAWINGS = {".svg", ".eps", ".ps"}


def format_of(path: PurePath, head: bytes) -> Format:
    """By the extension, or else by the first bytes."""
    suffix = path.suffix.lower()
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if _OTHER_DOCUMENTS.fullmatch(suffix):
        raise NothingToRead("not a format that is read; save it as DOCX, PDF or CSV")
    if head.startswith(b"%PDF-") and not suffix:
        return "pdf"
    if suffix in _DRAWINGS or is_binary(head):
        raise NothingToRead("not a text file")
    return "code" if path.name.lower() in _CODE_NAMES or head.startswith(b"#!") else "text"
