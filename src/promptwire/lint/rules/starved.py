from functools import partial

from promptwire.lint.losses import hits
from promptwire.lint.rule import Rule

EXPLANATION = """\
Several files or descriptions share one budget, which is spent in order, and too little is left for this one. The
finding names the files that used it. A skill that loses its description this way is a warning.

Shorten the files that come before it, or raise the budget where the harness has a setting for it.
"""

RULE = Rule("starved", "error", "Other files use up a shared budget.", EXPLANATION, partial(hits, cause="starved"))
