"""Assemble prompts that cannot lose a rule.

This module and `promptwire.integrations.*` are the public interface; every other module is private.
Each name is loaded on first use, because every command imports this file.
"""

TYPE_CHECKING = False  # as `typing.TYPE_CHECKING`, without the time that importing `typing` takes

__all__ = [
    "Cut",
    "Fact",
    "Finding",
    "Guarded",
    "Layer",
    "LossError",
    "LossWarning",
    "Prompt",
    "PromptWarning",
    "PromptwireError",
    "Receipt",
    "Skills",
    "Span",
    "Turn",
    "aguard",
    "checkpoint",
    "file",
    "files",
    "guard",
    "layered_prompt",
    "memory",
    "skills",
    "tail",
    "text",
]

if TYPE_CHECKING:
    from promptwire.assemble.budget import LossError, LossWarning
    from promptwire.assemble.checkpoint import checkpoint
    from promptwire.assemble.files import file, files
    from promptwire.assemble.layered import layered_prompt
    from promptwire.assemble.layers import Layer, tail, text
    from promptwire.assemble.memory import Fact, memory
    from promptwire.assemble.prompt import Prompt
    from promptwire.assemble.receipt import Receipt, Span
    from promptwire.assemble.site import PromptWarning
    from promptwire.assemble.skills import Skills, skills
    from promptwire.assemble.turn import Turn
    from promptwire.model.errors import PromptwireError
    from promptwire.model.receipt import Cut
    from promptwire.replies.detectors import Finding
    from promptwire.replies.guard import Guarded, aguard, guard
else:
    # The first import of the private package `text` binds its name here. Get that over with, so that the name
    # stays free for the public function.
    __import__("promptwire.text")
    del globals()["text"]

    _HOMES = {
        "assemble.budget": ("LossError", "LossWarning"),
        "assemble.checkpoint": ("checkpoint",),
        "assemble.files": ("file", "files"),
        "assemble.layered": ("layered_prompt",),
        "assemble.layers": ("Layer", "tail", "text"),
        "assemble.memory": ("Fact", "memory"),
        "assemble.prompt": ("Prompt",),
        "assemble.receipt": ("Receipt", "Span"),
        "assemble.site": ("PromptWarning",),
        "assemble.skills": ("Skills", "skills"),
        "assemble.turn": ("Turn",),
        "model.errors": ("PromptwireError",),
        "model.receipt": ("Cut",),
        "replies.detectors": ("Finding",),
        "replies.guard": ("Guarded", "aguard", "guard"),
    }

    def __getattr__(name):
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(__import__(f"promptwire.{home}", fromlist=names), name)
                return value
        raise AttributeError(f"module 'promptwire' has no attribute {name!r}")

    def __dir__():
        return [*__all__, *(name for name in globals() if name.startswith("__"))]
