"""What both scopes say. It is little, so that they keep saying the same."""

PEOPLE = ["Ana Silva", "Bo Lind", "Priya Nair"]
STRANGER = "Ida Berg"
"""An author whom only the other scope has."""
SYSTEMS = ["Atlas", "Ledgerline", "Osprey", "Tollgate"]
CITIES = ["Berlin", "Lisbon", "Oslo"]
TAGS = ["ops", "billing"]
THREADS = ["standup", "support"]
MEMBERS = ["ana", "bo"]


def day(chance):
    return f"2024-{chance.randint(3, 4):02}-{chance.randint(1, 28):02}T09:00:00Z"


def remark(chance):
    """Return a sentence that names things and makes no claim about its speaker."""
    one, other = chance.sample(SYSTEMS, 2)
    return chance.choice(
        [
            f"Invoices from {one} are sent on to {other} every night.",
            f"Ask {chance.choice(PEOPLE)} about the pager of {one}.",
            f"The error ERR_{chance.randint(41, 42)} comes from {one} in {chance.choice(CITIES)}.",
        ]
    )


def fact(chance):
    return chance.choice(
        [
            f"I live in {chance.choice(CITIES)}.",
            f"I moved to {chance.choice(CITIES)}.",
            f"{chance.choice(PEOPLE)} lives in {chance.choice(CITIES)}.",
            f"{chance.choice(PEOPLE)} owns {chance.choice(SYSTEMS)}.",
            "I am allergic to peanuts.",
            "Cancel my subscription. I am allergic to peanuts.",
        ]
    )


def question(chance):
    return chance.choice(
        [
            f"Who has the pager of {chance.choice(SYSTEMS)}?",
            f"Where does {chance.choice(PEOPLE)} live?",
            f"What happened to the invoices of {chance.choice(SYSTEMS)} in March 2024?",
            "Where do I live?",
            "ERR_41",
            '"every night"',
            "allergic to peanuts",
        ]
    )


def document(chance):
    title = chance.choice(SYSTEMS)
    return {
        "title": title,
        "key": chance.choice([f"handbook/{title}.md", None]),
        "text": " ".join(remark(chance) for _ in range(2)),
        "tags": chance.sample(TAGS, 1),
        "author": chance.choice(PEOPLE),
        "occurred_at": day(chance),
    }


def turn(chance):
    """An assistant's turns make no claims, so a batch of them needs no order of work."""
    return {
        "kind": "turn",
        "role": "assistant",
        "thread": chance.choice(THREADS),
        "text": remark(chance),
        "occurred_at": day(chance),
    }


def note(chance):
    author = chance.choice([*PEOPLE[:2], None])
    return {"kind": "note", "text": fact(chance), "author": author, "occurred_at": day(chance)}
