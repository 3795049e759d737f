import pytest

from recollect.text.secrets import redact

BODY = "a1B2c3D4" * 5
KEY_BLOCK = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{BODY}\n{BODY}"


@pytest.mark.parametrize(
    ("before", "secret", "after", "kind"),
    [
        ("use ", "ghp_" + BODY, ".", "github_token"),
        ("密钥", "sk-proj-" + BODY, "。", "api_key"),
        ("(", "xoxb-" + BODY, ")", "slack_token"),
        ("", "sk_live_" + BODY, "", "stripe_key"),
        ("", f"eyJ{BODY}.eyJ{BODY}.{BODY}", " ok", "jwt"),
        ("a\n", KEY_BLOCK + "\n-----END RSA PRIVATE KEY-----", "\nb", "private_key"),
        ("cut off: ", KEY_BLOCK, "\n\nThe rest stays.", "private_key"),
        ("redis://:", "p@ss", "@cache:6379/0", "url_password"),
        ("Authorization: Bearer ", BODY, "", "bearer_token"),
        ('DB_PASSWORD="', "hunter2000", '"', "password"),
        ("My password is ", "Tr0ub4dor&3", ".", "password"),
        ("aws_secret_access_key = ", BODY + "/x+", "\n", "password"),
    ],
)
def test_a_credential_is_removed_and_its_surroundings_stay(before, secret, after, kind):
    redacted = f"{before}[REDACTED:{kind}]" + "\n" * secret.count("\n") + after
    assert redact(before + secret + after) == (redacted, [kind])
    assert redact(redacted) == (redacted, [])


@pytest.mark.parametrize(
    "text",
    [
        "The password is stored in the vault.",
        "password = os.environ['DB_PASSWORD_2']",
        "api_key = load_key_v2(path)",
        "API_KEY=${SERVICE_KEY_1}",
        "Commit 3f786850e387550fdab836ed7e6dc881de23001b fixed it.",
        "See https://example.com:8080/a@b and task-management-for-teams-2024.",
        "The bearer of this letter may enter.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == (text, [])


def test_a_redacted_key_keeps_the_lines_after_it_in_place():
    block = "-----BEGIN RSA PRIVATE KEY-----\nMIIEow\nIBAAKC\n-----END RSA PRIVATE KEY-----"
    assert redact(f"One.\n{block}\nSix.")[0] == "One.\n[REDACTED:private_key]\n\n\n\nSix."
