"""The reply guard: detectors find a bad habit, one rewrite may mend it, and the reply's facts must survive.

All of it is deterministic but the rewrite, which the caller supplies. May import `text` and `model`.
"""
