"""Text that most prompts share. The engine finds each piece in one step, and then neither splits nor hashes its lines.

A row has a prompt's `lines` and their `hashes`; `counts` says how many sampled prompts hold each frequent line.
"""

from collections.abc import Mapping, Sequence

from promptwire.fleet.engines import Row

MOST_PASSAGES = 6
LINE_BREAK = "\\n"
_SHORTEST = 200  # characters
_SAME_COUNT = 0.95


def shared_passages(rows: Sequence[Row], counts: Mapping[int, int]) -> list[str]:
    """Neighbouring lines that are about as frequent as each other, with the line break on each side."""
    saved: dict[str, int] = {}
    for row in rows:
        passages: list[tuple[int, list[str]]] = []
        for line, count in zip(row["lines"][1:-1], (counts.get(key, 0) for key in row["hashes"][1:-1]), strict=True):
            if not passages or min(count, passages[-1][0]) < _SAME_COUNT * max(count, passages[-1][0], 1):
                passages.append((count, []))
            passages[-1][1].append(line)
        texts = ((LINE_BREAK.join(["", *lines, ""]), count) for count, lines in passages if count)
        saved |= {text: len(text) * count for text, count in texts if len(text) >= _SHORTEST}
    return sorted(saved, key=saved.__getitem__, reverse=True)[:MOST_PASSAGES]


def shared_start(rows: Sequence[Row], counts: Mapping[int, int], passages: Sequence[str]) -> str:
    """A frequent first line and the passage after it, as in a prompt that is built to be cached. It needs no search."""
    prompts = [(row["lines"][0], LINE_BREAK.join(row["lines"])) for row in rows if row["hashes"][0] in counts]
    starts = (first + each for each in passages for first, prompt in prompts if prompt.startswith(first + each))
    return next(starts, "")
