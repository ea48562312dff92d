"""How sure a count of replies lets one be."""

from math import comb, sqrt

_Z = 1.959964  # for 95%
SIGNIFICANT = 0.05


def interval(hits: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval, which stays honest at none and at all."""
    middle, spread = hits + _Z**2 / 2, _Z * sqrt(hits * (count - hits) / count + _Z**2 / 4)
    return max((middle - spread) / (count + _Z**2), 0), min((middle + spread) / (count + _Z**2), 1)


def p_value(hits: int, count: int, other_hits: int, other_count: int) -> float:
    """Fisher's exact test, two-sided: how often chance alone would split the hits this unevenly."""
    total = hits + other_hits
    ways = [comb(count, first) * comb(other_count, total - first) for first in range(min(count, total) + 1)]
    return sum(each for each in ways if each <= ways[hits]) / sum(ways)
