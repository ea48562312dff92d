"""The files around a request: which are read, and how much of each is stored.

`watcher` reads them and notices changes. `keeping` decides between text, checksum and nothing.
"""
