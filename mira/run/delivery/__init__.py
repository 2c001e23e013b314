"""Putting the winning take where people look for it, in the form that they asked for. Nothing here costs a take."""

from mira.run.delivery.deliverer import deliver
from mira.run.delivery.placing import NAME

__all__ = ["NAME", "deliver"]
