"""One file or package per harness: how to recognise its requests, and what it loads, cuts and skips.

The same description serves `why`, `lint` and `deploy`. It only finds files and explains an absence;
a recorded request outranks it. `loading/` holds what harnesses have in common, and `registry` lists them.
May import `wire`, `sources`, `text` and `model`.
"""
