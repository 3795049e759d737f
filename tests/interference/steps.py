"""The steps of a history. Each takes a tenant and a source of chance, and makes what it needs."""

import re

from tests.interference import words
from tests.interference.transcript import Transcript
from tests.support import eventually, key_of

STEPS = []


class Tenant(Transcript):
    """An admin of one scope, who may also write to that scope of a spare Brain."""

    def __init__(self, brain, scope, spare):
        super().__init__(brain)
        self.scope, self.spare = scope, spare

    def write(self, *sources):
        """Return the ids, and do not wait for the indexes."""
        body = {"sources": [one | {"scope": self.scope} for one in sources]}
        return [one["id"] for one in self.call("POST B/sources", body)["results"]]

    def settle(self):
        self.call("POST B/settle", {"timeout_s": 120})

    def source(self, fields):
        """Write a source and return its id. If all of it is fenced, write some other words."""
        (id_,) = self.write(fields)
        if id_ is None:
            return self.source(fields | {"text": f"Once more: {fields['text']}"})
        self.settle()
        return id_

    def claim(self, chance, **fields):
        """State a claim about a thing that no other step speaks of, but both scopes do."""
        about = {"subject": f"Project {chance.randrange(10**6)}", "predicate": "owner"}
        given = {"value": chance.choice(words.PEOPLE), "single": True, "scope": self.scope}
        made = self.call("POST B/claims", about | given | fields)
        self.settle()
        return made

    def rivals(self, chance, on_conflict):
        """Return the later of two claims that conflict, and the decision between them."""
        first = self.claim(chance, value=words.PEOPLE[0])
        later = {"subject": first["subject"], "value": words.PEOPLE[1], "on_conflict": on_conflict}
        id_ = self.claim(chance, **later)["id"]
        history = self.call("GET B/claims/{claim_id}/history", claim_id=id_)
        return id_, history["decisions"][0]["id"]

    def erase(self, **target):
        self.call("POST B/erasures", target | {"dry_run": True})
        if receipt := self.call("POST B/erasures", target):
            self.await_receipt(receipt["id"])
            self.call("GET B/erasures/{erasure_id}", erasure_id=receipt["id"])
            self.call("POST B/erasures/{erasure_id}/verify", erasure_id=receipt["id"])
        self.settle()

    def await_receipt(self, id_):
        eventually(lambda: self.brain.get(f"erasures/{id_}")["complete"])

    def new_key(self, member, scopes):
        grant = {"brain": self.brain.name, "role": "reader", "scopes": scopes}
        return self.call("POST /v1/keys", {"name": member, "grants": [grant]})


def step(function):
    STEPS.append(function)
    return function


def crowd(tenant, chance, count):
    """Write many passages that all hold one name and the same common words."""
    made = [chance.choice([words.document, words.turn])(chance) for _ in range(count)]
    hub = "Ask Ana Silva about the pager and the invoices of Atlas, ticket"
    tenant.write(
        *(one | {"key": None, "text": f"{one['text']} {hub} {n}."} for n, one in enumerate(made))
    )


def quote_a_stranger(tenant, chance):
    tenant.write(*(words.note(chance) | {"author": words.STRANGER} for _ in range(4)))


def erase_scope(tenant, chance):
    tenant.erase(scope=tenant.scope)


@step
def write_documents(tenant, chance):
    tenant.write(*(words.document(chance) for _ in range(6)))


@step
def write_turns(tenant, chance):
    tenant.write(*(words.turn(chance) for _ in range(8)))


@step
def write_notes(tenant, chance):
    for _ in range(4):
        tenant.source(words.note(chance))


@step
def change_a_fact(tenant, chance):
    author = chance.choice(words.PEOPLE)
    for verb, city in zip(("live in", "moved to"), chance.sample(words.CITIES, 2), strict=True):
        tenant.source({"kind": "note", "text": f"I {verb} {city}.", "author": author})


@step
def pin_and_archive(tenant, chance):
    for changes in (["pin", "unpin", "pin"], ["archive", "restore", "archive"]):
        id_ = tenant.source(words.document(chance))
        for change in changes:
            tenant.call(f"POST B/sources/{{source_id}}/{change}", source_id=id_)
    id_ = tenant.source(words.note(chance))
    tenant.page("POST C/sources/{source_id}", {"change": "pin"}, source_id=id_)
    tenant.call("DELETE B/sources/{source_id}", source_id=id_)


@step
def review_claims(tenant, chance):
    claim = tenant.claim(chance, state="proposed")
    for review in ("accept", "correct", "retract", "reject", "unblock"):
        body = {"base_revision": claim["revision"]}
        body |= {"value": "Eve Holm"} if review == "correct" else {}
        route = f"POST B/claims/{{claim_id}}/{review}"
        claim = tenant.call(route, body, claim_id=claim["id"]) or claim
        tenant.settle()


@step
def dispute(tenant, chance):
    claim, id_ = tenant.rivals(chance, "dispute")
    tenant.call("POST B/disputes/{dispute_id}/resolve", {"keep": claim}, dispute_id=id_)
    _, id_ = tenant.rivals(chance, "dispute")
    tenant.page("POST C/facts/disputes/{dispute_id}", {"keep": "both"}, dispute_id=id_)
    _, id_ = tenant.rivals(chance, "dispute")
    tenant.call("POST B/disputes/{dispute_id}/resolve", {"keep": "both"}, dispute_id=id_)
    tenant.page("POST C/facts/changes/{decision_id}/reopen", decision_id=id_)
    tenant.rivals(chance, "dispute")


@step
def undo(tenant, chance):
    _, id_ = tenant.rivals(chance, "supersede")
    tenant.call("POST B/decisions/{decision_id}/undo", decision_id=id_)
    _, id_ = tenant.rivals(chance, "supersede")
    tenant.page("POST C/facts/changes/{decision_id}", decision_id=id_)


@step
def declare_changes(tenant, chance):
    first, second = (tenant.source(words.note(chance)) for _ in range(2))
    third = tenant.source(words.note(chance) | {"replaces": [first], "expires_at": "2999-01-01"})
    tenant.call("GET B/sources/{source_id}/may_replace", source_id=third)
    for keep in ("both", "later"):
        pair = {"earlier": second, "later": third, "keep": keep}
        if made := tenant.call("POST B/replacements", pair):
            tenant.call("POST B/replacements/{replacement_id}/undo", replacement_id=made["id"])
    expiry = {"expires_at": "2024-12-31"}
    tenant.call("POST B/sources/{source_id}/expire", expiry, source_id=second)
    pair = {"earlier": second, "later": third}
    tenant.tool("replace", **pair)
    tenant.page("POST C/replacements", pair | {"keep": "both"})
    for made in tenant.call("GET B/replacements", query={"source_id": third})["items"][:1]:
        tenant.page("POST C/replacements/{replacement_id}", replacement_id=made["id"])
    tenant.page("POST C/sources/{source_id}/expire", {"expires_at": "2998-01-01"}, source_id=third)


@step
def supersede_a_record(tenant, chance):
    """Both scopes use the same paths."""
    first, second = chance.sample(range(1, 5), 2)
    for number, status in (
        (first, f"Accepted. Supersedes ADR {second}"),
        (chance.randrange(1, 5), "Accepted"),
    ):
        text = f"# ADR {number}\n\n## Status\n\n{status}\n\n## Decision\n\n{words.remark(chance)}"
        tenant.source({"text": text, "key": f"adr/{number}.md"})


@step
def capture(tenant, chance):
    draft = {"text": words.fact(chance), "scope": tenant.scope, "tags": words.TAGS}
    tenant.call("POST B/capture/suggest", draft)
    tenant.call("POST B/capture/confirm", draft | {"action": "create"})
    tenant.settle()
    tenant.tool("remember", text=words.fact(chance), scope=tenant.scope, key="about/me")


@step
def add_in_the_console(tenant, chance):
    tenant.page("POST C/add/note", {"text": words.fact(chance), "scope": tenant.scope})
    tenant.settle()
    file = ("Atlas.md", f"# Atlas\n\n{words.remark(chance)}".encode())
    tenant.page("POST C/add/files", {"scope": tenant.scope}, files={"files": file})


@step
def manage_keys(tenant, chance):
    scopes = [tenant.scope]
    for member in words.MEMBERS:
        made = tenant.new_key(member, scopes)
    tenant.call("DELETE /v1/keys/{key_id}", key_id=made["id"])
    tenant.page("POST C/admin/keys/{key_id}", key_id=tenant.new_key("bo", scopes)["id"])
    tenant.call("DELETE /v1/members/{member:path}", member="ana")
    tenant.page("POST C/admin/keys", {"member": "ana", "role": "writer", "scopes": tenant.scope})
    tenant.page("POST C/admin/members", {"member": "ana"})
    tenant.new_key(chance.choice(words.MEMBERS), scopes)
    tenant.new_key("nobody", [])


@step
def sign_in_and_out(tenant, chance):
    tenant.call("POST /console/link")
    tenant.page("GET /console/sign-in")
    tenant.page("POST /console/sign-in", {"key": key_of(tenant.brain)})
    tenant.page("POST /console/sign-out")


@step
def share(tenant, chance):
    for erased in (False, True):
        id_ = tenant.source(words.document(chance))
        tenant.call("POST B/shares", {"source_id": id_, "to_brain": tenant.spare.name})
        tenant.spare.settle(120)
        if erased:
            tenant.erase(source_id=id_)


@step
def erase_a_source(tenant, chance):
    fields = chance.choice([words.note, words.document])(chance)
    id_ = tenant.source(fields)
    tenant.erase(source_id=id_)
    tenant.call("GET B/sources/{source_id}", source_id=id_)
    tenant.write(fields)


@step
def erase_a_claim(tenant, chance):
    text = f"{words.remark(chance)} I work at {chance.choice(words.SYSTEMS)}."
    id_ = tenant.source({"kind": "note", "text": text})
    for claim in tenant.call("GET B/claims", query={"source_id": id_})["items"][-1:]:
        tenant.erase(claim_id=claim["id"])
        tenant.call("GET B/claims/{claim_id}", claim_id=claim["id"])
    tenant.write({"kind": "note", "text": text})


@step
def erase_an_author(tenant, chance):
    author = chance.choice(words.PEOPLE)
    fields = words.note(chance) | {"author": author}
    tenant.source(fields)
    tenant.source(words.document(chance) | {"author": author.upper().replace(" ", "_")})
    tenant.call("POST B/erasures", {"author": author, "fence": "brain"})
    tenant.erase(author=author, fence=chance.choice(["scope", "none"]))
    tenant.write(fields)


@step
def erase_through_the_other_doors(tenant, chance):
    target = {"source_id": tenant.source(words.document(chance))}
    tenant.page("POST C/erase/preview", target)
    id_ = tenant.page("POST C/erase", target).rpartition("/")[2]
    tenant.await_receipt(id_)
    tenant.page("GET C/erase/{erasure_id}", query={"verify": True}, erasure_id=id_)
    target = {"source_id": tenant.source(words.note(chance))}
    (code,) = re.findall(r'"confirm": "(\w+)"', tenant.tool("forget", **target))
    tenant.tool("forget", **target, confirm=code)
