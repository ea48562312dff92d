"""Text tools: folding, templates, token counts and masking.

May import `model`.
"""
