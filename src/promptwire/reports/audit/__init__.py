"""Which agent gets which instruction file: the table, what a change does to it, and how to mend the most."""
