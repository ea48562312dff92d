"""Compares two requests by source and line: what left, changed, entered or moved.

Blocks are aligned first, so that unchanged history is never traced. `rows` cuts the other blocks into lines with
their sources, `align` pairs those, and `compare` makes the report.
"""
