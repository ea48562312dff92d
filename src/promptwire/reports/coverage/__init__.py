"""Code coverage for prompts: for each line of each source, the share of requests that held it.

`holding` works out what one block holds, and `scan` does so once for each distinct block, into a `ledger` that the
store keeps. `tally` counts from the ledger, `reasons` asks `why` about a few requests, and `measure.coverage` makes
a `report.Coverage` of it all.
"""
