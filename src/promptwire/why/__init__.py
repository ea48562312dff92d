"""Turns a trace and other evidence into a verdict. One file per cause and per warning.

May import `trace` and the packages below it.
"""
