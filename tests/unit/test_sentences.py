import pytest

from recollect.text.sentences import sentences


def split(text, **options):
    return [text[start:end] for start, end in sentences(text, **options)]


@pytest.mark.parametrize("eager", [False, True])
@pytest.mark.parametrize(
    "sentence",
    [
        "I live in St. Louis.",
        "St. Louis is home.",
        "We climbed Mt. Fuji.",
        "My dentist is Dr. Okafor.",
        "I work at Acme Inc. in Oslo.",
        "The shop on Main St. is closed.",
        "We sit in room No. 4 now.",
    ],
)
def test_an_abbreviation_ends_no_sentence(sentence, eager):
    assert split(f"{sentence} Bo agrees.", eager=eager) == [sentence, "Bo agrees."]


@pytest.mark.parametrize(
    "parts",
    [
        ["i moved.", "i live in oslo."],
        ["We chose plan B.", "We start today."],
        ["I live on Main St.", "Bo lives in Oslo."],
        ["I work at Acme Inc.", "Bo works at Norden."],
        ["No.", "Redis is the cache."],
    ],
)
def test_only_an_eager_split_cuts_at_a_doubtful_stop(parts):
    text = " ".join(parts)
    assert split(text, eager=True) == parts
    assert split(text) == [text]
