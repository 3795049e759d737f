"""Credentials and hostile text, through HTTP."""

import pytest

from tests.support import put, sql, texts

GONE = "[REDACTED:password]"
PROSE = [
    "The API key is base64-encoded",
    "The secret is 24-hour fermentation.",
    "secret: prod-db-creds-v2",
    "http://localhost:3000?user=ana@x.example",
    "The private key is RSA-4096.",
]
REDACTED = {
    "**Password:** Hunter2024x": f"**Password:** {GONE}",
    "My password is: Hunter2024x": f"My password is: {GONE}",
    "DB_PASSWORD    = Hunter2024x": f"DB_PASSWORD    = {GONE}",
    "DB_PASS=Hunter2024x": f"DB_PASS={GONE}",
    r"{\"password\": \"Hunter2024x\"}": rf"{{\"password\": \"{GONE}\"}}",
    "<password>Hunter2024x</password>": f"<password>{GONE}</password>",
    "--password Hunter2024x": f"--password {GONE}",
    "password=Hunter2;024xTAIL": f"password={GONE}",
    "postgres://u:Hunter/2024x@db/x": "postgres://u:[REDACTED:url_password]@db/x",
}


def test_credentials_go_whole_and_prose_about_them_stays(server, brain):
    results = put(brain, *({"text": text} for text in [*PROSE, *REDACTED]))
    stored = [brain.get(f"sources/{result['id']}")["text"] for result in results]
    assert stored == [*PROSE, *REDACTED.values()]
    warned = [bool(result["warnings"]) for result in results]
    assert warned == [False] * len(PROSE) + [True] * len(REDACTED)
    ids = [result["id"] for result in results]
    rows = str(
        sql(server, "SELECT v::text FROM versions v WHERE source_id = ANY(%s::uuid[])", (ids,))
    )
    assert "RSA-4096" in rows
    assert not any(part in rows for part in ("Hunter", "024x", "TAIL"))


def test_a_metadata_field_is_redacted_only_if_it_holds_a_credential(brain):
    kept = {"secret": "prod-db-creds-v2", "private_key": "RSA-4096"}
    given = {"db": {"DB_PASS": "Hunter2;024x TAIL"}, "passwords_rotated": "2024x1"}
    (result,) = put(brain, {"text": "Settings.", "metadata": kept | given})
    stored = brain.get(f"sources/{result['id']}")["metadata"]
    assert stored == kept | given | {"db": {"DB_PASS": GONE}}


@pytest.mark.parametrize(
    ("text", "stored"),
    [("secret=a1" * 2000 + "(", f"secret={GONE}"), ("class A " + "x" * 60000, None)],
    ids=["assignments", "class"],
)
def test_hostile_text_is_stored_and_what_follows_it_is_found(brain, text, stored):
    (result,) = put(brain, {"text": f"{text}\nheron = 1", "metadata": {"format": "code"}})
    assert brain.get(f"sources/{result['id']}")["text"] == f"{stored or text}\nheron = 1"
    assert any("heron = 1" in found for found in texts(brain, "heron"))


def test_a_long_literal_is_found_among_near_misses(brain):
    put(brain, {"text": "-" * 3000}, {"text": "-" * 100 + "+"})
    assert texts(brain, '"' + "-" * 99 + '+"', routes=["exact"]) == ["-" * 100 + "+"]


def test_a_password_in_metadata_is_redacted_though_it_is_a_number(brain):
    (result,) = put(brain, {"text": "Kettle.", "metadata": {"password": 731904, "port": 731904}})
    stored = brain.get(f"sources/{result['id']}")["metadata"]
    assert stored == {"password": "[REDACTED:password]", "port": 731904}
