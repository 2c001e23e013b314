"""Reading a request: free text in, stated rubric items out, with no model.

Pasted lyrics are set aside (`lyrics`). Scanners find every value that could be a check (`scanning` lists them). The
text is cut into phrases around them (`splitting`). Each phrase then decides which of its values hold for the whole
piece (`readings`), or for a span of it (`times`, `spans`). What is left of it becomes wishes (`wishes`), or is
reported (`unused`).
"""

from mira.planning.parser.reader import read_request, unused_words

__all__ = ["read_request", "unused_words"]
