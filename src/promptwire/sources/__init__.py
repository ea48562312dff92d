"""Reading what people wrote: files on disk, front matter, data files, string literals and git history.

May import `text` and `model`.
"""
