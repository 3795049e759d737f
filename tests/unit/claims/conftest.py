import pytest

from recollect.claims.loader import Language
from recollect.embedding.minilm import MiniLM
from recollect_api.local.programs import tagger


@pytest.fixture(scope="session")
def language():
    return Language(tagger, MiniLM())


@pytest.fixture(scope="session")
def reader(language):
    return language.reader()


@pytest.fixture(scope="session")
def similarity(language, reader):
    return language.similarity
