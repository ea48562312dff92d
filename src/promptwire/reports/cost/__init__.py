"""What recorded traffic costs.

`ledger` counts each request's tokens by source. `report` adds those up, `breaks` finds where a prompt cache was
lost, `divergence` says what changed there, and `edit` prices a change to the sources. Tokens by source are always
estimates; totals and money use the provider's own counts where there are any.
"""
