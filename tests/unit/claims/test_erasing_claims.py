from datetime import UTC, datetime
from uuid import uuid4

import pytest

from recollect.extraction.english.extractor import as_claim
from recollect.models.revisions import Revision
from recollect.services.erasure.claims import holds
from recollect.services.erasure.rewriting import Rewrite
from recollect.text.fingerprints.matching import Finder, Fingerprints

NOW = datetime(2025, 6, 18, tzinfo=UTC)


@pytest.mark.parametrize(("value", "erased"), [("person", False), ("Berlin", True)])
def test_the_id_of_a_rule_is_not_among_the_words_of_its_claim(reader, value, erased):
    [said] = reader.read("I live in Berlin.", speaker="Ana", said_at=NOW)
    assert said.rule == "person.home"
    claim = Revision(uuid4(), 1, "note", as_claim(said), "Ana", "Ana", NOW, False, NOW)
    maker = Fingerprints(b"k" * 32)
    elsewhere = Rewrite(None, None, [(100, 106)])
    assert holds(claim, elsewhere, Finder(maker, maker.of_value(value)), [value]) is erased
