"""What each deployed file should hold, as a value.

A `Config` and a `Profile` give a `Plan` of `Target`s: each with what its sources render to, and how the file on disk
compares with that and with the last deploy. `status`, `deploy`, the hook, `lint` and `why` all read that one plan.
Everything is read through a `Workspace`, and nothing is written. May import `harnesses`, `sources`, `text` and `model`.
"""
