"""How many of the replies in worksheets/held_out.jsonl the guard takes for worksheets, with and without `question`.

They are model-written and model-labelled, and were written after the weights were fitted. Never fit or adjust on them.
"""

import json
from pathlib import Path

import promptwire

FOLDER = Path(__file__).with_name("worksheets")
rows = [json.loads(line) for line in (FOLDER / "held_out.jsonl").read_text("utf-8").splitlines()]
taught = {file.stem for file in FOLDER.glob("training/*.jsonl")}


def flagged(chosen, with_question):
    found = (
        promptwire.guard(row["reply"], question=row["question"] if with_question else "", detectors=["worksheet"])
        for row in chosen
    )
    return f"{sum(bool(each.findings) for each in found)} of {len(chosen)}"


for name, is_taught in (("taught languages", True), ("other languages", False)):
    part = [row for row in rows if (row["language"] in taught) == is_taught]
    sheets, others = ([row for row in part if (row["kind"] == "worksheet") == wanted] for wanted in (True, False))
    for with_question in (True, False):
        manner = "with" if with_question else "without"
        caught, false = flagged(sheets, with_question), flagged(others, with_question)
        print(f"{name}, {manner} the question: {caught} caught, {false} false alarms")
