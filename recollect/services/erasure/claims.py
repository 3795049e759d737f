"""What an erasure does to claims. It takes their words, and leaves every status as it was."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID

from recollect.extraction.english.statement import Statement
from recollect.extraction.english.words import stem
from recollect.reconciliation.revisions import Revision
from recollect.services.erasure.rewriting import Rewrite, overlapping
from recollect.text.fingerprints.matching import Finder
from recollect.text.fingerprints.tokens import MARKER, tokens

_TERM = re.compile(r"[^\s=*>~]+")
_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")
_NOT_COMPARED = ("subject", "predicate", "value", "cues", "valid_from", "valid_to", "rule")


def without_author(claim: Revision, finder: Finder, erasure: UUID) -> Revision:
    """Cut an author's name from a claim. A pseudonym keeps their claims apart from others'."""
    author, said = finder.cut(claim.author), claim.statement
    if author == claim.author:
        return claim
    left, tag = {stem(token) for token in tokens(author)}, erasure.hex[:8]
    pseudonyms = {
        term: f"{tag}{place}".translate(_AS_LETTERS)
        for place, term in enumerate(said.speaker.split())
        if term not in left
    }
    fields = said.to_json()
    if said.own:
        compared = {name: value for name, value in fields.items() if name not in _NOT_COMPARED}
        fields |= _renamed(compared, pseudonyms)
        fields["subject"] = said.subject.replace(claim.author, author)
    else:
        fields["speaker"] = speaker = _renamed(said.speaker, pseudonyms)
        owned = re.compile(rf"^(~?){re.escape(said.speaker)}(?=[*>])")
        fields["keys"] = [owned.sub(lambda key: key[1] + speaker, key) for key in said.keys]
    return replace(claim, author=author, statement=Statement.from_json(fields))


def holds(claim: Revision, rewrite: Rewrite | None, finder: Finder, values: Sequence[str]) -> bool:
    """Whether a claim holds what is cut. `values` are the texts to cut, if they are known."""
    said = claim.statement
    if any(map(finder.spans, (said.subject, said.predicate, said.value))):
        return True
    if rewrite is None:
        return False
    # A claim can take words from around its span, and keeps them as stems. Its rule is not text.
    stored = " ".join(_strings_in(replace(said, rule="").to_json()))
    stems = ({stem(token) for token in tokens(value)} for value in values)
    return (
        rewrite.overlaps((said.start, said.end))
        or bool(finder.spans(stored))
        or any(one <= {*tokens(stored)} for one in stems)
    )


def wordless(claim: Revision, author: str) -> Revision:
    """Return what stays of a claim that is erased from a surviving text: its place and standing."""
    said = claim.statement
    nothing = Statement(said.start, said.end, MARKER, MARKER, MARKER)
    statement = replace(
        nothing,
        valid_to=said.valid_to if claim.expires else None,
        clause_start=said.clause_start,
        clause_end=said.clause_end,
    )
    return replace(claim, statement=statement, author=author, support=[], erased=True)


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
                said = _moved(claim.statement, rewrite)
                is_whole = claim.whole and bool(overlapping(whole, (said.start, said.end)))
                yield replace(claim, statement=said, whole=is_whole)
        else:
            yield from kept


def _nothing_but_claims(
    rewrite: Rewrite, claims: Sequence[Revision], dropped: Collection[UUID]
) -> set[int]:
    """Return the starts of the old passages that go stale once all of their claims have."""
    passages, whole = rewrite.old_passages, dict[int, bool]()
    for claim in claims:
        for at in overlapping(passages, (claim.statement.start, claim.statement.end)):
            whole[at] = whole.get(at, True) and claim.whole and claim.id not in dropped
    return {passages[at][0] for at, is_whole in whole.items() if is_whole}


def _moved(said: Statement, rewrite: Rewrite) -> Statement:
    start, end = rewrite.moved((said.start, said.end))
    clause_start, clause_end = rewrite.moved((said.clause_start, said.clause_end))
    return replace(said, start=start, end=end, clause_start=clause_start, clause_end=clause_end)


def _renamed(value: Any, pseudonyms: Mapping[str, str]) -> Any:
    if isinstance(value, str):
        return _TERM.sub(lambda term: pseudonyms.get(term[0], term[0]), value)
    if isinstance(value, dict):
        return {name: _renamed(inner, pseudonyms) for name, inner in value.items()}
    return [_renamed(inner, pseudonyms) for inner in value] if isinstance(value, list) else value


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _strings_in(inner)
