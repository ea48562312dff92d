"""`why --prove`: experiments on a copy of the project, until one change makes the text arrive."""
