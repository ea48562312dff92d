"""Each description against its agent. `python3 dev.py harnesses` also checks the slow ones."""

import pytest

from tests.real.descriptions import check


@pytest.mark.parametrize(
    "name", ["claude-code", "codex", "qwen", "pi", "cline", "kilo", "continue", "kimi", "crush", "vibe"]
)
def test_what_is_described_is_what_arrives(tmp_path, name):
    differences, rounds = check(name, tmp_path)
    assert differences == []
    assert rounds[0]
