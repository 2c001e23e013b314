"""Training a language model on the verifiers (MusicRLVR, arXiv 2609.23665). Importing this imports no torch."""

from mira.training.rewards import Reward, reward

__all__ = ["Reward", "reward"]
