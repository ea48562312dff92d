"""Reads the agents' own logs, and never writes them. `finding` lists a project's; each reader rebuilds requests."""
