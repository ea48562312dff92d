from promptwire.harnesses import registry
from promptwire.model.request import Block, Request
from promptwire.sources.disk import Disk


def request(system="", *turns, tools=(), headers=None, **more):
    """A turn is a user's text, or a block."""
    blocks = [Block("system", system)] if system else []
    blocks += [Block("tools", name, "tool-definition", name) for name in tools]
    blocks += [Block("user", turn) if isinstance(turn, str) else turn for turn in turns]
    return Request("test", "model", tuple(blocks), headers=headers or {}, **more)


def disk(project):
    return Disk(str(project.cwd), project.env)


def survey(project, name, sent=None):
    return {entry.path: entry for entry in registry.named(name).survey(disk(project), sent)}


def losses(project, name, path, sent=None):
    return survey(project, name, sent)[str(project.path(path))].losses


def causes(project, name, path, sent=None):
    return [loss.cause for loss in losses(project, name, path, sent)]


def lost_text(project, path, loss):
    return disk(project).file(str(project.path(path))).text[loss.start : loss.end]


def skill(name, description, more=""):
    return f"---\nname: {name}\ndescription: {description}\n{more}---\nSteps.\n"


def skill_list(*items):
    tags = "<skill><name>{}</name><description>{}</description><location>{}</location></skill>\n"
    return "<available_skills>\n" + "".join(tags.format(*item) for item in items) + "</available_skills>"
