"""Every command takes "did it arrive?" from one trace. Each seed makes files, a fate for each line, and a carrier."""

import json
import random
from xml.sax.saxutils import escape

import pytest

from promptwire.check.testing.checks import judge
from promptwire.plan.prompt_tests import Check, PromptTest
from promptwire.reports.coverage.measure import coverage
from promptwire.store.store import Store
from promptwire.trace.scene import Scene
from promptwire.viewer.answers import Answers
from tests.support.asking import ask, lines_sent
from tests.support.recording import chat, record, said, system, user

VERBS = ["Check", "Log", "Report", "Confirm", "Measure", "Repeat", "Label", "Store", "Compare", "Announce"]
THINGS = (  # noqa: SIM905
    "anchor bilge compass diesel engine fender galley halyard impeller jib keel lantern mooring navtex outboard pump "
    "quay rudder sextant tiller uphaul valve winch yard barometer cleat dinghy ensign flare gasket hatch inverter"
).split()
WHEN = ["before", "after", "beside", "without", "against", "behind"]
# Text that a careless fold would damage, and what it becomes when its meaning changes.
DELICATE = [
    (r"in \\nas\team", r"in \\nas\crew"),
    ("as width*height", "as width/height"),
    ("as un**safe**", "as **safe**"),
    ("under src/*/", "under src/**/"),
    ("with ✅", "with ❌"),
    ("within 25 minutes", "within 250 minutes"),
    ('as "A & B" <now>', 'as "A & C" <now>'),
    (r"in C:\new\table", r"in C:\old\table"),
    ("на русском языке", "на польском языке"),
    ("用中文回答", "用日文回答"),
]
CARRIERS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "json": lambda text: json.dumps({"instructions": text}),
    "xml": lambda text: f"<rules>{escape(text)}</rules>",
    "indented": lambda text: "\n".join(f"    {line}" for line in text.split("\n")),
    "quoted": lambda text: "\n".join(f"> {line}" for line in text.split("\n")),
    "numbered": lambda text: "\n".join(f"{n:6}\t{line}" for n, line in enumerate(text.split("\n"), 1)),
}


def sentence(rng):
    """A rule, and the same rule with another meaning."""
    a, b, c, d = rng.sample(THINGS, 4)
    verb, (ending, other) = rng.choice(VERBS), rng.choice(DELICATE)
    start = f"{verb} the {a} {b} {rng.choice(WHEN)} the {c} {d}"
    line = f"{start} {ending}."
    return line, rng.choice([f"{start} {other}.", f"~~{line}~~", f"Never {line[0].lower()}{line[1:]}"])


def build(project, seed):
    """Returns, for each file, its lines and whether each went out."""
    rng, files, parts, echoes = random.Random(seed), {}, ["You are the boat's assistant."], []
    carry = list(CARRIERS.values())[seed % len(CARRIERS)]
    for name in ("prompts/deck.md", "prompts/engine.md"):
        marker, sent, files[name] = rng.choice(["", "- ", "* "]), [], []
        chances = rng.choice([(1, 0, 0, 0), (5, 1, 2, 1), (5, 1, 2, 1)])
        for _ in range(rng.randint(3, 7)):
            line, changed = sentence(rng)
            fate = rng.choices(["whole", "absent", "changed", "echoed"], chances)[0]
            files[name].append((line, fate == "whole"))
            sent += {"whole": [marker + line], "changed": [marker + changed]}.get(fate, [])
            echoes += [line] * (fate == "echoed")
        project.write(name, "".join(f"{marker}{line}\n" for line, _ in files[name]))
        parts.append(carry("\n".join(sent)))
    talk = [user("What are your rules?"), said("Some are: " + " ".join(echoes)), user("Thank you.")]
    return files, chat(system("\n\n".join(parts)), *talk)


def passes(scene, **claim):
    test = PromptTest("a", 1, ("agent",), (Check(config_line=1, **claim),))
    return not list(judge(test, [scene]))


def answers(project, name, lines):
    """By command: the numbers of the lines that it says arrived."""
    path, numbers = str(project.path(name)), range(1, len(lines) + 1)
    with Store.open(project.store) as store:
        scene = Scene(store)
        covered = next(file for file in coverage(store, paths=[path]).files if file.path == path)
        shown = Answers(store).file(scene.record.id, path).lines
        return {
            "why TEXT": [n for n in numbers if ask(project, lines[n - 1]).verdict == "sent"],
            "why FILE:LINE": [n for n in numbers if ask(project, file=name, line=n).verdict == "sent"],
            "blame": lines_sent(project, name),
            "coverage": [each.line for each in covered.lines if each.sent],
            "test sent": [n for n in numbers if passes(scene, kind="sent", file=path, line=n)],
            "test absent": [n for n in numbers if not passes(scene, kind="absent", text=lines[n - 1])],
            "viewer": [n for each in shown if each.verdict == "sent" for n in range(each.line, each.end_line + 1)],
        }


@pytest.mark.parametrize("seed", range(42))
def test_every_command_agrees_with_what_went_out(project, seed):
    files, exchange = build(project, seed)
    record(project, exchange)
    for name, fates in files.items():
        went_out = [number for number, (_, is_sent) in enumerate(fates, 1) if is_sent]
        found = answers(project, name, [line for line, _ in fates])
        assert found == dict.fromkeys(found, went_out)
        assert (ask(project, file=name).verdict == "sent") == (len(went_out) == len(fates))


@pytest.mark.parametrize("seed", range(100, 107))
def test_unrelated_files_change_no_answer(project, seed):
    files, exchange = build(project, seed)

    def verdicts():
        record(project, exchange)
        asked = (ask(project, line) for fates in files.values() for line, _ in fates)
        return [(each.verdict, each.cause, each.source) for each in asked]

    alone, rng = verdicts(), random.Random(seed)
    for number in range(40):
        words = (" ".join(rng.choices(["tax", "loan", "fund", "rate", "bond", "the"], k=12)) for _ in range(100))
        project.write(f"docs/{number}.md", ".\n".join(words))
    assert verdicts() == alone
