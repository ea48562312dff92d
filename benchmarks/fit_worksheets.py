"""Fits the worksheet detector's weights to worksheets/training, and writes them into the package.

The exchanges are model-written and model-labelled. One with no reply teaches only the model of questions. Steps for
coping that were asked for are left out of the model of replies, since only the question tells them from a worksheet.
"""

import json
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from promptwire.replies.signs import shapes, stems
from promptwire.replies.worksheet import WEIGHTS

KEPT = {"reply": 16_000, "question": 10_000}  # stems
FREEDOM = 20  # the inverse of the penalty on large weights


def regress(rows, wanted, freedom, kept, scaled):
    """Logistic regression. If `scaled`, a sign counts for more the more lopsided its counts are."""
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(rows)
    with_, without = (np.asarray((table[side] > 0).sum(0)).ravel() + 0.5 for side in (wanted, ~wanted))
    scale = np.abs(np.log(with_ / with_.sum() / (without / without.sum()))) ** scaled * (with_ + without >= 3)
    model = LogisticRegression(C=freedom, class_weight="balanced", fit_intercept=False, max_iter=2_000)
    weights = model.fit(table.multiply(scale).tocsr(), wanted).coef_[0] * scale
    chosen = sorted(np.argsort(-np.abs(weights), kind="stable")[:kept])
    return {vectorizer.feature_names_[at]: round(float(weights[at]), 1) for at in chosen}


def fit(exchanges, part):
    wanted = np.array([each["kind"] == "worksheet" for each in exchanges])
    by_stems = [dict.fromkeys(found, max(len(found), 1) ** -0.5) for found in (stems(each[part]) for each in exchanges)]
    whole = np.array([bool(each["reply"]) for each in exchanges])
    by_shapes = [dict.fromkeys(shapes(each[part]), 1) for each in exchanges if each["reply"]]
    return regress(by_shapes, wanted[whole], 1, None, False) | regress(by_stems, wanted, FREEDOM, KEPT[part], True)


files = sorted(Path(__file__).with_name("worksheets").glob("training/*.jsonl"))
exchanges = [json.loads(line) for file in files for line in file.read_text("utf-8").splitlines()]
answered = [each for each in exchanges if each["reply"] and each["kind"] != "asked-coping"]
fitted = {"reply": fit(answered, "reply"), "question": fit(exchanges, "question")}
WEIGHTS.write_text(json.dumps(fitted, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")
