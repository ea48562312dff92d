from functools import partial

from promptwire.lint.losses import hits
from promptwire.lint.rule import Rule

EXPLANATION = """\
The file or the skill's description is over the harness's cap, and the rest is cut, often in mid-sentence and with no
sign. The finding points at the line of the cut. A shortened description is a warning: the skill still loads, but the
model chooses it by less than you wrote.

Where the cap depends on the model, the smallest is assumed until a recorded request shows otherwise.

Shorten the text, move part of it into a skill, or raise the cap where the harness has a setting for it.
"""

RULE = Rule("truncated", "error", "The text is longer than its own cap.", EXPLANATION, partial(hits, cause="truncated"))
