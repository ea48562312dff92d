import json
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from promptwire.text.secrets import is_key_file, mask, mask_bytes

SECRET = "Zq7Lm2Vb9Xk4Tr8Wn3Yc6Hd1Jf5Gs0Pa2Ue7Ri"


@pytest.mark.parametrize(
    "prefix", ["sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "hf_", "xoxb-", "AIza", "ya29.", "gsk_"]
)
@pytest.mark.parametrize("around", ["use {} now", '"{}"', "line\\n{}", "?key%3D{}", "کلید{}"])
def test_a_key_is_known_by_its_prefix(prefix, around):
    text = around.format(prefix + SECRET)
    masked = mask(text)
    assert len(masked) == len(text)
    assert not any(SECRET[at : at + 6] in masked for at in range(len(SECRET) - 5))


@pytest.mark.parametrize(
    "line",
    [
        'API_KEY = "{}"',
        'WEATHER_KEY: str = "{}"',
        "client = Client(token='{}')",
        "export DB_PASSWORD={}",
        "  apiKey: {}\r\n",
        '{{"clientSecret":"{}"}}',
        r"{{\"api_key\": \"{}\"}}",
        'os.environ["SERVICE_TOKEN"] = "{}"',
        'os.getenv("SERVICE_TOKEN", "{}")',
        '"Authorization": "Bearer {}"',
        "postgres://ada:{}@db/boats",
    ],
)
@pytest.mark.parametrize("value", ["c4nary-v4lue-0123456", "canaryvalueabcdefgh1"])
def test_a_key_is_known_by_its_name(line, value):
    assert mask(line.format(value)) == line.format("x" * len(value))


@pytest.mark.parametrize(
    "text",
    [
        "password: never share it",
        "Password: required",
        "The secret: consistency.",
        "Token: authentication is described below",
        "Use task-decomposition-and-planning-first, and mind the risk-assessment-checklist-items.",
        'api_key = os.environ["OPENAI_API_KEY"]',
        "api_key = settings.openai_api_key",
        "token = fetch_access_token2(user)",
        'api_key_env = "OPENAI_API_KEY"',
        'apiKey: "${OPENAI_API_KEY_2}"',
        "api_key: {{ vessel_api_key_1 }}",
        '"max_tokens": 100000000',
        '"prompt_cache_key": "0199c0de-1234-7abc-9def-0123456789ab"',
        '"env": {"ANTHROPIC_MODEL": "claude-sonnet-4-5-20250929", "HOME": "/srv/4f9a0c2e7b1d4e6f8a"}',
        'MODEL_KEY = "claude-sonnet-4-5-20250929"',
        "The token is base64-encoded.",
        '"required": ["token", "user_id_2"]',
        '"headers": {"x-session-id": "ses_d53ae1138ffeTa5s9dbr5VOPXx"}',
        "private_key: ~/.ssh/deploy_2024",
        "Send a Bearer authentication-header.",
        "`--remote-password`: prefill the login step",
        "mode: none | token | password | trusted-proxy",
        "aider --api-key openai=<key>",
        "token = b64encode(login).decode()",
        'GRANT_REFRESH_TOKEN = "refresh_token"',
        "PWD=/m1/x9K2",
        "The password is stored as a hash.",
        "If the password is wrong, say so. Never ask for a PIN or an API key.",
    ],
)
def test_prose_and_references_are_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("form", ["token={} next", "the password is {}", "token: '{}'"])
@pytest.mark.parametrize("size", [16, 119, 120, 121, 3000])
def test_a_value_of_any_length_is_masked_whole(form, size):
    assert mask(form.format((SECRET * 100)[:size])) == form.format("x" * size)


@pytest.mark.parametrize(("value", "spreads"), [("abc123", False), ("abcd123", True), ("not-needed", False)])
def test_only_a_distinctive_value_is_masked_where_it_has_no_name(value, spreads):
    masked = mask(f"DB_PASSWORD={value}\nIt said {value} twice.")
    assert masked.count(value) == (0 if spreads else 1)


@pytest.mark.parametrize(("size", "masked"), [(15, False), (16, True)])
def test_a_random_value_under_any_name_is_masked_from_sixteen_characters(size, masked):
    assert (SECRET[:size] not in mask(f"BUILD={SECRET[:size]}")) == masked


def test_a_private_key_keeps_its_line_breaks():
    pem = f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n{SECRET}==\n-----END PRIVATE KEY-----\n"
    assert json.loads(mask(json.dumps(pem))) == mask(pem) == pem.replace(SECRET, "x" * 38).replace("==", "xx")


def test_masked_settings_still_parse():
    assert yaml.safe_load(mask(f"api_key: {SECRET}\nmodel: small")) == {"api_key": "x" * 38, "model": "small"}
    assert tomllib.loads(mask(f'token = "{SECRET}"')) == {"token": "x" * 38}


def test_a_key_looks_the_same_however_it_was_found():
    key = "sk-" + SECRET
    assert mask(key) == mask(key, [key]) == mask(f"api_key={key}")[8:] == "sk-" + "x" * 38


pieces = st.sampled_from(
    ["sk-", SECRET, "password", ": ", '"', "\\", "\n", "é", "\ud800", "=", "Bearer ", "://a:", "@"]
)


@given(st.lists(pieces | st.text(max_size=3)).map("".join))
def test_masking_moves_nothing_and_keeps_json_valid(text):
    assert all(after in (before, "x") for before, after in zip(text, mask(text), strict=True))
    assert isinstance(json.loads(mask_bytes(json.dumps(text).encode())), str)


@pytest.mark.timeout(30)
@pytest.mark.parametrize("piece", ["key:", "sk-", ".eyJ", 'token="', "env:{", "Bearer ", "PRIVATE KEY-----"])
def test_repetitive_text_is_not_read_over_and_over(piece):
    assert len(mask(piece * 40_000)) == len(piece) * 40_000


def test_key_files_are_known_by_name():
    names = [".env", ".env.local", "prod.env", "id_rsa", "tls.KEY", "secrets.yaml", ".credentials.json", "auth.json"]
    assert [name for name in names if not is_key_file(f"/p/{name}")] == []
    assert [name for name in ("secrets.md", "environment.md", "config.yaml", "keyboard.txt") if is_key_file(name)] == []
