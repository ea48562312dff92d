"""opencode's agents. The main one's text replaces the base prompt; any other's goes only to that agent."""

import os
import re

from promptwire.harnesses.loading.agents import add_agent, read_agent
from promptwire.harnesses.loading.settings import Settings, is_true, mapping, strings
from promptwire.harnesses.loading.survey import Survey
from promptwire.harnesses.opencode.config import Config
from promptwire.model.causes import Loss


def add_opencode_agents(survey: Survey, config: Config) -> None:
    main = next(iter(strings(config.get("default_agent"))), "build")
    for agent in map(read_agent, config.definitions("agent")):
        file, body = agent.file, agent.header.body
        if is_true(agent.header.get("disable")):
            fix = f"remove `disable` from {survey.show(file.path)}"
            survey.skip(file, "agent", "disabled", "its header disables the agent", fix, agent.at("disable"))
        elif agent.name == main and survey.identity.kind == "main":
            survey.add(file, "standing", name=main, body=body)
        else:
            add_agent(survey, file, agent.name, agent.span, (body, len(file.text)))
    for layer in config.files:
        agents = mapping(layer.get("agent")).items()
        prompts = {name: prompt for name, agent in agents for prompt in strings(mapping(agent).get("prompt"))}
        layer.report(survey, bool(prompts))
        for name, prompt in prompts.items():
            _add_prompt(survey, layer, name, prompt, name == main and survey.identity.kind == "main")


def _add_prompt(survey: Survey, layer: Settings, name: str, prompt: str, is_main: bool) -> None:
    folder = os.path.dirname(layer.path)
    included = [survey.workspace.locate(path, folder) for path in re.findall(r"\{file:([^}]+)\}", prompt)]
    for file in survey.find_all([""], included):
        if is_main:
            survey.add(file, "standing", name=name)
        else:
            add_agent(survey, file, name, None, (0, len(file.text)))
    if layer.file and survey.request and not (included or is_main or prompt in survey.instructions):
        reason, fix = f"only the agent {name} is given this prompt", "if every agent needs it, move it to AGENTS.md"
        survey.lose(layer.path, Loss("other-agent", reason, fix, *layer.span("agent", name, "prompt")))
