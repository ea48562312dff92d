"""Traces that are kept in ClickHouse or in files: sorted into kinds by the engine, and judged here by one example each.

A kind is the spans that have the same frequent lines, the same lines of the project, and the same release.
"""
