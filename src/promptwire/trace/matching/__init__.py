"""Ties the text of a block to the sources that hold it. All offsets here are in folded text.

`source` cuts a passage into units (lines and sentences), the least that can count as having arrived.
`clauses` says which documents take part in a block, and `index` where their units may start in it.
`runs` grows each such seed as far as the two texts agree, and `brief` finds texts too short to have a seed.
`alignment` puts these together for each document by itself, so that no other file can change what it finds.
`attribution` settles which source gets a stretch that several hold.
"""
