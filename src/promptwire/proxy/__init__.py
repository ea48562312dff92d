"""The proxy: a thin relay that passes bytes on as they come, and hands a copy of each model call to the writer.

From the bottom up: a `Stream` is a socket (`streams`) or TLS over another stream (`tls`). A `Reader` turns one into
HTTP heads and bodies (`http`). A front door (`forward`, `reverse`) works out which `Origin` each request is for, and
passes it to a `Backend`: the `Relay` to the real server, or `Offline` to the stand-in. `server` runs it in a thread.

Nothing here parses a body or touches the store on the way to a real server; that is the writer's work.
"""
