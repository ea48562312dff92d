"""Follows the manual: its commands and Python blocks run in a project with recorded traffic, and its links resolve.

The blocks that need a framework run in `real/frameworks/test_docs.py`.
"""

import json
import re
import sys
import tomllib

import pytest
import yaml

from promptwire.cli.main import COMMANDS, Parser, command_module
from tests.support import manual
from tests.support.manual import PAGES, ROOT, blocks, name_of
from tests.support.recording import said, system, user

# These need a real agent, a key, a browser or the network, or serve until they are stopped. They are only parsed.
NOT_RUN = re.compile(
    r"--prove|\b(?:claude|hermes|pytest|pipx?|npx|uv|git clone|dev\.py|benchmarks/"
    r"|agent\.py|promptwire (?:view|proxy|test))"
)
SOUL = "You assist the crew of the catamaran Kestrel.\nBe brief.\nNever guess a tide.\nGive depths in metres.\n"
FILES = {
    "SOUL.md": SOUL,
    "prompts/system.md": "You answer the phone for {{ caller }}.\n",
    "prompts/noisy.md": "The line is noisy, so spell out names.\n",
    "skills/navigator/SKILL.md": "---\nname: navigator\ndescription: Plans a passage.\n---\nCheck the tide first.\n",
}
# What the pages leave to the reader's own program.
READERS_PROGRAM = """
import json, urllib.request
import pytest
import promptwire as pw

history = [{"role": "user", "content": "Hello?"}]
spec = {"system_prompt": "You handle refunds."}
question, reply = "Who is this?", "As an AI, I answer the phone."

def ask_model(request):
    return "I answer the phone."

def take_a_call(question):
    prompt = pw.Prompt("You answer the phone.", pw.tail("After calling end_call, say nothing."))
    for each in (prompt, prompt.mode(pw.file("prompts/noisy.md"))):
        messages = each.render().messages([{"role": "user", "content": question}])
        tools = [{"type": "function", "function": {"name": "line_is_noisy"}}]
        body = json.dumps({"model": "m", "messages": messages, "tools": tools}).encode()
        urllib.request.urlopen("https://api.openai.com/v1/chat/completions", body).close()
"""


def pages_with(found):
    return pytest.mark.parametrize("page", [page for page in PAGES if found(page)], ids=name_of)


def runnable_lines(page):
    is_example = "examples" in page.relative_to(ROOT).parts  # each has a test of its own, in its own project
    return [] if is_example else [line for line in manual.shell_lines(page) if not NOT_RUN.search(line)]


def plain_python(page):
    return [block for block in blocks(page, "python") if "promptwire.integrations" not in block]


def parser_for(name):
    assert name in COMMANDS
    parser = Parser(prog=f"promptwire {name}", allow_abbrev=False)
    command_module(name).configure(parser)
    return parser


@pytest.fixture
def boat(project):
    for name, text in FILES.items():
        project.write(name, text)
    return project


def import_a_conversation(project):
    messages = [system(SOUL), user("how deep is it here?"), said("Four metres."), user("And at low water?")]
    url = "https://api.openai.com/v1/chat/completions"
    calls = [{"url": url, "body": {"model": "gpt-4o", "messages": messages[:end]}} for end in (2, 4)]
    assert project.promptwire("import", "-", input="\n".join(map(json.dumps, calls))).returncode == 0


@pages_with(runnable_lines)
def test_commands_run(page, boat):
    import_a_conversation(boat)
    for name, text in re.findall(r"(?s)as `([\w.]+)`:\n\n```\w+\n(.*?)```", page.read_text("utf-8")):
        boat.write(name, text)
    for line in runnable_lines(page):
        done = boat.call("sh", "-c", line.replace("promptwire replay", "promptwire replay --dry-run"))
        report = f"$ {line}\n{done.stdout}{done.stderr}"
        assert done.returncode in ((0, 1) if manual.promptwire_calls(line) else (0,)), report
        assert "Traceback" not in done.stderr and "error:" not in done.stderr, report


@pages_with(lambda page: manual.shell_lines(page) or manual.transcript_lines(page))
def test_commands_parse_and_their_scripts_exist(page):
    for line in manual.shell_lines(page) + manual.transcript_lines(page):
        for name, *arguments in manual.promptwire_calls(line):
            if name != "--version" and "--help" not in (name, *arguments):
                parser_for(name).parse_args(
                    arguments[: arguments.index("--")] if {"--prove", "--"} <= {*arguments} else arguments
                )
        for path in re.findall(r"(?<!\S)(?:(?:benchmarks|tests)/[a-z_/.]+|dev\.py)", line):
            assert (ROOT / path).exists(), line


@pages_with(lambda page: "`promptwire " in manual.prose(page))
def test_commands_and_flags_named_in_prose_exist(page):
    for name, rest in re.findall(r"`promptwire ([a-z]+)([^`]*)`", manual.prose(page)):
        usage = parser_for(name).format_help()
        for flag in re.findall(r"(?<!\S)--[a-z][a-z-]*", rest.partition(" -- ")[0]):
            assert re.search(rf"{flag}(?![\w-])", usage), f"promptwire {name} has no {flag}"


@pages_with(plain_python)
def test_python_runs(page, boat):
    code = "\n".join(plain_python(page))
    script = boat.write("test_page.py", READERS_PROGRAM + code)
    runner = ("-m", "pytest", "-q") if "def test_" in code else ("-W", "error")
    done = boat.call(sys.executable, *runner, script)
    assert done.returncode == 0, done.stdout + done.stderr


@pages_with(lambda page: blocks(page, "toml", "json", "yaml"))
def test_data_parses(page):
    for language, load in (("toml", tomllib.loads), ("json", json.loads), ("yaml", yaml.safe_load)):
        assert all(map(load, blocks(page, language)))


@pages_with(manual.relative_links)
def test_links_resolve(page):
    broken = []
    for link in manual.relative_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in manual.anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_readme_leads_to_every_page():
    linked = {link.partition("#")[0] for link in manual.relative_links(ROOT / "README.md")}
    assert {name_of(page) for page in ROOT.glob("docs/*.md")} <= linked
