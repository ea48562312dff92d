"""How many worksheets and other replies of guard_replies.txt the guard flags, with and without `question`."""

from pathlib import Path

import promptwire

rows = [line.split("|") for line in Path(__file__).with_name("guard_replies.txt").read_text("utf-8").splitlines()[1:]]
for with_question in (True, False):
    for wanted in ("worksheet", "other"):
        found = [
            bool(promptwire.guard(reply.replace(" / ", "\n"), question=question * with_question).findings)
            for label, question, reply in rows
            if label == wanted
        ]
        print(f"{'with' if with_question else 'without'} the question: flagged {sum(found)} of {len(found)} {wanted}")
