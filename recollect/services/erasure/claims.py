"""What an erasure does to claims. It takes their words, and leaves every status as it was."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from recollect.extraction.claims import ExtractedClaim
from recollect.extraction.english.words import stem
from recollect.models.revisions import Revision
from recollect.services.erasure.rewriting import Rewrite, overlapping
from recollect.text.fingerprints.matching import Finder
from recollect.text.fingerprints.tokens import MARKER, tokens

_TERM = re.compile(r"[^\W_]+")
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
# The fields in which an extractor may keep words of the text, or of its author's name.
_DERIVED = ("keys", "passive_keys", "mentions", "section", "hints")


def without_author(claim: Revision, finder: Finder, erasure: UUID) -> Revision:
    """Cut an author's name from a claim. A pseudonym keeps their claims apart from others'."""
    author, content = finder.cut(claim.author), claim.content
    if author == claim.author:
        return claim
    left, name = {*tokens(author)}, tokens(claim.author.replace(MARKER, " "))
    pseudonyms = {
        form: f"{erasure.hex[:8]}{place}".translate(_AS_LETTERS)
        for place, token in enumerate(name)
        for form in (token, stem(token))
        if token not in left
    }
    renamed = {name: _renamed(getattr(content, name), pseudonyms) for name in _DERIVED}
    # In plain text, "I" became the author's name. A stated subject is the claim's own words.
    if claim.origin != "stated":
        renamed["subject"] = content.subject.replace(claim.author, author)
    pseudonym = _renamed(claim.pseudonym or " ".join(name), pseudonyms)
    return replace(claim, author=author, pseudonym=pseudonym, content=replace(content, **renamed))


def holds(claim: Revision, rewrite: Rewrite | None, finder: Finder, values: Sequence[str]) -> bool:
    """Return whether a claim holds what is cut. `values` are the texts to cut, if known."""
    content = claim.content
    triple = content.subject, content.attribute, content.value
    if any(map(finder.spans, triple)):
        return True
    if rewrite is None:
        return False
    # A claim can take words from around its span, and may keep them as stems.
    stored = " ".join(_strings_in([*triple, *(getattr(content, name) for name in _DERIVED)]))
    stems = ({stem(token) for token in tokens(value)} for value in values)
    return (
        rewrite.overlaps(content.span)
        or bool(finder.spans(stored))
        or any(one <= {*tokens(stored)} for one in stems)
    )


def wordless(claim: Revision, author: str) -> Revision:
    """Return what stays of a claim that is erased from a surviving text: its place and standing."""
    content = ExtractedClaim(
        *claim.content.span,
        subject=MARKER,
        attribute=MARKER,
        value=MARKER,
        valid_to=claim.content.valid_to if claim.expires else None,
        clause=claim.content.clause,
        extractor=claim.content.extractor,
    )
    return replace(claim, content=content, author=author, pseudonym="", support=[], erased=True)


def placed(
    claims: Sequence[Revision], dropped: Collection[UUID], rewrites: Mapping[int, Rewrite]
) -> Iterator[Revision]:
    """Yield the claims that are not `dropped`, at their places in the rewritten texts."""
    by_version = defaultdict(list)
    for claim in claims:
        by_version[claim.version_id or 0].append(claim)
    for version, found in by_version.items():
        kept = [claim for claim in found if claim.id not in dropped]
        if rewrite := rewrites.get(version):
            whole = rewrite.made_only_of(_nothing_but_claims(rewrite, found, dropped))
            for claim in kept:
                content = _moved(claim.content, rewrite)
                is_whole = claim.whole and bool(overlapping(whole, content.span))
                yield replace(claim, content=content, whole=is_whole)
        else:
            yield from kept


def _nothing_but_claims(
    rewrite: Rewrite, claims: Sequence[Revision], dropped: Collection[UUID]
) -> set[int]:
    """Return the starts of the old passages that go stale once all of their claims have."""
    passages, whole = rewrite.old_passages, dict[int, bool]()
    for claim in claims:
        for at in overlapping(passages, claim.content.span):
            whole[at] = whole.get(at, True) and claim.whole and claim.id not in dropped
    return {passages[at][0] for at, is_whole in whole.items() if is_whole}


def _moved(content: ExtractedClaim, rewrite: Rewrite) -> ExtractedClaim:
    start, end = rewrite.moved(content.span)
    return replace(content, start=start, end=end, clause=rewrite.moved(content.clause_span))


def _renamed(value: Any, pseudonyms: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return _TERM.sub(lambda term: _pseudonym_for(term[0], pseudonyms), value)
    if isinstance(value, Mapping):
        return {name: _renamed(inner, pseudonyms) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_renamed(inner, pseudonyms) for inner in value)
    return value


def _pseudonym_for(term: str, pseudonyms: Mapping[str, str]) -> str:
    return pseudonyms.get(term) or pseudonyms.get("".join(tokens(term)), term)


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)
