"""Agents whose prompts are in their own installed package."""

import subprocess
import sys

import pytest

from tests.real import agents
from tests.support.asking import spans

SMOLAGENTS = """from smolagents import CodeAgent, OpenAIModel
CodeAgent(tools=[], model=OpenAIModel("gpt-4.1"), max_steps=1).run("Say hello.")
"""


def smolagents(project):
    agent, folder = agents.Agent("smolagents", "smolagents[openai]", "1.26.0", ()), agents.CACHE / "smolagents"
    if subprocess.call([folder / "bin/python", "-c", "import smolagents, openai"] if folder.exists() else ["false"]):
        agents.install_from_pypi(agent, folder)
    return [folder / "bin/python", project.write("agent.py", SMOLAGENTS)]


@pytest.mark.parametrize("name", ["aider", "smolagents"])
def test_blame_traces_the_system_prompt_to_a_line(project, name):
    command = smolagents(project) if name == "smolagents" else [*agents.prepare(project, name), "Say hello."]
    project.track()
    agents.run_isolated(project, "promptwire", "run", "--offline", "--", *command)
    system = [(span, len(text)) for span, text in spans(project, 1) if span.role == "system"]
    share = sum(size for span, size in system if span.line and span.channel == "package") / sum(n for _, n in system)
    print(name, f"{share:.1%}", file=sys.stderr)
    assert share >= 0.9
