"""Which verifiers judge a run, and in what order."""

import platform
from collections.abc import Collection, Sequence

from mira._support.models.devices import largest_card_bytes
from mira.core.checks import Lyrics
from mira.core.checks.delivery import DeliveryCheck
from mira.core.controls import Controls
from mira.core.errors import ConfigError, InputError
from mira.core.preset import Preset
from mira.core.registry import Registry
from mira.core.rubric import Rubric
from mira.core.settings import Settings
from mira.core.verifier import Verifier, VerifierInfo, info_of
from mira.verifiers import LISTENERS, MEASURING, TAGGER, USUAL, VERIFIERS
from mira.verifiers.listeners.flamingo.memory import PUBLISHED_PARAMETERS, needed_bytes
from mira.verifiers.panel import Panel
from mira.verifiers.unchecked import is_about_the_file


def verifier_names(listener: str | None, settings: Settings, preset: Preset) -> tuple[str, ...]:
    """Measurements, then listeners, the narrow ones ahead, then the tagger. In the paper, a listener judges."""
    listeners = _listener_names(listener or settings.listener or _implied_listener(settings))
    narrow = [name for name in listeners if info_by_name(name).narrow]
    general = [name for name in listeners if name not in narrow]
    listeners = [*narrow, *general]
    if general and not preset.own_verifiers:
        return tuple(listeners)
    return (*MEASURING, *listeners, TAGGER) if preset.own_verifiers else (*MEASURING, *listeners)


def info_by_name(name: str) -> VerifierInfo:
    """What a verifier declares, without making one. One that does not load says so when it is made."""
    try:
        return info_of(_registry_of(name).factory(name))
    except ConfigError:
        return VerifierInfo()


def panel_of(verifiers: Sequence[Verifier | str]) -> Panel:
    return Panel([_registry_of(each).create(each) for each in verifiers])


def refuse_overlong(panel: Panel, controls: Controls) -> None:
    """A take that no listener could hear should not be paid for."""
    for verifier in panel.verifiers:
        limit_s = info_of(verifier).max_seconds
        if limit_s and controls.duration and controls.duration.seconds > limit_s:
            raise InputError(
                f"The {verifier.name} listener hears at most {limit_s:g} seconds, not "
                f"{controls.duration.seconds:g}. Ask for less, or choose another listener."
            )


def coverage_advice(panel: Panel, rubric: Rubric, kinds: Collection[str]) -> list[str]:
    """What to say before takes are paid for that cannot be judged in full."""
    stated = [item for item in rubric.items if item.source == "stated"]
    uncovered = [item for item in panel.uncovered(stated, kinds) if not isinstance(item.check, DeliveryCheck)]
    if not uncovered or "audio" not in kinds or "abc" in kinds:
        return []
    count = f"{len(uncovered)} of your {len(stated)} wishes will go unchecked, with no hint to steer the search by."
    if all(map(is_about_the_file, uncovered)):
        return [count]
    if all(isinstance(item.check, Lyrics) for item in uncovered):
        return [f"{count} Add lyrics to --listener."]
    advice = next(filter(None, (info_of(verifier).advice for verifier in panel.verifiers)), None)
    return [f"{count} {advice or _suitable_listener()}"]


def _registry_of(choice: Verifier | str) -> Registry[Verifier]:
    is_listener = isinstance(choice, str) and choice not in USUAL and choice in LISTENERS.names
    return LISTENERS if is_listener else VERIFIERS


def _implied_listener(settings: Settings) -> str:
    if settings.listener_url:
        return "server"
    if settings.listener_model:
        return "clap" if "clap" in settings.listener_model.lower().rstrip("/").rpartition("/")[2] else "flamingo"
    return "none"


def _listener_names(choice: str) -> list[str]:
    names = [name for name in dict.fromkeys(map(str.strip, choice.split(","))) if name not in ("", "none")]
    for name in names:
        LISTENERS.require(name)
    return names


def _suitable_listener() -> str:
    card = largest_card_bytes()
    if card is None or card >= needed_bytes(PUBLISHED_PARAMETERS, 2):
        return "This machine has an NVIDIA GPU: use --listener flamingo, whose licence is non-commercial."
    if platform.system() == "Darwin" and platform.machine() == "arm64":
        return "On this Mac use --listener clap, or --listener flamingo if it has 48 GB of memory."
    lack = "The GPU is too small for Music Flamingo" if card else "No GPU was found"
    return f"{lack}: use --listener clap, or --listener server with a GPU elsewhere."
