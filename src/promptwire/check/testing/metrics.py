"""Test outcomes in Prometheus's text format."""

import time
from collections.abc import Callable, Sequence

from promptwire.check.testing.runner import Outcome

_GAUGES: dict[str, tuple[str, Callable[[Outcome], int]]] = {
    "passed": ("1 if the test passed.", lambda outcome: int(outcome.passed)),
    "requests": ("Requests that were judged.", lambda outcome: outcome.requests),
    "lost_requests": (
        "Recorded requests that broke a claim.",
        lambda outcome: outcome.reach.lost if outcome.reach else 0,
    ),
    "undecided_requests": (
        "Recorded requests too incomplete to judge.",
        lambda outcome: outcome.reach.undecided if outcome.reach else 0,
    ),
}
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})


def prometheus_text(outcomes: Sequence[Outcome]) -> bytes:
    lines = []
    for name, (meaning, value) in _GAUGES.items():
        lines += [f"# HELP promptwire_test_{name} {meaning}", f"# TYPE promptwire_test_{name} gauge"]
        lines += [
            f'promptwire_test_{name}{{test="{each.name.translate(_ESCAPES)}"}} {value(each)}' for each in outcomes
        ]
    lines += ["# TYPE promptwire_test_time_seconds gauge", f"promptwire_test_time_seconds {time.time():.0f}", ""]
    return "\n".join(lines).encode("utf-8", "replace")
