"""The word lists that the English rules use. Each name stands for one file in `data`."""

from recollect.extraction.english.wordlists import WordLists

CUES = WordLists("cues")
FOREIGN = WordLists("foreign")
GRAMMAR = WordLists("grammar")
MEASURES = WordLists("measures")
NAMES = WordLists("names")
NOUNS = WordLists("nouns")
PARAPHRASES = WordLists("paraphrases")
TASTES = WordLists("tastes")
VERBS = WordLists("verbs")

AUXILIARIES = GRAMMAR.lookup("auxiliaries")
# The kind of state that a word names, and the usual word for it: "off" is ("switch", "disabled").
EXCLUSIVE = {
    word: (kind, synonyms.split("/")[0])
    for kind, states in NOUNS.groups("states").items()
    for synonyms in states
    for word in synonyms.split("/")
}
