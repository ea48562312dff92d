"""Files that define an agent or a command: the description is for the main agent, the body for someone else."""

import os
from collections.abc import Iterable
from typing import Any

from promptwire.harnesses.loading.headers import Flaw, Skill, flaw_in, read_skill, remedy
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.files import File
from promptwire.model.passage import Place


def read_agent(file: File) -> Skill:
    agent = read_skill(file, "")
    agent.name = agent.header.text("name") or os.path.basename(file.path).partition(".")[0]
    return agent


def add_agents(survey: Survey, files: Iterable[File], refuses: tuple[Flaw, ...] = (), precedence: str = "") -> None:
    """Markdown definitions, strongest first."""
    winners: dict[str, File] = {}
    for agent in map(read_agent, files):
        file = agent.file
        details: dict[str, Any] = {"name": agent.name, "description": agent.span, "body": agent.header.body}
        if flaw := flaw_in(agent, refuses):
            reason, fix = f"{flaw[2]}, so {survey.title} skips the agent", remedy(survey, agent, flaw[0])
            survey.refuse(file, "agent", Loss("malformed", reason, fix, at=Place(file.path, flaw[1])), **details)
        elif (winner := winners.setdefault(agent.name, file)) is not file:
            shown = survey.show(winner.path)
            reason = f"{shown} defines an agent of the same name{precedence and ': '}{precedence}"
            survey.refuse(file, "agent", Loss("shadowed", reason, f"make the change in {shown}"), **details)
        else:
            add_agent(survey, file, agent.name, agent.span, (agent.header.body, len(file.text)))


def add_agent(
    survey: Survey, file: File, name: str, description: tuple[int, int] | None, body: tuple[int, int], sample: str = ""
) -> None:
    """`sample` is the body's text, where the file holds it escaped."""
    losses = []
    first_lines = [
        line.strip() for line in (sample or file.text[body[0] : body[1]]).split("\n", 12)[:12] if line.strip()
    ]
    speaking = bool(first_lines) and max(first_lines, key=len)[:200] in survey.instructions
    if survey.request and not speaking:
        standing = survey.show(survey.standing_file())
        reason = f"only the agent {name} is given this text"
        losses.append(Loss("other-agent", reason, f"if every agent needs it, move it to {standing}", *body))
    if description and survey.request and survey.identity.kind == "sub-agent":
        start, end = description
        if not survey.texts(file.text[start:end][:40]):
            reason = "an agent's description goes to the agent that may start it"
            fix = f"repeat the text in the instructions in {survey.show(file.path)}"
            losses.append(Loss("other-agent", reason, fix, start, end))
    trigger = f"the agent {name} is started"
    survey.add(file, "agent", *losses, trigger=trigger, name=name, description=description, body=body[0])


def add_commands(survey: Survey, files: Iterable[File]) -> None:
    """Prompts that a person calls by name."""
    for file in files:
        command = read_agent(file)
        trigger = f"a person types /{command.name}"
        survey.add(file, "rule", trigger=trigger, name=command.name, body=command.header.body)
