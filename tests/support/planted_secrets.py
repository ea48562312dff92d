"""Random secrets in the places where people keep them, and the ways in which tools print those places."""

import base64
import html
import json
import string
import textwrap
import urllib.parse
import uuid

LETTERS = string.ascii_letters + string.digits
PIECE = 10  # no stretch of this many characters of a secret may be left


def token(rng, size=32, letters=LETTERS):
    return "".join(rng.choices(letters, k=size))


def password(rng):
    return token(rng, 5) + rng.choice(string.digits) + rng.choice("!#%*+-_.^~") + token(rng, 7)


def hexadecimal(rng):
    return token(rng, 40, "0123456789abcdef")


def encoded(rng):
    return base64.b64encode(rng.randbytes(32)).decode()


def identifier(rng):
    return str(uuid.UUID(int=rng.getrandbits(128)))


ANY = (token, password, hexadecimal, encoded, identifier)
RANDOM = (token, hexadecimal, encoded, identifier)
IN_URL = (token, hexadecimal, identifier)
PREFIXES = "sk- sk-proj- sk-ant-api03- sk_live_ ghp_ github_pat_ glpat- hf_ npm_ xoxb- AIza ya29. gsk_ whsec_"
PLACES = [
    *((f"Call it with {prefix}VALUE today.", (lambda rng: token(rng, 40),)) for prefix in PREFIXES.split()),
    ("DB_PASSWORD=VALUE", ANY),
    ("export SMTP_PASS='VALUE'", ANY),
    ('$env:SERVICE_TOKEN = "VALUE"', ANY),
    ("ENV APP_SECRET=VALUE", ANY),
    ("WEBHOOK_SIGNING=VALUE", RANDOM),
    ("aws_secret_access_key = VALUE", ANY),
    ("spring.datasource.password=VALUE", ANY),
    ("database:\n  user: ada\n  password: VALUE", ANY),
    ("env:\n  - name: API_TOKEN\n    value: VALUE", ANY),
    ("client_secret: >-\n  VALUE", ANY),
    ('{\n  "clientSecret": "VALUE",\n  "port": 8080\n}', ANY),
    ('{"auths": {"registry": {"auth": "VALUE"}}}', RANDOM),
    ('[server]\napi_key = "VALUE"', ANY),
    ("<password>VALUE</password>", ANY),
    ('<add key="ApiKey" value="VALUE" />', ANY),
    ("client = Client(host, password='VALUE')", ANY),
    ("define('DB_PASSWORD', 'VALUE');", ANY),
    ('const apiKey = "VALUE";', ANY),
    ("Server=db;User Id=ada;Password=VALUE;Encrypt=true", ANY),
    ("AccountName=boats;AccountKey=VALUE;Suffix=core", RANDOM),
    ("//registry.example.com/:_authToken=VALUE", ANY),
    ("machine example.com login ada password VALUE", ANY),
    ("postgres://ada:VALUE@db.example.com:5432/boats", (password, *IN_URL)),
    ("redis://:VALUE@cache:6379/0", (password, *IN_URL)),
    ("https://VALUE@git.example.com/boats.git", IN_URL),
    ("https://example.com/v1/tides?api_key=VALUE&day=3", IN_URL),
    ("Authorization: Bearer VALUE", RANDOM),
    ("Authorization: Basic VALUE", (encoded,)),
    ("Cookie: theme=dark; sid=VALUE", IN_URL),
    ("curl -u ada:VALUE https://example.com", ANY),
    ("curl -H 'X-Api-Key: VALUE' https://example.com", ANY),
    ("mysql -u root -pVALUE boats", ANY),
    ("deploy --token VALUE --force", ANY),
    ("The router's password is VALUE", ANY),
    ("- **API key:** `VALUE`", ANY),
    ("| Password | VALUE |", ANY),
    ("Das Passwort lautet VALUE", ANY),
]


def _private_key(rng, kind, width):
    lines = textwrap.wrap(base64.b64encode(rng.randbytes(rng.randrange(150, 260))).decode(), width)
    return "\n".join([f"-----BEGIN {kind}PRIVATE KEY-----", *lines, f"-----END {kind}PRIVATE KEY-----"]), lines


def documents(rng):
    """Each place, and the secrets in it."""
    for place, kinds in PLACES:
        value = rng.choice(kinds)(rng)
        yield place.replace("VALUE", value), [value]
    for kind, width in (("", 64), ("RSA ", 64), ("OPENSSH ", 70)):
        yield _private_key(rng, kind, width)
    text, lines = _private_key(rng, "", 64)
    yield json.dumps({"type": "service_account", "private_key": text}, indent=2), lines


def _each_line(form):
    return lambda text: "\n".join(form.format(number, line) for number, line in enumerate(text.split("\n"), 8))


FRAMINGS = {
    "plain": str,
    "tab": _each_line("{:6}\t{}"),
    "arrow": _each_line("{:6}→{}"),
    "bar": _each_line("{:05}| {}"),
    "tight bar": _each_line("{}|{}"),
    "colon": _each_line("L{}: {}"),
    "grep": _each_line("config/prod/app.conf:{}:{}"),
    "diff": _each_line("+{1}"),
    "quote": _each_line("> {1}"),
    "comment": _each_line("# {1}"),
    "colour": _each_line("\x1b[32m{}\x1b[0m \x1b[1;37m{}\x1b[0m"),
    "crlf": lambda text: text.replace("\n", "\r\n") + "\r\n",
    "json": lambda text: json.dumps({"output": text, "exit_code": 0}),
    "numbered json": lambda text: json.dumps({"content": _each_line("{}|{}")(text)}),
    "json twice": lambda text: json.dumps({"result": json.dumps({"stdout": text})}),
    "repr": lambda text: repr(text.encode()),
    "xml": lambda text: f"<file>{html.escape(text)}</file>",
    "url": urllib.parse.quote,
}


def leaks(values, text):
    """The secrets of which a piece is left in the text."""
    pieces = {text[at : at + PIECE] for at in range(len(text))} if len(values) > 100 else text
    return [each for each in values if any(each[at : at + PIECE] in pieces for at in range(len(each) - PIECE + 1))]
