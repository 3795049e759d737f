"""The rules that read statements, in the order in which they are tried.

The first rule that reads anything wins, so a narrow rule stands above a general one. To add a
rule, write a function that returns its statements or an empty list, and give it a line here. A
test reads each example, which the rule must win, and each counter-example, which it must not.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Generic, ParamSpec

from recollect.extraction.claims import Cue
from recollect.extraction.english import (
    attributes,
    changes,
    employment,
    foreign,
    fragments,
    habits,
    outlines,
    personal,
    posts,
    roles,
    tastes,
)
from recollect.extraction.english.proposition import Proposition
from recollect.extraction.english.statement import Statement

Given = ParamSpec("Given")


@dataclass(frozen=True)
class Rule(Generic[Given]):
    """One way to read a statement. Its id is stored with each claim that it reads."""

    id: str
    read: Callable[Given, list[Statement]]
    example: str
    counter_example: str

    def apply(self, *args: Given.args, **kwargs: Given.kwargs) -> list[Statement]:
        """Return what the rule reads, with its id on each statement that has none yet."""
        return [replace(found, rule=found.rule or self.id) for found in self.read(*args, **kwargs)]


# 1. A `key: value` line, or a sentence that is not in English, is read whole.
SETTING_LINE = Rule("setting-line", fragments.read_setting, "pool_size = 20", "TODO: tidy up")
OTHER_LANGUAGE = Rule(
    "other-language", foreign.read_foreign, "Eu moro em Lisboa.", "Talvez eu more em Lisboa."
)

# 2. Each clause of an English sentence is given to these.
CLAUSE_RULES: tuple[Rule[[Proposition]], ...] = (
    Rule("taste", tastes.read_taste, "I love olives.", "I bought olives."),
    Rule("person.nickname", personal.read_nickname, "Call me Annie.", "Call me at noon."),
    Rule(
        "person.attribute",
        personal.read_attribute,
        "My employer is Norden.",
        "My employer is generous.",
    ),
    Rule("person.home", personal.read_home, "I moved to Lisbon.", "I live in a hotel."),
    Rule("person.commute", personal.read_commute, "I cycle to work.", "I cycle to the lake."),
    Rule("person.job-ending", employment.read_job_ending, "I quit my job.", "I quit smoking."),
    Rule("person.job", employment.read_job, "I am a nurse.", "I am an amateur writer."),
    Rule("person.partner", personal.read_partner, "I have a girlfriend.", "I have a canoe."),
    Rule("person.parting", personal.read_parting, "Sam and I broke up.", "We split up into pairs."),
    Rule("person.marital-status", personal.read_marital_status, "I am married.", "I am busy."),
    Rule("person.age", personal.read_age, "I am 34 years old.", "I am 180 cm tall."),
    Rule("person.relation", personal.read_relation, "I report to Ida.", "I report bugs."),
    Rule("person.diet", personal.read_diet, "I eat meat.", "I eat porridge."),
    Rule(
        "person.graduation", personal.read_graduation, "I graduated from Yale.", "I will graduate."
    ),
    Rule("role.handover", roles.read_handover, "Bo took over search.", "Bo will take over search."),
    Rule("role.on-call", roles.read_on_call, "Bo is on call.", "Bo is on holiday."),
    Rule("role.holder", roles.read_holder, "Mei owns search.", "Mei owns a canoe."),
    Rule(
        "change.new-value", changes.read_new_value, "We cut the fee to $5.", "We may cut the fee."
    ),
    Rule(
        "change.replacement",
        changes.read_replacement,
        "Vespa replaced Solr.",
        "Vespa may replace Solr.",
    ),
    Rule("change.new-state", changes.read_new_state, "We disabled SSO.", "We did not disable SSO."),
    Rule("change.being-off", changes.read_being_off, "I am off caffeine.", "The heating is off."),
    Rule("change.vanishing", changes.read_vanishing, "The wiki was shut down.", "The call ended."),
    Rule(
        "change.giving-up", changes.read_giving_up, "I gave up coffee.", "I left my keys at home."
    ),
    Rule("post.holder", posts.read_holder_first, "Ida is my dentist.", "Ida is the best."),
    Rule(
        "post.resignation",
        posts.read_resignation,
        "Ines stepped down as chair.",
        "Ines will step down as chair.",
    ),
    Rule(
        "post.introduction",
        posts.read_introduction,
        "I have a new landlord, Mrs Chu.",
        "I have a new landlord.",
    ),
    Rule("plan", attributes.read_plan, "The talk will be given by Mei.", "I will see Mei."),
    Rule("past.acquisition", habits.read_acquisition, "I bought a car.", "I bought a sandwich."),
    Rule(
        "past.figure",
        attributes.read_past_figure,
        "The outage lasted 3 hours.",
        "The lease lasts 3 hours.",
    ),
    Rule("past.fact", attributes.read_past_fact, "My uncle was a sailor.", "My uncle was late."),
    Rule("value", attributes.read_value, "The proxy listens on port 80.", "The proxy is slow."),
    Rule("habit", attributes.read_habit, "We use Redis for sessions.", "We might use Redis."),
)

# 3. A clause that reports a change also gets an outline, even if no rule above has read it.
OUTLINE = Rule(
    "outline",
    outlines.add_outline,
    "We resharded the index to 8 shards.",
    "We looked at the index.",
)

# 4. A sentence whose clauses gave nothing is given to these.
FRAGMENT_RULES = (
    Rule("fragment.time", fragments.read_time, "Standup now at 9:30", "Standup at the pub"),
    Rule(
        "fragment.contact",
        fragments.read_contact,
        "You can reach me at ana@norden.test.",
        "You can reach me at home.",
    ),
)

RULES = (SETTING_LINE, OTHER_LANGUAGE, *CLAUSE_RULES, OUTLINE, *FRAGMENT_RULES)
_CHANGE_RULES = [rule for rule in CLAUSE_RULES if rule.id.startswith("change.")]


def first_reading(
    rules: Iterable[Rule[Given]], *args: Given.args, **kwargs: Given.kwargs
) -> list[Statement]:
    """Return the statements of the first of these rules that reads any."""
    for rule in rules:
        if statements := rule.apply(*args, **kwargs):
            return statements
    return []


def read_clause(said: Proposition) -> list[Statement]:
    """Return the statements that one clause makes."""
    found = first_reading(CLAUSE_RULES, said)
    arrived = found and found[0].rule.startswith("person.") and found[0].has(Cue.ARRIVAL)
    if arrived and (change := first_reading(_CHANGE_RULES, said)):
        # "We moved to X" may be about a home or a tool. One statement carries both readings.
        home, other = found[0], change[0]
        about = other.about if other.former else home.about
        found = [replace(home, slots=home.slots + other.slots, former=other.former, about=about)]
    return OUTLINE.apply(said, found)
