"""Worksheet voice: a person tells of a trouble, and gets coping steps under headings.

The layout is told by its marks. Whether it answers a personal matter that called for none is told by two linear
models, one for the reply and one for the question. They go by words, and by shape where the words are strange to them.
benchmarks/fit_worksheets.py fits their weights.
"""

import json
from functools import cache
from math import fsum, sqrt
from pathlib import Path
from typing import Literal

from promptwire.replies.asking import wants_layout
from promptwire.replies.detectors import Context, Finding, without_code
from promptwire.replies.layout import MOST_CHARACTERS, is_laid_out
from promptwire.replies.signs import shapes, stems

WEIGHTS = Path(__file__).with_name("worksheet_weights.json")
# Logarithms. Both are above even, so that a reply in doubt stands; a reply alone is weaker evidence.
LEAST_ODDS, LEAST_ODDS_ALONE = 0.2, 0.7
MOST_FROM_REPLY = 2.0  # steps that were asked for may read just like a worksheet, so the question can outweigh them
FAMILIAR = 0.25  # the share of a text's stems that have a weight, below which its shape starts to count
FINDING = Finding(
    "worksheet", "It reads like a worksheet. Answer as one person to another, in plain prose: no list, no headings."
)


def worksheet(reply: str, context: Context) -> Finding | None:
    if not is_laid_out(without_code(reply[:MOST_CHARACTERS])) or (is_wanted := wants_layout(context.question)):
        return None
    odds = _log_odds("reply", reply)
    if not context.question.strip():
        return FINDING if odds > LEAST_ODDS_ALONE else None
    asked = _log_odds("question", context.question)
    odds = min(odds, MOST_FROM_REPLY) + (max(asked, 0) if is_wanted is False else asked)
    return FINDING if odds > LEAST_ODDS else None


def _log_odds(part: Literal["reply", "question"], text: str) -> float:
    weights, found = _weights()[part], stems(text)
    known, count = [weights[stem] for stem in found if stem in weights], max(len(found), 1)
    strangeness = max(0, 1 - len(known) / count / FAMILIAR)
    by_shape = fsum(weights.get(shape, 0) for shape in shapes(text)) if strangeness else 0
    return fsum(known) / sqrt(count) + strangeness * by_shape


@cache
def _weights() -> dict[str, dict[str, float]]:
    weights: dict[str, dict[str, float]] = json.loads(WEIGHTS.read_bytes())
    return weights
