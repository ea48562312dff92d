"""Layers in, text and a receipt out.

A `Prompt` holds `Layer`s. Each layer renders to `Part`s, and a `Turn` joins them with the tail last.
Under `promptwire run`, receipts and checkpoints go to the spool; otherwise nothing here writes anything.
May import `sources`, `text` and `model`, and never the store.
"""
