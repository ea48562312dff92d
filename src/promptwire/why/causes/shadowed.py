"""Another source took its slot."""

from promptwire.why.inquiry import Finding, Inquiry


def examine(inquiry: Inquiry) -> Finding | None:
    # Nothing in a request names the loser of a slot, so only a harness's rules or a receipt can.
    return inquiry.told("shadowed")
