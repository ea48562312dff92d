"""The one comparison of sources with a request. Every answer about what arrived is read from its `Trace`.

May import `plan`, `harnesses`, `wire`, `sources`, `text` and `model`.
"""
