"""Random secrets, in every place and framing that we know of, are found in no store and in no export."""

import json
import random
import textwrap

import pytest

from promptwire.text import secrets
from tests.support import planted_secrets as planted
from tests.support.recording import called, chat, everything_stored, record, returned, said, system, user

RULE = "Give every depth in metres, never in feet."
EXPORTS = ("-o {}", "--spans --text -o {}", "--html {}", "--no-conversation --html {}")


def exports(project, *choice):
    for flags in EXPORTS:
        path = project.path("~/export")
        assert project.promptwire("export", *flags.format(path).split(), *choice).returncode == 0
        yield flags, path.read_text()


def streamed(text, rng):
    events = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in pieces(text, rng)]
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def pieces(text, rng):
    while text:
        yield text[: (size := rng.randint(1, 24))]
        text = text[size:]


def plant(project, rng):
    """A conversation whose tools read every place, with a prompt file and a streamed reply that hold more."""
    framings = list(planted.FRAMINGS.values())
    read, written, repeated = (list(planted.documents(rng)) for _ in range(3))
    unnamed = {f"SETTING_{number}": make(rng) for number, make in enumerate(planted.RANDOM)}
    project.write("services/api/.env", "".join(f"{name.lower()}={value}\n" for name, value in unnamed.items()))
    prompt = "\n\n".join([RULE, *(text for text, _ in written)])
    project.write("prompts/soul.md", prompt)
    messages, exchanges = [system(prompt), user("Look around.")], []
    outputs = [text for text, _ in read]
    outputs += ["\n".join(textwrap.wrap(f"It printed this, with no name: {value}", 50)) for value in unnamed.values()]
    outputs += [f"The log says {value} and no more." for value in unnamed.values()]
    for number, output in enumerate(outputs):
        messages += [called("read", f"call_{number}"), returned(rng.choice(framings)(output), f"call_{number}")]
        if number % 25 == 0:
            exchanges.append(chat(*messages, tools=["read"]))
    reply = streamed("\n\n".join(text for text, _ in repeated), rng)
    exchanges.append(chat(*messages, tools=["read"], body={"stream": True}, status=200, reply_body=reply))
    record(project, *exchanges)
    return [value for _, values in read + written + repeated for value in values] + list(unnamed.values())


@pytest.mark.parametrize("framing", planted.FRAMINGS)
def test_a_secret_is_masked_in_any_framing(framing):
    rng = random.Random(framing)
    for text, values in [each for _ in range(3) for each in planted.documents(rng)]:
        body = json.dumps({"content": planted.FRAMINGS[framing](text)})
        assert planted.leaks(values, json.loads(secrets.mask(body))["content"]) == [], body


def test_no_secret_is_in_the_store_or_an_export_and_the_prompt_is_still_traced(project):
    values = plant(project, random.Random(0))
    assert planted.leaks(values, everything_stored(project).decode("latin-1")) == []
    assert planted.leaks(values, project.ask("show")["reply"]["text"]) == []
    for flags, text in exports(project):
        assert RULE in text and planted.leaks(values, text) == [], flags
    assert project.ask("why", "prompts/soul.md")["verdict"] == "sent"


@pytest.mark.parametrize("seed", range(2, 4))
def test_what_is_exported_from_a_store_of_older_rules_is_masked_by_todays(project, monkeypatch, seed):
    with monkeypatch.context() as patch:
        patch.setattr(secrets, "_find", lambda text, known: [])
        values = plant(project, random.Random(seed))
    assert len(planted.leaks(values, everything_stored(project).decode("latin-1"))) > len(values) * 0.9
    for flags, text in exports(project):
        assert RULE in text and planted.leaks(values, text) == [], flags


def test_a_value_that_is_named_as_a_secret_only_later_is_in_no_export(project):
    value = planted.password(random.Random(0))
    first = user(f"Try {value} on the router.")
    record(project, chat(first, reply="No."), chat(first, said("No."), user(f"But the password is {value}")))
    for choice in ([], ["--request", "1"]):
        assert [flags for flags, text in exports(project, *choice) if value in text] == []


def test_ordinary_settings_stay_readable(project):
    settings = {"PORT": "8080", "MODEL": "claude-sonnet-4-5-20250929", "BASE_URL": "https://eu-west-1.example.com/v1"}
    settings |= {"DATA": "/srv/boats2024/data", "PWD": "/m1/x9K2", "LOG_LEVEL": "debug", "API_KEY": "${OTHER_KEY}"}
    project.write(".env", text := "".join(f"{name}={value}\n" for name, value in settings.items()))
    record(project, chat(user("Print it."), called("read"), returned(text)))
    assert project.ask("show")["blocks"][-1]["text"] == text
