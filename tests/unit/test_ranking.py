"""The ranking, on passages that are indexed in memory."""

import random
from dataclasses import replace
from datetime import UTC, datetime

import bm25s
import numpy as np
import pytest

from recollect.models.recall import RouteReport
from recollect.search import ranking
from recollect.search.bridges import Bridge, Link
from recollect.search.candidates import Candidates, Linked
from recollect.search.hops import worth_following
from recollect.search.matches import measure
from recollect.search.query import read_query, split_query
from recollect.search.ranking import Pool, Ranked
from recollect.search.reports import all_off
from recollect.search.routes import ExactHits
from recollect.search.selecting import diverse, select
from recollect.search.successors import inheriting
from recollect.store.postings import Postings
from recollect.store.search import PassageRow
from recollect.text import sketches, turns
from recollect.text.hashing import Hasher, content_digest
from recollect.text.sentences import sentences
from recollect.text.words import terms

HASHER, NOW = Hasher(b"key"), datetime(2025, 6, 1, tzinfo=UTC)
K1, B, REFERENCE_LENGTH = 1.2, 0.75, 60


def passage(id_, text, **fields):
    """Index a text as a source of its own."""
    parts = [terms(text[start:end], indexing=True) for start, end in sentences(text)]
    row = PassageRow(
        id=id_,
        version_id=id_,
        source=f"source {id_}".encode(),
        order=content_digest(text),
        status="current",
        said_at=0,
        cosine=0,
        start=0,
        title=None,
        text=text,
        sketch=sketches.sketch("", "", parts, HASHER).packed,
        spans=b"",
        links=b"",
        heading="",
        lead=True,
        source_bytes=len(text),
        scope=1,
        kind="document",
        role=None,
        author="owner",
        dated=False,
        active=True,
        traits=None,
        thread=None,
        speaker=None,
    )
    return row._replace(**fields)


def passages(*texts):
    return [passage(id_, text) for id_, text in enumerate(texts, 1)]


def turn(id_, text, speaker="Ana"):
    return passage(id_, text, traits=turns.traits(text), thread="chat", speaker=speaker)


def query_of(text, rows):
    """Weigh a query against these passages' postings, packed as the store returns them."""
    held, split = {}, split_query(text, HASHER)
    for row in rows:
        records = np.frombuffer(row.sketch, sketches.TERM)
        held[row.id] = dict(records[["term", "weight"]].tolist())
    postings = {
        term: np.array(
            [(id_ << 16) + held[id_][term] * 2 + 1 for id_ in sorted(held) if term in held[id_]],
            np.int64,
        )
        for term in split.hashes
    }
    postings = {term: Postings.of(packed) for term, packed in postings.items()}
    return read_query(text, split, postings, HASHER, len(rows), NOW)


def pool_of(text, rows, exact=None, **links):
    query = query_of(text, rows)
    found = measure(rows, query, exact or ExactHits(), by_words=True)
    return Pool(query, ranking.by_content(found.values()), **links)


def scores(pool):
    """Return the scores by id, best first."""
    return {one.match.id: one.score for one in ranking.rank(pool)}


def bridge(seed, partners, name="Team Osprey", relation="mentions", asked=False):
    return Bridge(seed, partners, relation, name, rarity=1, mentions=1, asked=asked, part=2)


WORDS = [f"{a}{b}{c}k" for a in "bdfgm" for b in "aou" for c in "lnr"]


def random_texts(chance, lengths):
    """Make texts in which a few words are common and most are rare."""
    often = [1 / rank**1.5 for rank in range(1, len(WORDS) + 1)]
    return [" ".join(chance.choices(WORDS, often, k=length)) for length in lengths]


def by_bm25s(texts, text, b=B):
    # The "atire" term-frequency part has the factor k1 + 1, as ours does.
    other = bm25s.BM25(k1=K1, b=b, method="atire", idf_method="lucene", dtype="float64")
    other.index([one.split() for one in texts], show_progress=False)
    return other.get_scores(text.split())


def by_our_bm25(texts, text):
    return query_of(text, passages(*texts)).bm25.of(np.arange(len(texts)) + 1) / 1e6


def rounding(texts, text):
    """Return the most that rounding both factors of each term to thousandths can add up to."""
    return len(text.split()) * 0.0005 * (np.log(2 * len(texts) + 2) + K1 + 1)


@pytest.mark.parametrize("seed", range(5))
def test_bm25_agrees_with_bm25s_when_passages_average_the_reference_length(seed):
    chance = random.Random(seed)
    spreads = [chance.randrange(55) for _ in range(40)]
    texts = random_texts(chance, [REFERENCE_LENGTH + s * by for s in spreads for by in (1, -1)])
    for size in (1, 2, 4, 8):
        text = " ".join(chance.sample(WORDS, size))
        ours, theirs = by_our_bm25(texts, text), by_bm25s(texts, text)
        assert theirs.max() > 10 * rounding(texts, text)
        assert ours == pytest.approx(theirs, abs=rounding(texts, text))
        assert (ours > 0).tolist() == (theirs > 0).tolist()
        assert ours != pytest.approx(by_bm25s(texts, text, b=0.5), abs=rounding(texts, text))


def test_bm25_does_not_depend_on_the_length_of_other_passages():
    short, long = (["balk dunk", "gork " * length] for length in (2, 200))
    assert by_our_bm25(short, "balk")[0] == by_our_bm25(long, "balk")[0] > 0
    assert by_bm25s(short, "balk")[0] < by_bm25s(long, "balk")[0]


def test_a_word_that_every_passage_holds_still_matches():
    assert by_our_bm25(["balk"] * 1500, "balk").min() > 0


def test_relative_bm25_is_a_share_of_the_best_and_0_without_a_match():
    bm25 = query_of("heron pager", passages("heron pager", "lunch", "heron")).bm25
    best, none, some, unknown = bm25.relative(np.array([1, 2, 3, 99]))
    assert (best, none, unknown) == (1, 0, 0)
    assert 0 < some < 1


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        ("Heron keeps the pager.", "Heron keeps the ledger."),
        ("Osprey keeps the pager.", "Heron keeps the ledger."),
        ("Lunch came late. Pager goes to Heron.", "Pager came late. Lunch goes to Heron."),
        ("Heron pager rota", "Pager rota Heron"),
    ],
    ids=["more words", "a rarer word", "in one sentence", "side by side"],
)
def test_a_closer_match_of_words_scores_higher(better, worse):
    found = scores(pool_of("heron pager", passages(worse, better, "Heron rests.", "Heron flies.")))
    assert found[2] > found[1] > 0


def test_a_cosine_or_a_literal_lifts_one_of_two_equal_passages():
    first, second = passages("Heron keeps it.", "Heron keeps it.")
    plain = scores(pool_of("heron", [first, second]))
    nearer = scores(pool_of("heron", [first, second._replace(cosine=0.5)]))
    literal = scores(pool_of("heron", [first, second], ExactHits({2}, literal={2: 1})))
    assert plain[1] == plain[2] == nearer[1] == literal[1]
    assert min(nearer[2], literal[2]) > plain[2]


@pytest.mark.parametrize("seed", range(5))
def test_ids_and_the_order_of_arrival_change_no_score_and_no_place(seed):
    chance = random.Random(seed)
    texts = sorted(set(random_texts(chance, [6] * 30)))

    def ranked(in_order):
        a, b, c = (in_order.index(text) + 1 for text in texts[:3])
        links = {"seeds": [a, b], "bridges": [bridge(a, [c])]}
        pool = pool_of(" ".join(WORDS[:4]), passages(*in_order), **links)
        return [(one.match.row.text, one.score) for one in ranking.rank(pool)]

    assert ranked(texts) == ranked(chance.sample(texts, len(texts)))


def test_a_date_in_the_query_favours_its_period_and_less_so_the_days_after():
    days = [(3, 10), (4, 3), (5, 20)]
    rows = [
        passage(id_, "The pager rang.", said_at=datetime(2025, *day, tzinfo=UTC).timestamp())
        for id_, day in enumerate(days, 1)
    ]
    dated = scores(pool_of("pager in March 2025", rows))
    assert dated[1] > dated[2] > dated[3]
    assert len(set(scores(pool_of("pager", rows)).values())) == 1


def test_a_turn_gains_from_the_question_just_before_it():
    rows = [turn(1, "Where is the pager kept?"), turn(2, "In a drawer."), turn(3, "In a drawer.")]
    apart, threaded = (scores(pool_of("pager kept", rows, following=f)) for f in ({}, {1: 3}))
    assert apart[2] == apart[3] == threaded[2] < threaded[3]


def test_a_turn_loses_when_the_query_names_another_speaker():
    rows = [turn(1, "I like tea.", "Ana"), turn(2, "I like tea.", "Ben")]
    named, unnamed = (scores(pool_of(f"Does {who} like tea?", rows)) for who in ("Ben", "Cy"))
    assert named[1] < named[2] == unnamed[2] == unnamed[1]


CHAIN = passages("Atlas is owned by Team Osprey.", "Mira leads them.", "Ravi leads them.")


@pytest.mark.parametrize(("partner", "rival"), [(2, 3), (3, 2)])
def test_a_bridge_lifts_its_partner_and_is_cited(partner, rival):
    unlinked = pool_of("Who leads the owner of Atlas?", CHAIN, seeds=[1])
    ranked = ranking.rank(replace(unlinked, bridges=[bridge(1, [partner])]))
    found = {one.match.id: one for one in ranked}
    assert scores(unlinked)[partner] == scores(unlinked)[rival]
    assert found[partner].score > scores(unlinked)[partner] >= found[rival].score
    assert found[partner].link == Link(1, partner, 1, "mentions", "Team Osprey")
    assert found[rival].link is None


def test_a_bridge_within_one_source_counts_for_nothing():
    rows = [CHAIN[0], CHAIN[1]._replace(source=CHAIN[0].source), CHAIN[2]]
    pool = pool_of("Who leads the owner of Atlas?", rows, seeds=[1])
    assert scores(replace(pool, bridges=[bridge(1, [2])])) == scores(pool)
    assert scores(replace(pool, bridges=[bridge(1, [3])])) != scores(pool)


def with_scores(*scored):
    """Rank a passage for each source and score, numbered from 1."""
    rows = [passage(id_, "heron", source=one) for id_, (one, _) in enumerate(scored, 1)]
    found = {one.id: one for one in pool_of("heron", rows).found}
    return [Ranked(found[id_], score) for id_, (_, score) in enumerate(scored, 1)]


@pytest.mark.parametrize(("rival", "order"), [(0.95, [1, 4, 2, 3]), (0.6, [1, 2, 3, 4])])
def test_a_document_gives_several_sections_unless_it_has_a_close_rival(rival, order):
    sections = (b"a", 1), (b"a", 0.96), (b"a", 0.7)
    ranked = sorted(with_scores(*sections, (b"b", rival)), key=lambda one: -one.score)
    assert [one.match.id for one in diverse(ranked)] == order


def test_a_source_supplies_at_most_two_seeds():
    ranked = with_scores((b"a", 1), (b"a", 0.9), (b"a", 0.8), (b"b", 0.5), (b"c", 0.4))
    assert ranking.seeds(ranked, 3) == pytest.approx({1: 0, 2: 2, 4: 10})


def test_a_successor_matches_as_well_as_what_it_replaced():
    found = {m.id: m for m in pool_of("Lisbon", passages("I live in Lisbon.", "I moved.")).found}

    def share(*strengths):
        links = [Link(1, 2, strength, "superseded_by", "") for strength in strengths]
        (heir,) = inheriting({2: found[2]}, {1: found[1]}, links)
        return heir.share

    assert found[1].share > 0
    assert (share(), share(0.5), share(1)) == (0, found[1].share / 2, found[1].share)


def test_the_querys_words_decide_which_of_too_many_partners_are_fetched():
    bm25 = query_of("pager", passages("seed", "lunch", "pager", "desk", "pager")).bm25
    bridges = [bridge(1, [2, 3, 4, 5], relation="shares_name")]
    assert worth_following(bridges, {1: 0}, {5}, bm25, most=1) == {3}
    assert worth_following(bridges, {1: 0}, {5}, None, most=1) == {2, 3, 4}


@pytest.mark.parametrize(("graph", "kept"), [("ok", [1, 2]), ("unavailable", [1]), ("off", [1])])
def test_only_passages_that_a_route_leads_to_are_selected(graph, kept):
    pool = pool_of("pager", passages("Who has the pager?", "Mira does.", "Lunch is late."))
    reports = {**all_off(), "graph": RouteReport(state=graph)}
    found = Candidates(pool.query, {one.id: one for one in pool.found}, reports=reports)
    linked = Linked(found, pool, nearby={2: Link(1, 2, 1, "next_to", "")})
    ranked = ranking.rank(pool)
    best, after = select(linked, ranked, {}, limit=10)
    assert [one.match.id for one in best] == kept
    assert (after["graph"].hits, reports["graph"].hits) == (len(kept) - 1, 0)
    assert select(linked, ranked, {}, limit=1).best == best[:1]
