"""A client that is bound to one user's scope."""

import asyncio
import inspect
import itertools
import json
from types import SimpleNamespace
from typing import get_args, get_type_hints

import pytest

import recollect
from recollect import AsyncClient, Client
from recollect_api.server.app import create_app
from tests.support import as_member, key_of, refusal

THEIRS, OURS = "user:marguerite", "user:Zoë & co/1 scope=%20"
# Only the other user has written these, and no call below sends them.
SECRETS = ("quillfeather", "tashkent", "nairobi", "okonkwo", "lindqvist")


def fill(user, word, cities, owners):
    """Give a user one of everything that has an id, and return the ids by parameter."""
    said = [f"From now on, call me {word}.", f"I live in {cities[0]}.", f"I moved to {cities[1]}."]
    sources = [user.remember(text, author="Sam", key=text[:6]).id for text in said]
    user.add_messages([{"role": "user", "content": f"I love {word}."}], thread="t", wait=True)
    user.pin(sources[0])
    disputed = {"single": True, "on_conflict": "dispute"}
    claims = [user.state_claim("Atlas", "owner", owner, **disputed).id for owner in owners]
    (history,) = user.history("where I live")
    return {
        **dict.fromkeys(("source_id", "page_id", "earlier"), sources[0]),
        "later": sources[2],
        **dict.fromkeys(("claim_id", "keep"), claims[0]),
        "replacement_id": user.keep_both(sources[0], sources[1]).id,
        "entity_id": user.entities(cities[1])[0].id,
        "start": user.entities(owners[0])[0].id,
        "dispute_id": user.disputes()[0].id,
        "decision_id": history.decisions[0].id,
        "erasure_id": user.forget(source_id=user.remember("A slip of the tongue.").id).id,
    }


def calls(brain, ours, theirs):
    """Yield calls of every method: with each user's ids, and with each option that can aim one."""
    plain = {
        **dict.fromkeys(("query", "fact", "text"), "Where do I live, and who owns Atlas?"),
        "subject": "Atlas",
        "end": "Atlas",
        "predicate": "owner",
        "value": "Pat",
        "max_tokens": 2000,
        "brains": [brain],
        "expires_at": "2999-01-01",
        "scope": THEIRS,
        "sources": [{"text": "I moved to Riga.", "key": "I live", "kind": "note"}],
        "messages": [{"role": "user", "content": "I moved to Riga."}],
    }
    source = theirs["source_id"]
    aimed = theirs | {
        "scope": THEIRS,
        "scopes": [THEIRS, OURS],
        "author": "Sam",
        "key": "I live",
        **dict.fromkeys(("replaces", "open", "force", "source_ids"), [source]),  # noqa: RUF024
        "support": [{"source_id": source}],
        "mode": "history",
        "prefix": "user:",
        "text": "live",
        "name": "none",
        "thread": "t",
        "version": 1,
        "fence": "brain",
    }
    for name in sorted({name for name in vars(Client) if name[0] != "_"} - {"request", "scope"}):
        method = getattr(Client, name)
        _, *parameters = inspect.signature(method).parameters.values()
        needed = [p.name for p in parameters if p.default is p.empty and p.kind != p.VAR_KEYWORD]
        optional = {p.name for p in parameters} - {*needed}
        for one in parameters:
            if one.kind == one.VAR_KEYWORD:
                optional |= get_type_hints(get_args(one.annotation)[0]).keys()
        pools = [[plain[one]] if one in plain else [theirs[one], ours[one]] for one in needed]
        for values in itertools.product(*pools):
            given = dict(zip(needed, values, strict=True))
            for option in sorted(optional & aimed.keys() - given.keys()):
                yield name, given | {option: aimed[option]}
            yield name, given
    yield "add", {"sources": [{"text": "I moved to Riga.", "scope": THEIRS}]}
    yield "add", {"sources": [{"text": "I moved to Riga.", "replaces": [source]}]}

    filled = {"name": brain, "member": "owner", "key_id": source, "fence_id": source} | theirs
    for path, methods in create_app(runtime=None, draining=None).openapi()["paths"].items():
        for method, body in itertools.product(methods, ({}, {"scope": THEIRS})):
            yield "request", {"method": method, "path": path.format(**filled), "body": body}


def outcome(client, name, arguments):
    try:
        answer = getattr(client, name)(**arguments)
    except recollect.RecollectError as error:
        answer = error
    return repr(answer).lower()


def test_no_call_reads_or_changes_another_users_data(client):
    other = client.scoped(THEIRS)
    theirs = fill(other, "Quillfeather", ("Tashkent", "Nairobi"), ("Okonkwo", "Lindqvist"))
    ours = fill(client.scoped(OURS), "Zed", ("Oslo", "Lisbon"), ("Ana", "Bo"))

    def their_data():
        # An export is audited itself, and its first and last lines have the time and a count.
        return [line for line in other.export().splitlines()[1:-1] if b"scope.exported" not in line]

    before, listed = their_data(), [*calls(client.brain, ours, theirs)]
    # Erasing the user's own scope comes last, so that the other calls have data to act on.
    listed.sort(key=lambda call: call[0] in ("delete", "forget", "request"))
    assert len(listed) > 200
    for name, arguments in listed:
        seen = outcome(client.scoped(OURS), name, arguments)
        hidden = [*SECRETS, THEIRS, *map(str, theirs.values())]
        sent = repr(arguments).lower()
        assert not [one for one in hidden if one in seen and one not in sent], (name, arguments)
    client.settle()
    assert their_data() == before

    # Through a client that is not bound, the same calls show all of it and change it.
    spared = ("close", "forget", "request")
    seen = "".join(outcome(client, *call) for call in listed if call[0] not in spared)
    assert all(one in seen for one in SECRETS)
    assert their_data() != before


def test_a_grown_list_of_messages_adds_only_its_new_turns(client):
    user = client.scoped(OURS)
    openai = [
        {"role": "developer", "content": "Be brief."},
        {"role": "user", "name": "Zoë", "content": [{"type": "text", "text": "My dog is Pim."}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "tool", "tool_call_id": "1", "content": "SECRET OUTPUT"},
        {"type": "reasoning", "summary": []},
        {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": "OK"}],
        },
    ]

    def outcomes(messages, thread="a"):
        return [one.outcome[0] for one in user.add_messages(messages, thread=thread)]

    assert outcomes(openai) == ["c", "c"]
    thought, text = SimpleNamespace(type="thinking"), SimpleNamespace(type="text", text="OK")
    anthropic = [
        {"role": "user", "content": [{"type": "tool_result", "content": "SECRET OUTPUT"}]},
        SimpleNamespace(role="assistant", content=[thought, text]),
    ]
    assert outcomes(openai + anthropic) == ["u", "u", "c"]
    assert outcomes(openai + anthropic) == ["u", "u", "u"]
    assert outcomes([*anthropic, {"role": "user", "content": "A trimmed list."}]) == ["u", "c"]
    assert outcomes(openai, thread="b") == ["c", "c"]
    assert [(one.role, one.author) for one in user.sources()[:2]] == [
        ("user", "Zoë"),
        ("assistant", None),
    ]
    assert b"My dog is Pim" in user.export()
    assert b"SECRET" not in user.export()


def test_a_list_that_is_sent_again_brings_back_nothing_that_was_erased_or_deleted(client):
    user = client.scoped(OURS)
    said = [
        "My neighbour Okonkwo has the spare key.",
        "The alarm code is the year.",
        "I like jazz.",
    ]
    messages = [{"role": "user", "content": text} for text in said]
    _, erased, deleted = user.add_messages(messages, thread="a", wait=True)
    client.forget(text="Okonkwo")
    user.forget(source_id=erased.id)
    user.delete(deleted.id)
    again = user.add_messages(messages, thread="a")
    assert [one.outcome for one in again] == ["unchanged", "fenced", "unchanged"]
    assert [user.source(one.id).text for one in user.sources()] == [
        "My neighbour [erased] has the spare key."
    ]


def test_recall_takes_the_conversation_so_far(client):
    user = client.scoped(OURS)
    user.add(["The Heron ferry costs 12 euros.", "The Osprey tram costs 3 euros."])
    for name in ("Heron ferry", "Osprey tram"):
        messages = [
            {"role": "user", "content": f"I am taking the {name} tomorrow."},
            {"role": "assistant", "content": "Enjoy the trip."},
            {"role": "user", "content": "How much does it cost?"},
            {"role": "assistant", "content": "Let me look."},
        ]
        assert name in user.recall(messages).items[0].text
    assert user.recall([{"role": "user", "content": "ferry " * 5000}]).items


@pytest.mark.parametrize(
    ("messages", "cause"),
    [
        ({"role": "user", "content": "Hi"}, "give a list"),
        (["Hi"], r"messages\[0\].role"),
        ([SimpleNamespace(type="human", content="Hi")], r"messages\[0\].role"),
    ],
)
def test_what_is_no_list_of_messages_is_refused(client, messages, cause):
    with pytest.raises(recollect.InvalidInput, match=cause):
        client.add_messages(messages)


def test_a_user_is_exported_and_forgotten(client):
    user, other = client.scoped(OURS), client.scoped(THEIRS)
    for one in (user, other):
        one.remember("I live in Oslo.")
    scopes = {
        json.loads(line).get("source", {}).get("scope") for line in user.export().splitlines()
    }
    assert scopes == {None, OURS}
    assert user.forget(dry_run=True).counts.sources == 1
    with pytest.raises(recollect.InvalidInput):
        user.forget(source_id=None)
    with pytest.raises(recollect.InvalidInput):
        client.forget()
    assert [(one.name, one.sources) for one in client.scopes()] == [(OURS, 1), (THEIRS, 1)]
    assert user.forget(fence="none").complete
    assert [one.name for one in client.scopes(prefix="user:")] == [THEIRS]
    assert user.remember("I live in Oslo.").outcome == "created"


def test_binding_cannot_widen_a_key(client, brain):
    limited = Client(str(brain.http.base_url), key_of(as_member(brain, "writer", scopes=[OURS])))
    limited.brain = brain.name
    assert limited.scoped(OURS).remember("Mine.").outcome == "created"
    with pytest.raises(recollect.Forbidden):
        limited.scoped(THEIRS).recall("anything")
    with pytest.raises(recollect.Forbidden, match="admin"):
        limited.scoped(OURS).forget()
    for missing in (None, ""):
        with pytest.raises(recollect.InvalidInput):
            client.scoped(missing)
    for header in ("scope=%0A", "scope=%20a"):
        headers = {"Authorization": f"Bearer {key_of(brain)} {header}"}
        refusal(brain.http.get(f"{brain.path}/sources", headers=headers), 422)


def test_bound_clients_share_connections_and_leave_them_open(brain):
    async def chat():
        async with AsyncClient(str(brain.http.base_url), key_of(brain), brain=brain.name) as shared:

            async def visit(number):
                async with shared.scoped(f"user:{number}") as user:
                    await user.remember(f"My locker is number {number}.")
                    return [one.text for one in (await user.recall("locker")).items]

            return await asyncio.gather(*map(visit, range(5)))

    assert asyncio.run(chat()) == [[f"My locker is number {number}."] for number in range(5)]
