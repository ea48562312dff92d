"""The ways into a prompt other than a file: flags, hooks, MCP servers, and settings that name a file.

All is read from settings, scripts and the request. Nothing of the user's is run.
"""
