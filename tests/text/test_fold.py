import html
import json
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from promptwire.text.fold import Folded, fold
from promptwire.text.phrases import Phrase

RULE = 'Don\'t say "hello" if the depth is < 3 m & falling.\nUse the C:\\tides folder — café, 船, 😀.'
noisy_text = st.text(st.sampled_from([*"ab1 \n\t\r\\nu0&;amp>*`'\"{}:|“é船\u200c\u0301…"]), max_size=40)


@pytest.mark.parametrize(
    "transport",
    [
        lambda text: json.dumps(text)[1:-1],
        lambda text: json.dumps(json.dumps(text)[1:-1])[1:-1],
        html.escape,
        lambda text: html.escape(html.escape(text)),
        lambda text: textwrap.fill(text, 30),
        lambda text: textwrap.indent(text, "    "),
        lambda text: textwrap.indent(text, "> "),
        lambda text: "\n".join(f"{number:>4}\t{line}" for number, line in enumerate(text.split("\n"), 1)),
        lambda text: "\n".join(f"{number}: {line}" for number, line in enumerate(text.split("\n"), 41)),
        lambda text: text.replace("\n", "\r\n").replace("'", "’").replace("é", "e\u0301"),
    ],
)
def test_transport_folds_away(transport):
    assert fold(transport(RULE)) == fold(RULE)


@pytest.mark.parametrize(
    ("asked", "sent"),
    [
        ("5 knots", "Reef at 15 knots."),
        ("5 knots", "Reef at 2.5 knots."),
        ("5 degrees", "Stop at -5 degrees."),
        ("Reef at 2", "Reef at 2.5 knots."),
        ("Depth < 3 m", "Depth > 3 m"),
        ("You can", "You can't anchor."),
        ("404: retry", "Codes:\n500: retry"),
        ("Anchor here.", "Never Anchor here."),
        ("使用表情符号。", "不要使用表情符号。"),
        ("2*3", "23"),
    ],
)
def test_meaning_does_not_fold_away(asked, sent):
    assert not Phrase(fold(asked)).is_in(sent)
    assert Phrase(fold(sent)).is_in(sent)


@given(noisy_text)
def test_offsets_stay_in_order_and_inside_the_original(text):
    folded = Folded(text)
    starts = [folded.start(offset) for offset in range(len(folded.text))]
    assert starts == sorted(starts)
    assert all(0 <= start < folded.end(offset + 1) <= len(text) for offset, start in enumerate(starts))
    forwards = [folded.offset(offset) for offset in range(len(text) + 1)]
    assert forwards == sorted(forwards)
    assert forwards[-1] == len(folded.text)


@given(noisy_text, noisy_text)
def test_a_word_maps_back_to_itself(before, after):
    text = f"{before} Kestrel {after}"
    folded = Folded(text)
    at = folded.text.index("Kestrel")
    assert text[folded.start(at) : folded.end(at + 7)] == "Kestrel"
