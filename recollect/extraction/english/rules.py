"""The rules that read statements, in the order in which they are tried.

The first rule that reads anything wins, so a narrow rule stands above a general one. A test reads
each example, which the rule must win, and each counter-example, which it must not.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from recollect.extraction.english import attributes, changes, habits, people, roles, tastes
from recollect.extraction.english.clauses import Clause
from recollect.extraction.english.foreign import read_foreign
from recollect.extraction.english.settings import read_setting
from recollect.extraction.english.statement import Statement


@dataclass(frozen=True)
class Rule:
    """One way to read a statement. Its id is stored with each claim that it reads."""

    id: str
    read: Callable[..., list[Statement]]
    example: str
    counter_example: str

    def apply(self, *given: object) -> list[Statement]:
        """Return what the rule reads, with its id on each statement."""
        return [replace(found, rule=self.id) for found in self.read(*given)]


# A `key: value` line, or a sentence that is not in English, is read whole.
SETTING_LINE = Rule("setting-line", read_setting, "pool_size = 20", "Status: open")
OTHER_LANGUAGE = Rule("other-language", read_foreign, "Eu moro em Lisboa.", "Eu moro em Lisboa?")

# Each clause of an English sentence is given to these.
CLAUSE_RULES = (
    Rule("taste", tastes.read_taste, "I love olives.", "I bought olives."),
    Rule("person.attribute", people.read_attribute, "My employer is Acme.", "My employer is kind."),
    Rule("person.home", people.read_home, "I moved to Lisbon.", "I moved to Ghostty."),
    Rule("person.job", people.read_job, "I am a nurse.", "I am an amateur writer."),
    Rule("person.parting", people.read_parting, "Sam and I broke up.", "We split up into pairs."),
    Rule("person.marital-status", people.read_marital_status, "I am married.", "I am busy."),
    Rule("person.age", people.read_age, "I am 34 years old.", "I am 180 cm tall."),
    Rule("person.relation", people.read_relation, "I report to Ida.", "I report bugs."),
    Rule("role.handover", roles.read_handover, "Bo took over search.", "Bo will take over search."),
    Rule("role.on-call", roles.read_on_call, "Bo is on call.", "Bo is on holiday."),
    Rule("role.holder", roles.read_owner, "Mei owns search.", "Mei owns a canoe."),
    Rule("change.new-value", changes.read_new_value, "We cut the fee to $5.", "We cut the cake."),
    Rule("change.replacement", changes.read_replacement, "We swapped Solr for Vespa.", "We swap."),
    Rule("change.new-state", changes.read_new_state, "We disabled SSO.", "We did not disable SSO."),
    Rule("change.removal", changes.read_removal, "The wiki was shut down.", "The call ended."),
    Rule("change.giving-up", changes.read_giving_up, "I gave up coffee.", "I left my keys here."),
    Rule("post.holder", roles.read_post, "Ida is my dentist.", "Ida is my friend."),
    Rule("post.resignation", roles.read_resignation, "Bo resigned as chair.", "Bo may resign."),
    Rule("past.fact", habits.read_past_fact, "I studied law.", "I was late."),
    Rule("value", attributes.read_value, "The proxy listens on port 80.", "The proxy is slow."),
    Rule("habit", habits.read_habit, "We use Redis for sessions.", "We might use Redis."),
)

RULES = (SETTING_LINE, OTHER_LANGUAGE, *CLAUSE_RULES)


def read_clause(clause: Clause) -> list[Statement]:
    """Return the statements of the first rule that reads any from this clause."""
    for rule in CLAUSE_RULES:
        if statements := rule.apply(clause):
            return statements
    return []
