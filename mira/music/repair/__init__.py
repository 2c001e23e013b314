"""The smallest deterministic edit that makes a score meet its checks."""

from mira.music.repair.changes import Repair, share_changed
from mira.music.repair.steps import repair

__all__ = ["Repair", "repair", "share_changed"]
