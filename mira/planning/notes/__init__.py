"""Reading a note: what it changes in the rubric, and whether the take that it speaks of can be kept.

`going_back` finds "undo that". `clauses` takes out what only a note can say, by each clause's `gist`, and the request
parser reads the rest. `overruling` drops the earlier items that the new ones go against, and `amending` settles what
becomes of the take.
"""

from mira.planning.notes.overruling import overruled_by

__all__ = ["overruled_by"]
