from functools import partial

from promptwire.lint.losses import hits
from promptwire.lint.rule import Rule

EXPLANATION = """\
The harness refuses the file or a part of it: its injection scanner matches a phrase or an invisible character, the
folder is not trusted, or an import or a link leads outside the project. Innocent text trips scanners too, and one hit
can cost the whole file. The finding points at the offending word.

Reword the phrase, remove the character, or bring the file inside the boundary.
"""

RULE = Rule(
    "blocked",
    "error",
    "A scanner, a trust setting or a boundary refuses the text.",
    EXPLANATION,
    partial(hits, cause="blocked"),
)
