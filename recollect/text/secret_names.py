"""The names that a credential is written under, and the values that may be one.

A name alone proves nothing: manuals and code say `password` far more often than they give one. So
a value is judged by what its name stands for and by how plainly the syntax assigns it.
"""

import re
from enum import IntEnum

_GAP = r"\\?[ _.-]?"
_RUN_ON = "|".join(
    f"(?<={word})"
    for word in ("db", "pg", "sql", "smtp", "admin", "root", "user", "store", "require")
)
_PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|contraseña|mot de passe|пароль|密码|密碼|パスワード"
    # These are also the ends of other words, such as "bypass".
    rf"|(?P<short>pwd|(?:(?<![a-z])|(?-i:(?<=[a-z])(?=P))|{_RUN_ON})(?:pass|pw|psk))"
)
_SHARED = rf"(?:client|consumer|app|api|jwt|webhook|session|signing|shared){_GAP}secret"
_KEY = (
    r"(?:api|access|secret|private|account|auth|app|encryption|signing|master|shared|subscription)"
    rf"{_GAP}key|secret|(?:access|auth|api|refresh|session|bot|bearer|security){_GAP}token"
)
# A token that marks a place in a list, or one request among its retries, opens nothing.
_NOT_A_CURSOR = "".join(
    rf"(?<!{word}[ _-])"
    for word in ("next", "page", "start", "starting", "continuation", "sync", "idempotency")
)
_STAGE = r"prod(?:uction)?|dev|staging|test|live|old|new|confirm(?:ation)?|base|value"
NAME = (
    rf"(?:(?P<password>{_PASSWORD})|(?P<shared>{_SHARED})|{_KEY}"
    rf"|(?P<token>(?<![a-z]){_NOT_A_CURSOR}token))(?:_?\d{{1,2}}|\\?[_-](?:{_STAGE}))?(?![a-z0-9])"
)
"""A pattern for the end of a name such as `DB_PASSWORD`. It is matched without regard to case."""
STEMS = ("pass", "pw", "psk", "secret", "key", "token", "contraseña", "пароль", "密", "パスワード")
"""Every name holds one of these."""

_TEMPLATE = re.compile(
    r"\$[{(].*|\$(?:env:)?(?:[A-Z_][A-Z_0-9]*+|[a-z_][A-Za-z_]*+\d?)(?:(?:[.\[]|->).*)?"
    r"|\$[A-Z_]{3,}+/.*|\{[a-z_]{3,}+(?:![rs]\}|\[[\d:-]++\]\}).*"
    r"|%[A-Za-z_]\w*+%|%\(\w++\)s|(?:\{\{|<%|#\{).*|\{[\w .\[\]'\"-]*+\}|<[\w .:-]++>|\[[\w .-]++\]"
    r"|\[(?:REDACTED:|erased\]).*|[*•xX.#_-]++|![A-Z][A-Za-z]++"
)
_ADDRESS = re.compile(r"[a-z][a-z+]{1,12}://.*|arn:.*|[\w.+-]++@(?:[a-z0-9-]++\.)++[a-z]{2,12}")
_PATH = re.compile(r"(?:~|\.{1,2}|[A-Z]:)?(?:[/\\]{1,2}[\w.-]++)++/?|id_(?:rsa|ed25519|ecdsa)\w*+")
_FILE = re.compile(r"[\w.~:/\\-]{1,200}\.(?:pem|key|ppk|p12|pfx|jks|crt|json|ya?ml|txt|env)")
# A call, a subscript, a literal or the name of a type.
_CODE = re.compile(
    r"(?:[a-z_$][\w.]*+|[A-Z]\w*+\.[\w.]++|(?:[A-Z][a-z]++){2,}+|[A-Z][a-z]++(?=\[\D|\[$))[(\[]"
    r"(?:[bfr]?[\"'`]|[)\]]|$|-?\d*+:-?\d*+\]|[\w.]++(?:[(\[,=]|[)\]][.,;)(\[]|[)\]]?$))"
    r"|[{\[][\"']|[\w.]{1,80}[a-z\d](?:Key|Token|Secret|Password)$"
)
_JOINT = re.compile(r"[-_./\\:\s]+")
_WORD = re.compile(r"(?:[A-Z]{0,5}(?:[a-z]++|[A-Z]++)(?:[A-Z][a-z]{2,}+)*+)?\d*+|\d++[a-z]++|k8s")
_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_TECHNICAL = re.compile(
    r"(?i)(?:base(?:32|58|64)(?:url)?|(?:sha|hmac-sha|aes|rsa|ecdsa|utf|[hre]s|pkcs|rfc)[-#]?\d{1,4}"
    r"|md5|(?:ed|x|curve)25519|secp\d{3}[kr]1|argon2i?d?|pbkdf2|oauth2|x\.?509|[2m]fa|wpa\d|uuidv?\d"
    r"|1password|v\d[\d.]*+)(?:[-/][a-z0-9]++)*+"
    r"|\d[\d,+–-]{0,8}(?:bit|byte|char|character|digit|letter|word|minute|hour|day|month|year)s?"
    r"(?:-[a-z]++)*+|[a-z0-9]++(?:-[a-z0-9]++)?-(?:[a-z]{3,12}ed|only|compatible|specific)"
    r"|case-(?:in)?sensitive|[a-z-]{1,20}\d{1,3}-(?:chars|characters|digits)|\d{4}-\d\d-\d\dT[\d:.+Z-]++"
)
_NAMING = frozenset(
    """
    password passwords passwd passphrase pass pwd secret secrets token key apikey credential
    credentials your here example placeholder
    """.split()  # noqa: SIM905
)
# What a schema, a form or a status report puts after such a name.
_NO_VALUE = frozenset(
    """
    string text varchar boolean object required optional true false null none undefined empty blank
    unset hidden masked redacted omitted encrypted hashed enabled disabled changed unchanged expired
    invalid incorrect missing unknown forgotten default prompt value lambda
    """.split()  # noqa: SIM905
)
_DEMANDS = frozenset({"must", "cannot", "should", "characters", "required", "please", "stored"})
_SYMBOLS = frozenset("!@#$%^&*+=~?")
_SHORTEST, _SHORTEST_QUOTED, _SHORTEST_IN_PASSING, _SHORTEST_TOKEN = 6, 4, 8, 12


class Syntax(IntEnum):
    """How plainly a value is given to a name."""

    BESIDE = 0
    """As in `with password x`, or on the next line."""
    TOLD = 1
    """As in `the password is x`, `Password: x` or `--password x`."""
    ASSIGNED = 2
    """As in `DB_PASSWORD=x`."""
    QUOTED = 3
    """As in `"password": "x"` or `<password>x</password>`."""


def is_credential(name: re.Match[str], value: str, syntax: Syntax) -> bool:
    """Return whether a value is a credential. `name` is a match of a pattern that holds `NAME`."""
    shortest = {Syntax.QUOTED: _SHORTEST_QUOTED, Syntax.BESIDE: _SHORTEST_IN_PASSING}
    if len(value) < shortest.get(syntax, _SHORTEST) or _stands_for_one(value, syntax):
        return False
    if syntax == Syntax.BESIDE and value[0] in "([{}])":
        return False
    # People choose passwords, so one may be any words. Machines make keys and tokens.
    if name["password"] and not is_vague(name):
        return _is_password(value, syntax)
    if name["shared"] and syntax >= Syntax.ASSIGNED and any(map(str.isdigit, value)):
        return True
    # Parsers, games and language models have tokens too.
    unqualified = name["token"] and not _is_joined_on(name)
    if unqualified and (syntax == Syntax.BESIDE or len(value) < _SHORTEST_TOKEN):
        return False
    return _is_key(value, syntax, in_capitals=name.string[name.start()].isupper())


def is_template(value: str) -> bool:
    """Return whether a value is a variable, a blank to fill in, a mask or a marker."""
    return _TEMPLATE.fullmatch(value) is not None


def is_vague(name: re.Match[str]) -> bool:
    """Return whether a name is a bare "pass", which is also a ticket, a verdict and a road."""
    return (name["short"] or "").lower() == "pass" and not _is_joined_on(name)


def _is_joined_on(name: re.Match[str]) -> bool:
    before = name.string[max(name.start() - 1, 0) : name.start()]
    return before.isalpha() or before in ("_", "-", ".")


def _stands_for_one(value: str, syntax: Syntax) -> bool:
    """Return whether a value only says where a credential is kept, or what it is like."""
    if any(form.fullmatch(value) for form in (_TEMPLATE, _ADDRESS, _FILE, _TECHNICAL)):
        return True
    if syntax < Syntax.QUOTED and _CODE.match(value):
        return True
    if not _is_words(value.strip("~.!?…")):
        return False
    if _PATH.fullmatch(value):
        return True
    words = {word.lower() for word in _HUMP.findall(value)}
    if " " in value:
        # A form's message, such as "Must be longer", is no passphrase.
        telling = _NAMING | _DEMANDS | (_NO_VALUE if value[0].isupper() else frozenset())
        return not words.isdisjoint(telling)
    if not any(map(str.isdigit, value)):
        return not words.isdisjoint(_NO_VALUE | _NAMING)
    # In code, `db_password_2` is a variable. In a settings file it is a poor password.
    return syntax < Syntax.ASSIGNED and not words.isdisjoint(_NAMING) and bool({*"._"} & {*value})


def _is_words(value: str) -> bool:
    """Return whether a value is made of words and numbers, as names are and random text is not."""
    return all(map(_WORD.fullmatch, _JOINT.split(value)))


def _is_password(value: str, syntax: Syntax) -> bool:
    if syntax == Syntax.QUOTED:
        # A form's label in a script without spaces is no password.
        return any(char.isascii() and char.isalnum() for char in value)
    if syntax == Syntax.ASSIGNED:
        return not ("." in value and value.replace(".", "").replace("_", "").isalpha())
    if not any(map(str.isalpha, value)):
        # Digits with marks between them are a date, a range or a version.
        return syntax == Syntax.TOLD and value.isdigit()
    if syntax == Syntax.BESIDE and _JOINT.search(value) and _is_words(value):
        return False
    marked = any(map(str.isdigit, value)) or not _SYMBOLS.isdisjoint(value.strip("*!?"))
    return marked or _looks_random(value)


def _is_key(value: str, syntax: Syntax, *, in_capitals: bool) -> bool:
    if len(value) < _SHORTEST or " " in value:
        return False
    if not (any(map(str.isdigit, value)) and any(map(str.isalpha, value))):
        return _looks_random(value)
    if not _is_words(value):
        return True
    # `secret: prod-db-creds-v2` names a secret, and `SECRET_KEY=blue-fox-42` sets one.
    if _JOINT.search(value):
        return syntax == Syntax.ASSIGNED and in_capitals
    return syntax >= Syntax.ASSIGNED or (syntax == Syntax.TOLD and not value[0].isdigit())


def _looks_random(value: str) -> bool:
    """Return whether letters change case more often than those of any name in camel case."""
    humps = _HUMP.findall(value)
    letters = sum(map(len, humps))
    mixed = not (value.islower() or value.isupper() or _is_words(value))
    return mixed and letters >= 10 and letters < 3.5 * len(humps)
