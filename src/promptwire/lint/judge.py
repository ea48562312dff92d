"""Asks the user's own model which of a skill's rules must hold on every turn."""

import re
import shlex
import subprocess
from collections.abc import Sequence

from promptwire.lint.document import Document
from promptwire.lint.prose import Sentence
from promptwire.model.errors import PromptwireError
from promptwire.text.display import excerpt
from promptwire.text.secrets import mask

MOST_SENTENCES = 300  # in one question
SECONDS = 300  # for one answer

_QUESTION = """\
An agent loads the skill below only when a task calls for it. Which of its sentences must hold on every turn, even when
the skill is not loaded? Such are the agent's identity, language, tone and general safety rules. A rule about the
skill's own task, tool or output is not one, however strongly it is put. When in doubt, leave a sentence out.

Skill: {name}: {description}

{sentences}

End with one line: "ALWAYS:" and the numbers, or "ALWAYS: none".
"""


def judged(command: str, document: Document) -> list[Sentence]:
    """`command` reads a question on its standard input, and prints the answer."""
    starts = range(0, len(document.sentences), MOST_SENTENCES)
    return [each for at in starts for each in _chosen(command, document, document.sentences[at : at + MOST_SENTENCES])]


def _chosen(command: str, document: Document, sentences: Sequence[Sentence]) -> list[Sentence]:
    listed = "\n".join(f"{number}. {each.text}" for number, each in enumerate(sentences, 1))
    question = mask(_QUESTION.format(name=document.entry.name, description=document.description, sentences=listed))
    fix = "give a command that reads a question on standard input and prints a model's answer"
    try:
        words = shlex.split(command) or [""]
        done = subprocess.run(
            words, input=question, capture_output=True, encoding="utf-8", errors="replace", timeout=SECONDS
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise PromptwireError(f"--judge could not be run ({type(error).__name__})", fix) from None
    answers = re.findall(r"(?im)^\W*ALWAYS:\W*(none|\d(?:[\d, –-]|and )*)", done.stdout)
    if done.returncode or not answers:
        said = excerpt(mask(done.stderr if done.returncode else done.stdout), 200)
        raise PromptwireError(f"--judge gave no answer for {document.path}: {said or 'it printed nothing'}", fix)
    spans = re.findall(r"(\d{1,4})(?: ?[-–] ?(\d{1,4}))?", answers[-1])
    numbers = {number for first, last in spans for number in range(int(first), int(last or first) + 1)}
    return [each for number, each in enumerate(sentences, 1) if number in numbers]
