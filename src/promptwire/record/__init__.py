"""How requests get into the store and out again: the proxy, the stand-in model, importers, export and replay.

Everything that is stored passes through `recorder.Recorder`. May import `reports` and the packages below it.
"""
