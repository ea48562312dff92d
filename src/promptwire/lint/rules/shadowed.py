from functools import partial

from promptwire.lint.losses import hits
from promptwire.lint.rule import Rule

EXPLANATION = """\
Several files compete for one slot, or two skills have one name, and the harness takes only the first. Nothing in the
request names the loser, so edits to it change nothing.

If another harness in use reads the file, it is a warning. A link to the winner, a copy of it, or a file that only
points to it is no fault.

Move the text into the file that wins, or remove or rename one of the two.
"""

RULE = Rule("shadowed", "error", "Another file takes this one's slot.", EXPLANATION, partial(hits, cause="shadowed"))
