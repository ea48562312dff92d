"""MCP servers: their source where a setting names it, and their part of a request."""

import re
from collections.abc import Iterator

from promptwire.harnesses.base import Claim
from promptwire.harnesses.description import Servers
from promptwire.harnesses.loading.settings import Settings, is_false, is_true, mapping
from promptwire.harnesses.loading.survey import Survey
from promptwire.model.causes import Loss
from promptwire.model.passage import Place

_IN_PLUGINS = [".mcp.json", "gemini-extension.json"]


def add_servers(survey: Survey, settings: list[Settings], given: list[str]) -> None:
    if (rules := survey.harness.description.servers) is None:
        return
    from promptwire.harnesses.channels.commands import command_of, files_of, holders

    for holder, plugin in holders(survey, settings, [*map(survey.locate, rules.files), *given], _IN_PLUGINS):
        assert holder.file
        for name, setup in mapping(holder.get(*rules.key.split("."))).items():
            at = holder.place(*rules.key.split("."), name)
            claims = list(_claims(survey, rules, name, at))
            survey.supply(holder.file, "mcp", name, claims=claims)
            is_off = is_false(mapping(setup).get("enabled")) or is_true(mapping(setup).get("disabled"))
            for file in files_of(survey, command_of(setup), plugin):
                survey.supply(file, "mcp", name, *_losses(survey, rules, name, at, claims, is_off))


def _tools(rules: Servers, name: str) -> str:
    """A pattern for the start of its tools' names. A plugin's name may stand before the server's."""
    before, _, after = map(re.escape, rules.tool.partition("{}"))
    return before + r"(?:plugin_\w+_)?" + re.sub(r"\W", r"[\\W_]", name) + f"(?:{after}|$)"


def _claims(survey: Survey, rules: Servers, name: str, at: Place) -> Iterator[Claim]:
    heading = rules.heading.replace("{}", re.escape(name))
    for index, block in enumerate(survey.request.blocks if survey.request else ()):
        if block.role == "tools":
            if re.match(_tools(rules, name), block.name):
                yield Claim(index, 0, len(block.text), "mcp", name, at)
        elif heading and block.role != "assistant" and name in block.text and (found := re.search(heading, block.text)):
            yield Claim(index, *found.span(1), "mcp", name, at)


def _losses(survey: Survey, rules: Servers, name: str, at: Place, claims: list[Claim], is_off: bool) -> list[Loss]:
    shown, request = f"{survey.show(at.path)}:{at.line}", survey.request
    if is_off and not claims:
        return [Loss("disabled", f"the server {name} is switched off", f"switch it on at {shown}", at=at)]
    if request is None or any(request.blocks[claim.block].role == "tools" for claim in claims):
        return []
    if any(
        re.search(rf"\b{_tools(rules, name)}\w", text) for text in survey.texts(rules.tool.partition("{}")[0] or name)
    ):
        reason = f"the tools of {name} are listed by name only, until the model searches for one"
        return [Loss("not-triggered", reason, "put what must always be known in the server's instructions")]
    reason = f"the request has nothing from the server {name}, which may be unapproved, failing or slow to start"
    return [] if claims else [Loss("unknown", reason, f"check that the command at {shown} starts it", at=at)]
