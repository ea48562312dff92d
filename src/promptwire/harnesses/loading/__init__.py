"""What harnesses have in common: precedence, caps, imports, skills, sub-agents, settings and look-alike files.

A harness fills in a `Survey`, with these helpers and its own rules.
May import `harnesses.base`, `sources`, `text` and `model`.
"""
