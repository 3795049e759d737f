"""Credentials go whole however they are written, and prose about them stays."""

import random

import pytest

from recollect.text.secrets import is_secret_field, redact

GONE = "[REDACTED:password]"
BODY = "a1B2c3D4" * 5

# The credential stands between « and ».
CREDENTIALS = r"""
**Password:** «Hunter2024x»
**Password**: «Hunter2024x»
Password: **«Hunter2024x»**
**Password: «Hunter2024x»** and more
My password is: «Hunter2024x»
My password is «Summer-2024».
My password is «12345678».
The password for the office wifi is «Hunter2024x!», thanks.
I changed my password to «Hunter2024x» which is nice.
My password is "«correct horse battery staple»".
My password is “«blue fox, 42»”.
(password: «Hunter2024x»)
| Password | «Hunter2024x» | ana |
密码是«Hunter2024x»，请保存。
İİİİİİİİİİİİİİİİİİİİ password: «Hunter2024x»
DB_PASSWORD    = «Hunter2024x»
DB_PASS=«Hunter2024x»
DB\_PASSWORD=«Hunter2024x»
MYSQL_PWD=«swordfish»
POSTGRES_PASSWORD: «swordfish»
export DB_PASSWORD_2=«$uperS3cret!»
JWT_SECRET=«super-secret-key-2024»
rootpw «Hunter2024x»
<property name="password">«Hunter2024x»</property>
[build](https://x.example/a?token=«a1B2c3D4a1B2c3D4»))
dbPass: «Hunter2024x»
password=«Hunter2;024xTAIL»
password=«Hun(ter,2"024]xTAIL)»
password=«sk-a1B2c3D4a1B2c3D4a1B2c3D4!tail»
{\"password\": \"«Hunter2024x»\"}
{\"password\": \"«Hun\\\"ter 2024x»\", \"user\": \"ana\"}
{"password": "«Hun\"ter, 2024\\»", "user": "ana"}
{"env": "DB_PASS=«Hunter2024x»\nDB_USER=ana"}
["DB_PASS=«Hunter2024x»","DB_USER=ana"]
<password>«Hunter2024x»</password>
<password><![CDATA[«Hunter <2024x»]]></password>
<add key="Password" value="«Hunter 2024x»"/>
--password «Hunter2024x»
login --password='«Hunter 2024x»' --user ana
mysql -u root -p«Hunter2024x» shop
curl -u ana:«Hunter2024x» https://x.example
Server=db;Password=«Hunter 2024x»;User Id=ana
UID=ana;PWD=«{Hunter;2024x}»;Database=shop
CREATE USER ana IDENTIFIED BY '«it''s mine»';
define('DB_PASSWORD', '«Hunter2024x»');
postgres://u:«Hunter/2024x»@db/x
postgres://u:«2024/Hunter»@db/x
postgres://u:«Hun?ter#20@24x»@db:5432/x?user=ana@x.example
https://ana:«Hunter2024x»@x.example/a@b
smtp://ana@x.example:«Hunter2024x»@mail.x.example:587
https://«ghp_a1B2c3D4a1B2c3D4a1B2c3D4a1B2c3D4»@x.example/a
aws_secret_access_key = «/a1B2c3D4a1B2c3D4/a1B2c3D4a1B2c3D4»
The API key is «a1B2c3D4a1B2c3D4».
api_key: «550e8400-e29b-41d4-a716-446655440000»
Send Bearer «a1B2c3D4a1B2c3D4a1B2c3D4».
""".strip().splitlines()

PROSE = r"""
The API key is base64-encoded
The API key is 32 characters long, and the token is SHA256-hashed.
The secret is 24-hour fermentation.
The secret is 100% cotton.
secret: prod-db-creds-v2
{"secret": "prod-db-creds-v2"}
deploy --secret prod-db-creds-v2
arn:aws:secretsmanager:eu-west-1:123:secret:shop-Ab1Cd2
http://localhost:3000?user=ana@x.example
http://localhost:3000/#/ana@x.example
["http://localhost:3000","ana@x.example"]
postgres://db:5432/shop?user=ana@x.example
postgres://u:${DB_PASSWORD}@db/x
ssh://git@x.example:team/repo@v1
The private key is RSA-4096.
The private key is Ed25519.
The private key is ~/.ssh/id_ed25519.
private_key: certs/server2.pem
The password is 12-character minimum.
The password is case-sensitive.
The password is bcrypt-hashed.
My password is in 1Password.
Password: required
Password: 2024-01-05
Forgot password: ana2@x.example
Reset password: https://x.example/reset?id=12
Use the --password option, or --password-file creds2.txt.
"password": "Enter your password"
"password": "Must be 8 characters"
"password": "string"
password = input("Password: ") + "1"
password = settings.db2.password
password = b64decode(blob)
password = password[:127]
password: Optional[str]
private_key: Ed25519PrivateKey
print(f"password={password!r}")
Your password to Office365 has expired.
Password: 2024-01-05T10:00Z
The password is "stored in the vault".
connect(user=name, passwd=password, db=shop)
password: {{ vault_password_2 }}
DB_PASSWORD=$DB_PASSWORD_2
DB_PASSWORD=<your-password>
DB_PASSWORD=********
PWD=/home/ana/app2
Usage: login <user> <password> then press <b>Enter</b>
bypass=level2cache
The boarding pass is BA2490.
next_page_token=a1B2c3D4a1B2c3D4
max_tokens=4096abc
It starts with -----BEGIN PRIVATE KEY----- and ends with -----END PRIVATE KEY-----.
""".strip().splitlines()


@pytest.mark.parametrize("written", CREDENTIALS)
def test_a_credential_goes_whole_and_nothing_else_does(written):
    before, _, rest = written.partition("«")
    secret, _, after = rest.partition("»")
    redacted, (kind,) = redact(f"One.\n{before}{secret}{after}\nTwo.")
    assert redacted == f"One.\n{before}[REDACTED:{kind}]{after}\nTwo."
    assert redact(redacted) == (redacted, [])


@pytest.mark.parametrize("text", PROSE)
def test_prose_and_code_about_credentials_stay(text):
    assert redact(text) == (text, [])


def test_a_value_below_its_name_goes_only_if_it_stands_alone():
    assert redact("Password:\n  Hunter2024x\nUser: ana")[0] == f"Password:\n  {GONE}\nUser: ana"
    assert redact("Password:\n  Windows2019 needs one.")[1] == []


@pytest.mark.parametrize("around", ["password={}", 'password="{}"', "<password>{}</password>"])
def test_a_long_credential_leaves_no_tail(around):
    assert redact(around.format(BODY * 50) + " ok")[0] == around.format(GONE) + " ok"


def test_a_private_key_that_is_cut_off_in_json_leaves_no_tail():
    key = "-----BEGIN " + rf"PRIVATE KEY-----\n{BODY}\n{BODY}\nAb1="
    assert redact(f'{{"pem": "{key}"}}')[0] == '{"pem": "[REDACTED:private_key]"}'


@pytest.mark.parametrize(
    ("name", "secret", "plain"),
    [
        ("DB_PASS", "Hunter2;024x", "${DB_PASS}"),
        ("password", "correct horse battery staple", "required"),
        ("dbPwd", "swordfish", "********"),
        ("secret", BODY, "prod-db-creds-v2"),
        ("api key", BODY, "base64-encoded"),
        ("private_key", BODY, "RSA-4096"),
        ("token", BODY, "word2vec"),
    ],
)
def test_a_field_is_judged_by_its_name_and_its_value(name, secret, plain):
    assert is_secret_field(name, secret)
    assert not is_secret_field(name, plain)
    assert not is_secret_field(name, GONE)
    assert not is_secret_field(f"{name}_hint", secret)


def test_any_mixture_is_redacted_once_and_keeps_its_line_breaks():
    chance = random.Random(1)
    lines = [line.replace("«", "").replace("»", "") for line in CREDENTIALS + PROSE]
    changed = 0
    for _ in range(1500):
        parts = [chance.choice(lines)[chance.choice([0, 0, 3, 9]) :] for _ in range(4)]
        text = "".join(
            part[: chance.choice([12, 20, 99, 99])] + chance.choice(["", " ", "\n", "\r\n", "\f"])
            for part in parts
        )
        once, kinds = redact(text)
        changed += bool(kinds)
        assert redact(once) == (once, []), text
        assert [c for c in once if c in "\r\n\f"] == [c for c in text if c in "\r\n\f"], text
    assert changed > 500
