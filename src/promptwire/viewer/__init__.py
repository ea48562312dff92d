"""The page that shows recorded requests: served on loopback by `view`, or written as one file by `export --html`.

`static/` is the page, in plain ES modules and CSS with a file per view. `answers` turns the reports into what
each view draws. `server` serves them on demand; `page` works them all out ahead and packs them into the file.
May import everything.
"""
