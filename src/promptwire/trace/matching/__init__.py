"""Ties the text of a block to the sources that hold it.

`source` cuts a passage into units (lines and sentences), the least that can count as having arrived.
`index` finds where units may start in a block, `runs` grows each such seed as far as the two texts agree,
and `matcher` settles which source gets a stretch that several hold. `brief` fills the gaps with short literals.
All offsets here are in folded text.
"""
