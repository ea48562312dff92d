"""The values of the domain: requests, files, passages, causes and verdicts.

Imports nothing from the other packages.
"""
