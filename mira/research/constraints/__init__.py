"""Problems in the style of MusicRLVR (arXiv 2609.23665), shared by the benchmark and by training."""

from mira.research.constraints.gates import Rejected, gate, without_pickup
from mira.research.constraints.sampling import EDGE, FAMILIES, HELD_OUT, STANDARD, holds_out, sample, satisfiable
from mira.research.constraints.wording import TRAINING_WORDINGS, WORDINGS, render

__all__ = [
    "EDGE",
    "FAMILIES",
    "HELD_OUT",
    "STANDARD",
    "TRAINING_WORDINGS",
    "WORDINGS",
    "Rejected",
    "gate",
    "holds_out",
    "render",
    "sample",
    "satisfiable",
    "without_pickup",
]
