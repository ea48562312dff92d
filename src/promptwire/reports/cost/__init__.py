"""What recorded traffic costs.

`ledger` prices each request, `totals` shares that out by source and `report` averages it. `breaks` finds where a
prompt cache was lost, `divergence` says what changed there, and `edit` prices a change to the sources. Tokens by
source are always estimates; totals and money use the provider's own counts where there are any.
"""
