"""A platform, a missing program or a setting switches it off."""

from promptwire.why.inquiry import Finding, Inquiry


def examine(inquiry: Inquiry) -> Finding | None:
    # Switches leave no trace in a request, so only a harness's rules or a receipt can show one.
    return inquiry.told("disabled")
