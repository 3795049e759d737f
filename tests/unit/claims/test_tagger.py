from recollect.extraction.english.tagger import Tagger
from recollect.extraction.english.words import split_words
from recollect_api.local.programs import tagger as model_path


def test_ever_new_words_do_not_fill_the_memory():
    tagger = Tagger(model_path(), most_new_words=300)
    at_first, held = tagger.words_held, []
    for batch in range(8):
        text = "We moved " + " ".join(f"job{batch}x{number}" for number in range(60))
        moved = tagger.tag(split_words(text, 0, len(text)))[1]
        assert (moved.tag, moved.lemma) == ("VBD", "move")
        held.append(tagger.words_held - at_first)
    assert held != sorted(held)
    assert 300 < max(held) < 500
