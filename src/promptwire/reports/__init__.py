"""Answers about many requests: coverage, diff, cost, the timeline and the diagram.

They format traces and decide nothing about what arrived. May import `why` and the packages below it.
"""
