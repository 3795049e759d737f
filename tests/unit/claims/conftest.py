import pytest

from recollect.embedding.minilm import MiniLM
from recollect.services.process.language import Language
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
