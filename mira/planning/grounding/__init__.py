"""Finding out what a request's names, scenes and reference recording mean in music.

A model picks tools (`routing`), the tools answer (`tools`), the model turns their answers into cards (`fusion`), and
rules that no model can argue with decide which cards count (`gate`).
"""

from mira.planning.grounding.steps import Grounding, ground

__all__ = ["Grounding", "ground"]
