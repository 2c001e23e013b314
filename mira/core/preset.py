"""Presets: what mira adds to the MIRA paper's method, as named settings."""

from dataclasses import dataclass, fields


@dataclass(frozen=True)
class Preset:
    """Code asks for the setting that it needs, and never which preset is in use."""

    craft_items: bool = True
    """The rubric gets items against broken sound."""
    own_verifiers: bool = True
    """Measurements come before a listener, and the tagger after it. Otherwise a listener judges everything."""
    adjusts_controls: bool = True
    """A control may differ from its check, to leave room for an edit or to lean against a generator's bias."""
    guards_wishes: bool = True
    """Broken sound and measured wishes rank a take before its mean does."""
    stops_early: bool = True
    """The search ends once nothing is left to repair."""
    varies_luck: bool = True
    """Revisions get new seeds, and start afresh where editing their parents has not helped."""
    edits: bool = True
    """Takes are mended by editors."""
    spares_the_listener: bool = True
    """A listener gives only scores, unless the settings ask for more. Otherwise it also describes the lowest items."""
    needs_no_models: bool = True
    """The rules planner, and no listener, will do. Otherwise a run warns of either."""
    tastes: bool = True
    tags: bool = True
    """Delivered audio gets tags and loop points. Without them it gives nothing away in a blind test."""

    @staticmethod
    def of(*, paper: bool) -> "Preset":
        return PAPER if paper else DEFAULT


DEFAULT = Preset()
PAPER = Preset(**{setting.name: False for setting in fields(Preset)})
