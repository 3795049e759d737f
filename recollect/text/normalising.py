"""Unicode normalisation in linear time."""

import unicodedata
from itertools import groupby
from typing import Literal

import regex

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_FEW = 30
# The two half-width sound marks are letters that decompose into combining marks.
_MANY_MARKS = regex.compile(rf"[\p{{M}}\uff9e\uff9f]{{{_FEW},}}+")


def normalised(form: Form, text: str) -> str:
    """Return what `unicodedata.normalize` does.

    That orders a run of combining marks by insertion sort, which takes minutes for a megabyte of
    them. So long runs are put in order first.
    """
    if len(text) >= _FEW and not text.isascii():
        text = _MANY_MARKS.sub(lambda run: _in_order(form, run[0]), text)
    return unicodedata.normalize(form, text)


def _in_order(form: Form, marks: str) -> str:
    apart: Form = "NFKD" if "K" in form else "NFD"
    decomposed = "".join(unicodedata.normalize(apart, mark) for mark in marks)
    runs = groupby(decomposed, key=lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)
