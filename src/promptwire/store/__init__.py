"""One SQLite database of recorded requests, with the files that stood around them.

`Store` is the way in, and is a `model.history.History`. `database` opens the file and `migrations` shapes it;
`chains`, `snapshots` and `notes` each keep one kind of thing. May import `wire`, `text` and `model`.
"""
