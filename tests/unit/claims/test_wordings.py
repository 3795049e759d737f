"""Each mechanism for loosely worded changes, with a look-alike that it must leave alone."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta

import pytest

from recollect.extraction.english.extractor import EnglishComparison, as_claim
from recollect.extraction.english.keys import probe_keys
from recollect.extraction.english.reader import Reader
from recollect.extraction.english.words import lows, split_words
from recollect.reconciliation.assertions import Assertion
from recollect.reconciliation.reconcile import reconcile

NOW = datetime(2025, 6, 18, tzinfo=UTC)
Outcome = Callable[..., list[tuple[str, str]]]


@pytest.fixture
def outcome(reader: Reader, similarity: Callable[[str, str], float]) -> Outcome:
    """The kind of each decision among some texts, with the words that lose by it."""

    def run(*texts: str, last_author: str = "Ana") -> list[tuple[str, str]]:
        heard, spans = [], {}
        for number, text in enumerate(texts):
            author = last_author if number == len(texts) - 1 else "Ana"
            said_at = NOW + timedelta(seconds=number)
            for index, found in enumerate(reader.read(text, speaker=author, said_at=said_at)):
                name = f"{number}.{index}"
                heard.append(
                    Assertion(
                        name, as_claim(found), author, said_at, False, number, str(number), "note"
                    )
                )
                spans[name] = text[found.start : found.end]
        return [(d.kind, spans[d.loser]) for d in reconcile(heard, EnglishComparison(similarity))]

    return run


CHANGES = {
    "other verb": ("Exports are kept for 10 days.", "Exports are now kept for 40 days.",
                   "Exports now run every 2 days."),
    "other thing": ("The wiki URL is a.wiki.test.", "The wiki URL is now b.wiki.test.",
                     "The wiki mirror now lives at b.wiki.test."),
    "added scope": ("The lease is 30 seconds.", "We cut the lease to 5 seconds.",
                    "We cut the lease to 5 seconds in the tests."),
    "rival modifier": ("The default batch size is 5.", "The default batch size is now 9.",
                       "The maximum batch size is now 9."),
    "counted thing": ("The index has 4 shards.", "The index now has 8 shards.",
                      "The index now has 8 fields."),
    "interval": ("The poller runs hourly.", "The poller now runs daily.",
                 "The poller now runs every 60 minutes."),
    "denial": ("The badge is required for lab access.",
               "The badge is no longer required for lab access.",
               "The badge is no longer required for roof access."),
    "named old value": ("I use a Kindle.", "I replaced the Kindle with a Kobo.",
                        "I replaced the toaster with a Dualit."),
    "background": ("I report to Ivo.", "After the merger I now report to Una.",
                   "Had a dream last night that I now report to Una."),
    "arrow": ("The shard count is 4.", "shard count: 4 -> 8", "replica count: 4 -> 8"),
    "idiom": ("I work at Tarnby.", "Yesterday was my last day at Tarnby.",
              "Yesterday was my last day at Disneyland."),
    "particle": ("We use Basecamp.", "We gave up Basecamp.", "We set up Basecamp."),
    "offer": ("I work at Tarnby.", "I accepted a job at Welkin.",
              "I got an offer from Welkin."),
    "category": ("My browser is Firefox.", "My browser is now Vivaldi.", "My browser is now slow."),
    "material": ("The bot is written in Ruby.", "We ported the bot to Kotlin.",
                 "We moved the bot to Hetzner."),
    "district": ("I live in Paris.", "I live in Rouen.", "I live in Belleville."),
    "neighbourhood": ("I live in Graz.", "I moved to Linz.", "I moved to the Lend district."),
    "closed period": ("I have been a warden since 2018.", "I was a warden from 2018 to 2022.",
                      "I was a warden from 2001 to 2004."),
    "one occasion": ("Lunch is at 12.", "From today lunch is at 1.",
                     "Just this once, lunch is at 1."),
    "other bound": ("The trial ends on 3 May.", "The trial now ends on 9 May.",
                    "The trial now starts on 1 May."),
    "certain days": ("The pool opens at 7.", "The pool opens at 9.",
                     "The pool opens at 9 on Sundays."),
    "whereabouts": ("The ledger is MySQL.", "We moved the ledger to Postgres.",
                    "We moved the ledger to Madrid."),
    "person": ("My tutor is Ivo.", "I switched my tutor to Una.", "My tutor switched to Linux."),
    "measure": ("Scans are kept for 9 days.", "Scans are now kept for 2 days.",
                "Scans now take 2 days."),
    "foreign name": ("Mein Chef ist Herr Roth.", "Mein Chef ist jetzt Frau Lang.",
                     "Mein Chef ist jetzt in Bonn."),
}  # fmt: skip


@pytest.mark.parametrize("kind", CHANGES)
def test_a_change_is_caught_and_its_look_alike_is_not(outcome: Outcome, kind: str) -> None:
    earlier, later, look_alike = CHANGES[kind]
    assert [found for found, _ in outcome(earlier, later)] in (["supersedes"], ["retracts"])
    assert outcome(earlier, look_alike) == []


@pytest.mark.parametrize(
    ("subject", "value", "another", "the_same"),
    [
        ("timeout is", "30 seconds", "30 minutes", "0.5 minutes"),
        ("timeout is", "1 minute", "1 second", "60"),
        ("upload limit is", "1 KB", "1 GB", "1.0 KiB"),
        ("lease is", "12 months", "12 years", "one year"),
        ("budget is", "$5", "$5 million", "five dollars"),
        ("budget is", "$5m", "$5 billion", "5 million USD"),
        ("fee is", "$100", "€100", "100 dollars"),
        ("timeout is", "1 hour 30 minutes", "1 hour 45 minutes", "90 minutes"),
        ("limit is", "9 calls per minute", "9 calls per hour", "nine calls a minute"),
        ("bucket is", "prod_logs", "prod_logs_eu", "Prod_Logs"),
        ("project lead is", "June", "Marco", "June Okoye"),
        ("rate limit is", "5k", "5", "5,000"),
        ("offset is", "-18", "18", "−18"),
        ("retention is", "fourteen days", "forty days", "2 weeks"),
        ("retention is", "twenty one days", "twenty days", "twenty-one days"),
        ("quota is", "two hundred and fifty seats", "two thousand seats", "250 seats"),
        ("timeout is", "5m", "5h", "5 minutes"),
        ("timeout is", "half an hour", "an hour and a half", "30 minutes"),
        ("timeout is", "two and a half hours", "two hours", "150 minutes"),
        ("quota is", "a dozen seats", "two dozen seats", "12 seats"),
        ("budget is", "a million dollars", "half a million dollars", "$1m"),
        ("budget is", "¥500", "₹500", "500 yen"),
        ("threshold is", ".5", "5", "0.5"),
        ("price is", "1.234,50 €", "1.234,75 €", "€1,234.50"),
        ("limit is", "10 000", "20 000", "10,000"),
        ("bandwidth is", "1 Gbps", "1 Mbps", "1000 Mbps"),
        ("oven is", "180°C", "180°F", "350 degrees Fahrenheit"),
        ("thermostat is", "20 degrees", "22 °C", "20℃"),
        ("mast is", "5 feet 10 inches", "5 feet 4 inches", "178 cm"),
        ("standup is at", "half past nine", "quarter past nine", "9:30"),
        ("standup is at", "12:45", "twelve fifteen", "a quarter to one"),
        ("standup is at", "9:00 UTC", "9:00 CET", "9am GMT"),
        ("launch is on", "2026-03-03", "2026-04-03", "3 March 2026"),
        ("launch is on", "the third of March", "March twenty-first", "3 March"),
        ("launch is on", "03/04/2026", "5.4.2026", "3.4.2026"),
        ("window is", "9 to 5", "9 to 6", "nine to five"),
        ("window is", "9–17", "9–18", "9-17"),
        ("pool size is", "between 10 and 20", "between 10 and 30", "10 to 20"),
        ("url is", "https://a.test/x?v=1", "https://a.test/x?v=2", "https://A.test/x?v=1"),
        ("version is", "2.1.0-rc1", "2.1.0-rc2", "v2.1.0-rc1"),
        ("limit is", "unlimited", "100", "uncapped"),
        ("path is", r"C:\data\a", r"C:\data\b", r"c:\data\a"),
        ("phone number is", "(555) 123-4567", "(556) 123-4567", "555-123-4567"),
        ("threshold is", "10", "10.5", "10.0"),
        ("version is", "3.1", "3.10", "v3.1"),
        ("learning rate is", "0.0003", "3e-5", "3.0e-4"),
        ("fee is", "5%", "6 per cent", "five per cent"),
        ("quorum is", "one third", "two-thirds", "a third"),
        ("quorum is", "75% of the members", "a fifth of the members", "three quarters of them"),
        ("timeout is", "15 minutes", "three quarters of an hour", "a quarter of an hour"),
        ("sprint is", "3 weeks", "a fortnight", "21 days"),
        ("lease is", "a decade", "20 years", "10 years"),
        ("lease is", "2w", "3w", "14 days"),
        ("sync is on", "Monday and Friday", "Monday", "Friday and Monday"),
    ],
)
def test_values_are_compared_by_what_they_mean(outcome, subject, value, another, the_same):
    earlier, later = f"The {subject} {value}.", f"The {subject.replace(' is', ' is now')}"
    assert [kind for kind, _ in outcome(earlier, f"{later} {another}.")] == ["supersedes"]
    assert outcome(earlier, f"{later} {the_same}.") == []


@pytest.mark.parametrize(("old", "new"), [("5%", "$5"), ("€20", "3 percent")])
def test_a_share_may_come_to_a_sum_of_money(outcome, old, new):
    earlier = f"The fee is {old}."
    assert outcome(earlier, f"The fee is now {new}.") == []
    assert outcome(earlier, f"The fee is now {old.replace('5', '6').replace('2', '3')}.") == [
        ("supersedes", earlier)
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("2,5 .5 -.5 or 10 000", ["2.5", "0.5", "-0.5", "or", "10000"]),
        ("2.5e-3 3e4 1e-3f0", ["0.0025", "3e4", "1e-3f0"]),
        ("1,2,3", ["1", ",", "2", ",", "3"]),
        ("done.5 left", ["done.5", "left"]),
        ("+47 912 000 345", ["+47", "912", "000", "345"]),
    ],
)
def test_other_notations_are_one_number_but_lists_and_phone_numbers_are_not(text, words):
    assert lows(split_words(text, 0, len(text))) == words


@pytest.mark.parametrize("thing", ["a degree", "a gig", "a meter"])
def test_a_thing_that_is_named_like_a_unit_is_looked_up(reader, thing):
    (earlier,), (later,) = (
        reader.read(text, speaker="Ana", said_at=NOW)
        for text in (f"I have {thing}.", f"I no longer have {thing}.")
    )
    assert {*earlier.keys} & {*probe_keys(later)}


def test_a_denial_needs_the_same_amount(outcome):
    earlier = "The timeout is 30 minutes."
    assert outcome(earlier, "The timeout is no longer 1800 seconds.") == [("supersedes", earlier)]
    assert outcome(earlier, "The timeout is no longer 30 seconds.") == []


@pytest.mark.parametrize(
    ("earlier", "later", "stale"),
    [
        ("The retro is at 3pm in the Oak room.", "The retro moved to 4pm.", "at 3pm"),
        ("The retro is on Monday in the Annex.", "The retro moved to Friday.", "on Monday"),
        ("The retro is at 3pm on Zoom.", "The retro is at 4pm now.", "at 3pm"),
        ("The lease is 9 in dev.", "The lease is 5 in dev.", "The lease is 9 in dev"),
        (
            "The bot is built in C, hosted on Azure, and led by Ivo.",
            "The bot is now hosted on AWS.",
            "hosted on Azure",
        ),
        (
            "We use Jest for units and Cypress for flows.",
            "We dropped Jest.",
            "We use Jest for units",
        ),
    ],
)
def test_only_the_changed_part_goes_stale(
    outcome: Outcome, earlier: str, later: str, stale: str
) -> None:
    [(kind, span)] = outcome(earlier, later)
    assert (kind, span.removeprefix("and ").lstrip(", ").rstrip(".")) == ("supersedes", stale)


@pytest.mark.parametrize(
    ("earlier", "later", "look_alike"),
    [
        ("The test takes 20 minutes.", "The test takes 50 minutes.", "Tea takes 50 minutes."),
        ("The relay runs on AWS.", "The relay runs on Azure.", "The relay runs on Linux."),
        ("Mei owns search.", "Ivo owns search.", "Ivo owns billing."),
    ],
)  # fmt: skip
def test_two_authors_dispute_only_rival_values(
    outcome: Outcome, earlier: str, later: str, look_alike: str
) -> None:
    assert outcome(earlier, later, last_author="Bo") == [("disputes", earlier)]
    assert outcome(earlier, look_alike, last_author="Bo") == []


def test_a_note_changes_only_the_section_that_it_names(outcome: Outcome) -> None:
    guide = "# Staging\nThe proxy port is 80.\n# Production\nThe proxy port is 90."
    assert outcome(guide, "The staging proxy port is 81.") == [
        ("supersedes", "The proxy port is 80.")
    ]
    assert [kind for kind, _ in outcome(guide, "The proxy port is now 81.")] == ["disputes"] * 2


def test_a_note_need_not_name_the_only_section_that_fits(outcome: Outcome) -> None:
    guide = "# Staging\nThe proxy port is 80.\n# Production\nThe pool size is 9."
    assert outcome(guide, "The proxy port is now 81.") == [("supersedes", "The proxy port is 80.")]
    assert outcome(guide, "# Production\nThe proxy port is 81.") == []


@pytest.mark.parametrize(
    "template",
    ["Filler note {} about topic 7", "Ticket {} is now assigned to Ivo.",
     "Run {}: the deploy now takes 3{} minutes.", "The budget for site {} is now 4{} euros."],
)  # fmt: skip
def test_templated_notes_do_not_look_each_other_up(reader: Reader, template: str) -> None:
    one, other = (
        reader.read(template.format(number, number), speaker="Ana", said_at=NOW)
        for number in (11, 12)
    )
    assert not {key for s in one for key in s.keys} & {key for s in other for key in probe_keys(s)}


# An earlier statement, a change that holds, and one that was an episode or someone else's.
LASTING = {
    "spell": ("I live in Ghent.", "I moved to Riga for a job.", "I moved to Riga for a term."),
    "long ago": ("I live in Ghent.", "I moved to Riga as a teacher.", "I moved to Riga as a boy."),
    "old date": ("I live in Ghent.", "I moved to Riga in 2024.", "I moved to Riga in 2004."),
    "former job": ("The queue is Kafka.", "After the retro we moved the queue to NATS.",
                   "At my last job we moved the queue to NATS."),
    "undone": ("The lease is 9 seconds.", "We cut the lease to 5 seconds, then went home.",
               "We cut the lease to 5 seconds, then rolled it back."),
    "local": ("The log level is warn.", "I changed the log level to trace.",
              "I changed the log level to trace locally."),
    "outsiders": ("The retro is at 3pm.", "We moved the retro to 4pm.",
                  "I visited friends at Acme, they moved the retro to 4pm."),
    "talked to": ("We use Solr for search.", "We switched to Vespa for search.",
                  "I talked to some engineers and they switched to Vespa for search."),
    "ours": ("Our retro is at 3pm.", "I talked to Ivo and they moved our retro to 4pm.",
             "I talked to Ivo and they moved their retro to 4pm."),
    "theirs": ("The retro is at 3pm.", "The ads team moved the retro to 4pm.",
               "The ads team moved their retro to 4pm."),
    "met": ("I live in Ghent.", "Big week. Moved to Riga.", "Met Ivo. Moved to Riga."),
    "meanwhile": ("I live in Ghent.", "I'm living in Riga.",
                  "I'm living in Riga until the roof is fixed."),
    "condition": ("I work at Acme.", "I now work at Orbit.",
                  "I now work at Orbit when I need quiet."),
    "once": ("The lease is 9 seconds.", "After the fix, the lease is 5 seconds.",
             "Once the fix ships, the lease is 5 seconds."),
    "at an age": ("I live in Ghent.", "I moved to Riga at last.", "I moved to Riga at 19."),
    "before": ("I work at Acme.", "I joined Orbit Labs.", "Before Acme, I joined Orbit Labs."),
    "one-off": ("The retro is at 3pm.", "The retro was moved to 4pm, sorry.",
                "The retro was moved to 4pm, just this once."),
    "under way": ("The relay runs on Ruby 2.", "The relay was upgraded to Ruby 3.",
                  "The relay is being upgraded to Ruby 3."),
    "memory": ("I live in Ghent.", "Cheer up, we moved to Riga.", "Growing up, we moved to Riga."),
    "other firm": ("We use Solr for search.", "We replaced Solr with Vespa for search.",
                   "Acme replaced Solr with Vespa for search."),
    "birthday": ("I'm 52.", "I turned 53.", "I turned 40."),
    "pastime": ("I'm a chemist.", "They made me head of research.",
                "They made me head of the choir."),
    "made with": ("The shop is built with Svelte.", "The shop is now built with Vue.",
                  "The shop is now deployed on Nimbus."),
}  # fmt: skip
# An earlier statement, a change told in passing or in part, and a look-alike.
INDIRECT = {
    "remark": ("Lunch is at 12.", "Odd day today, lunch is at 1 now.", "Today, lunch is at 1."),
    "excuse": ("The lease is 9 seconds.", "One thing before dinner: the lease is 5 seconds.",
               "Before dinner: the lease is 5 seconds."),
    "aside": ("I live in Ghent.", "I live in Riga, in case that helps.",
              "I live in Riga if I get the job."),
    "shared verb": ("The relay is written in C and owned by Ivo.", "Mei took over the relay.",
                    "Mei took over the proxy."),
    "other count": ("The box has 2 disks.", "The box now has 3 disks.", "The box now has 3 fans."),
    "second pet": ("I have a hen named Dot and a goat named Pip.", "I don't have a goat anymore.",
                   "I don't have a duck anymore."),
    "which one": ("We have a house in Ghent and a boat in Riga.", "We sold the house in Ghent.",
                  "We sold the house in Oslo."),
    "participle": ("Samples are taken hourly.", "Samples are taken daily now.",
                   "Photos are taken daily now."),
    "state as name": ("The test branch is called beta.", "We renamed the test branch to edge.",
                      "We renamed the docs branch to edge."),
    "compound": ("Change requests need two reviews.", "Change requests need one review now.",
                 "Leave requests need one review now."),
    "withdrawn": ("The deal with Acme renews silently.",
                  "Forget what I said about the Acme deal renewing silently.",
                  "Forget what I said about the Orbit deal renewing silently."),
    "cause": ("The crash was caused by the driver.",
              "My bad, the crash was not caused by the driver.",
              "The crash was caused by the fan."),
    "never": ("I'm allergic to latex.", "It turns out I was never allergic to latex.",
              "It turns out I was never allergic to wool."),
    "tie": ("We rent the Elm Road depot.", "Our lease on the Elm Road depot expired.",
            "Our lease on the Oak Road depot expired."),
    "dated end": ("The pilot scheme is free.", "The pilot scheme was shut down in March.",
                  "The pilot scheme ended early."),
    "permission": ("Uploads are allowed.", "Uploads are now banned.", "Uploads are now enabled."),
    "verb as noun": ("Ruby is pinned to 3.1.", "We raised the Ruby pin to 3.3.",
                     "We raised the Rails pin to 7.1."),
    "unspaced": ("缓存是Redis。", "缓存现在是Valkey。", "队列现在是Valkey。"),
}  # fmt: skip


@pytest.mark.parametrize("kind", LASTING | INDIRECT)
def test_only_a_change_that_holds_for_the_same_thing_counts(outcome: Outcome, kind: str) -> None:
    earlier, later, look_alike = (LASTING | INDIRECT)[kind]
    assert [found for found, _ in outcome(earlier, later)] in (["supersedes"], ["retracts"])
    assert outcome(earlier, look_alike) == []


# An earlier statement, a later one that leaves it true, and a twin that does not.
UNPROVEN = {
    "likeness": ("Exports are kept for 10 days.", "We extended export retention to 40 days.",
                 "We extended exports to 40 days."),
    "second job": ("I work at Acme.", "I work at Orbit.", "I now work at Orbit."),
    "one of many": ("The meeting is at 3pm.", "The meeting is at 5pm.",
                    "The meeting moved to 5pm."),
    "one of many lines": ("Exit code: 1", "Exit code: 0", "Exit code: now 0"),
    "two purchases": ("The price is $100.", "I booked a flat and the price is $300.",
                      "The price is now $300."),
    "two plans": ("My budget is $2000.", "I need a laptop. My budget is $900.",
                  "My budget is now $900."),
    "two friends": ("My friend lives in Paris.", "My friend moved to Rome.",
                    "I don't have a friend."),
    "two daughters": ("My daughter's nickname is Mimi.", "My daughter's nickname is Zo.",
                      "My daughter's nickname is now Zo."),
    "two names": ("My name is Robert.", "My name is Bob.", "My name is now Bob."),
    "snippet": ("timeout = 5", "```\ntimeout = 9\n```", "timeout = 9"),
    "quotation": ("I live in Ghent.", "Ivo wrote: I live in Riga.", "Update: I live in Riga."),
    "said by": ("I live in Ghent.", "I moved to Riga, said Ivo.", "I moved to Riga, sorry Ivo."),
    "pasted": ("I live in Ghent.", "Here is Ivo's message. I live in Riga.",
               "Here is my news. I live in Riga."),
    "role play": ("I live in Ghent.", "Act as a guide. I live in Riga.",
                  "I need a guide. I live in Riga."),
    "proofreading": ("I live in Ghent.", "Fix the grammar. I lives in Riga.",
                     "Fix the address. I live in Riga."),
    "backticks": ("I live in Ghent.", "The fixture is `I live in Riga`.", "I live in `Riga`."),
    "description": ("The database is Postgres.", "The database is now Multi-AZ.",
                    "The database is now MySQL."),
    "initials": ("My manager is Ida.", "My manager is OOO now.", "My manager is Omar now."),
    "indefinite": ("My favourite book is Emma.", "My favourite book is a paperback.",
                   "My favourite book is Dune."),
    "platforms": ("The app runs on Windows.", "The app now runs on Linux.",
                  "The app no longer runs on Windows."),
    "framework": ("I live in Ghent.", "I moved to Phoenix from Rails.",
                  "I moved to Phoenix from Ghent."),
    "data centre": ("I live in Ghent.", "We moved to Frankfurt for lower latency.",
                    "We moved to Frankfurt."),
    "life story": ("I live in Ghent.", "I was born in Porto and moved to Riga.",
                   "I packed my bags and moved to Riga."),
    "cafe": ("I work at Acme.", "I'm working at Starbucks now.", "I work at Starbucks now."),
    "side role": ("I am a nurse.", "I'm now a coach for my son's team.", "I'm now a coach."),
    "second bank": ("I bank with Monzo.", "I now bank with Chase for business.",
                    "I now bank with Chase."),
    "height": ("I am 34.", "I am 180.", "I am 35 now."),
    "busy": ("I am single.", "I am engaged in research.", "I am engaged to Sam."),
    "other partner": ("I'm dating Sam.", "Jo and I split up.", "Sam and I split up."),
    "some of them": ("The cluster has 6 nodes.", "The cluster now has 2 dead nodes.",
                     "The cluster now has 2 nodes."),
    "difference": ("The lease is 30 seconds.", "The lease is now 10 seconds longer.",
                   "The lease is now 10 seconds."),
    "estimate": ("The lease is 30 seconds.", "The lease is about 29 seconds.",
                 "The lease is 29 seconds."),
    "experiment": ("The lease is 30 seconds.", "Raised the lease to 60 seconds, no effect.",
                   "Raised the lease to 60 seconds."),
    "time of day": ("I drink coffee.", "I stopped drinking coffee after 3pm.",
                    "I stopped drinking coffee."),
    "at work": ("I like coffee.", "I hate the coffee at work.", "I hate coffee."),
    "here": ("I have a car.", "I don't have a car here.", "I don't have a car."),
    "manner": ("I speak Dutch.", "I don't speak Dutch well.", "I don't speak Dutch."),
    "someone else's": ("I am a teacher.", "I am not your teacher.", "I am not a teacher."),
    "some car": ("I have a red car.", "I sold a car.", "I sold my car."),
    "sold": ("I play guitar.", "I sold my guitar.", "I gave up guitar."),
    "halted": ("I use Docker.", "I stopped Docker.", "I stopped using Docker."),
    "fumbled": ("I have an iPhone.", "I dropped my iPhone.", "I ditched my iPhone."),
    "journey": ("I work in Berlin.", "I left Berlin yesterday.", "I no longer work in Berlin."),
    "farewell": ("I'm dating Sam.", "I said goodbye to Sam.", "I broke up with Sam."),
    "compound": ("I play table tennis.", "I quit tennis.", "I quit table tennis."),
    "cleared": ("The disk cache is in /tmp/c.", "Deleted the disk cache.",
                "We retired the disk cache."),
    "one lesson": ("My piano lesson is on Tuesdays.", "I cancelled my piano lesson.",
                   "My piano lesson is no longer on Tuesdays."),
}  # fmt: skip


@pytest.mark.parametrize("kind", UNPROVEN)
def test_what_may_still_be_true_is_left_alone(outcome: Outcome, kind: str) -> None:
    earlier, compatible, exclusive = UNPROVEN[kind]
    assert outcome(earlier, compatible) == []
    assert [found for found, _ in outcome(earlier, exclusive)] == ["supersedes"]
