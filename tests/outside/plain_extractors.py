"""Extractors as another package would write them, with nothing but the public names."""

import os
import re
import sys
import time
from dataclasses import replace
from pathlib import Path

from recollect import Unavailable
from recollect.extraction import Cardinality, Comparison, Cue, ExtractedClaim, Extractor

HOME = re.compile(r"I (live in|moved to) (\w+)\.")
SETTING = re.compile(r"The (\w+) is (?:on )?(\w+)\.")
# A test steers these extractors by files beside the installed package.
SIGNALS = Path(__file__).parents[1]


class Plain(Extractor):
    name = "plain"
    version = os.environ.get("PLAIN_VERSION", "1")

    def extract(self, passages):
        if any("Wait here" in passage.text for passage in passages):
            wait_while_held()
        return [[*homes(passage), *settings(passage)] for passage in passages]


def homes(passage):
    for found in HOME.finditer(passage.text):
        cues = (Cue.CHANGE,) if found[1] == "moved to" else ()
        triple = passage.speaker, "home", found[2]
        yield ExtractedClaim(*found.span(), *triple, True, Cardinality.ONE, cues, rule="home")


def settings(passage):
    for found in SETTING.finditer(passage.text):
        triple, hints = (found[1], "setting", found[2]), {"under": [passage.heading, found[0]]}
        yield ExtractedClaim(*found.span(), *triple, True, Cardinality.ONE, hints=hints)


def wait_while_held():
    deadline = time.monotonic() + 120
    while (SIGNALS / "hold").exists() and time.monotonic() < deadline:
        (SIGNALS / "waiting").touch()
        time.sleep(0.02)


def require_model():
    if (SIGNALS / "outage").exists():
        raise Unavailable("the model is warming up")


class Blind(Extractor):
    name, version = "blind", "1"

    def extract(self, passages):
        return [[] for _ in passages]


class Faulty(Plain):
    """Makes the mistake that a passage's first word names."""

    name = "faulty"

    def extract(self, passages):
        text = passages[0].text
        claim = ExtractedClaim(0, 4, "a", "b", "c")
        match text.split()[0]:
            case "raises":
                raise ValueError(text)
            case "exits":
                sys.exit(text)
            case "outage":
                require_model()
            case "nothing":
                return None
            case "flat":
                return [claim]
            case "short":
                return []
            case "lazy":
                return (iter(claims) for claims in super().extract(passages))
            case word if word in MISFITS:
                return [[MISFITS[word](claim)]]
        return super().extract(passages)

    def interpret(self, claim, single):
        return {}[claim.value] if claim.value == "confidential" else claim

    def comparison(self, similarity):
        return FaultyComparison()

    def says_nothing_else(self, text, clauses):
        return {}[text] if text.startswith("unsure") else super().says_nothing_else(text, clauses)


class FaultyComparison(Comparison):
    def contradiction(self, earlier, later):
        if later.value == "unreachable":
            require_model()
        if later.value == "incomparable":
            raise ValueError(later.value)
        return True if later.value == "vague" else super().contradiction(earlier, later)


MISFITS = {
    "beyond": lambda claim: replace(claim, end=9999),
    "backwards": lambda claim: replace(claim, start=4, end=0),
    "negative": lambda claim: replace(claim, start=-1),
    "clause": lambda claim: replace(claim, clause=(0,)),
    "number": lambda claim: replace(claim, value=80),
    "hints": lambda claim: replace(claim, hints={"confidential": object()}),
    "nan": lambda claim: replace(claim, hints={"score": float("nan")}),
    "nul": lambda claim: replace(claim, value="a\0b"),
    "tuple": lambda claim: (claim.subject, claim.attribute, claim.value),
}


class Quitting(Blind):
    def __init__(self):
        sys.exit("no licence")


class Unversioned(Extractor):
    name = "unversioned"

    def extract(self, passages):
        return [[] for _ in passages]
