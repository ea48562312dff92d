"""Providers' formats, converted at the border. No provider's field name is used outside this package.

`registry` is the way in: it finds the `Format` of an `Exchange`, parses it, and words the stand-in's answer.
`formats/` has one file per format. `sockets` follows a WebSocket, `held` rebuilds history that the server keeps,
and `credentials` removes keys. Everything takes values and returns values. Imports only `text` and `model`.
"""
