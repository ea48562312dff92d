"""`promptwire test`: runs each `[[test]]` against the stand-in, and checks the requests that it made.

`runner` runs one, in a `scratch` home or the real one. `checks` judges the record. `junit` writes the report.
"""
