"""The proof's step for a server with a chat model: erase what the model has read."""

from recollect.errors import Unavailable
from recollect_api.proof.checks import expect
from recollect_api.proof.client import Brain
from recollect_api.proof.facts import Fact

_CEILING = 100_000


def erase_what_a_model_read(brain: Brain) -> None:
    """Send the model three made-up notes. One is erased, a name is cut from one, and one stays."""
    fact = Fact.about("The lighthouse is painted by {}.")
    cut = Fact.about("The ferry is insured by {}.")
    twin = Fact.about("The observatory is cleaned by {}.")
    brain.put("model", ask=True, extract=True, token_ceiling=_CEILING)
    fact.id, cut.id, twin.id = (r["id"] for r in brain.write([f.source for f in (fact, cut, twin)]))
    brain.settle(600)
    expect(brain.get("model")["answers"] == 3, "the model's answers were not kept")
    claims = brain.get("claims")["items"]

    for target in ({"source_id": fact.id}, {"text": cut.name}):
        receipt = brain.post("erasures", **target)
        brain.settle(600)
        found = brain.post(f"erasures/{receipt['id']}/verify")
        expect(found["clean"], f"left in {[k for k, n in found['remaining'].items() if n != 0]}")
    expect(brain.get("model")["answers"] == 1, "an erased note's answer is kept, or its twin's not")
    left = brain.get("claims")["items"]
    answer = brain.post("ask", query="Who paints the lighthouse, and who insures the ferry?")
    for gone in (fact, cut):
        expect(not gone.is_in([left, answer]), "a claim or an answer holds an erased name")
    expect(twin.is_in(brain.post("ask", query=twin.text)["items"]), "`ask` misses the twin")
    expect(twin.is_in(left) == twin.is_in(claims), "the twin has lost its claim")
    if not (fact.is_in(claims) or cut.is_in(claims)):
        raise Unavailable("the model's answers are gone, but it had found no claim to erase")
