"""Fitting a rubric to a backend: its controls, its limits and what it cannot do. Every planner goes through this."""

from mira.core.backend import BackendInfo
from mira.core.checks import MAX_SECONDS, Check, Duration, Hit, Instrument, Loop, Lyrics, Shift, merge_checks
from mira.core.checks.timeline import KeyChange, TempoChange
from mira.core.controls import Controls
from mira.core.cue import PLACED_KINDS, Cue
from mira.core.errors import InputError
from mira.core.planner import Plan
from mira.core.preset import Preset
from mira.core.rubric import Rubric
from mira.core.take import Draft
from mira.lexicon.instruments import covers
from mira.planning.contradictions import contradictions

LOOP_SPARE_S = 8
"""A loop is cut from the middle of a longer take, clear of its opening and its ending."""


def plan_for(rubric: Rubric, draft: Draft, lyrics: str | None, backend: BackendInfo, preset: Preset) -> Plan:
    """Give `draft` its controls, and say what is beyond the backend.

    Raises:
        InputError: the backend would be paid for something that it is known to refuse.
    """
    asked = Controls.of(_compatible(rubric))
    lyrics = next((check.text for check in rubric.checks() if isinstance(check, Lyrics)), lyrics)
    _refuse_past_limits(asked, lyrics, backend, sung=wants_singing(rubric))
    if asked.duration and preset.adjusts_controls:
        asked = asked.model_copy(update={"duration": _duration_to_ask(asked.duration, asked, backend)})
    unsung = () if backend.sings else tuple(item.id for item in rubric.items if _is_singing(item.check))
    beyond = {item.id: why for item in rubric.items if (why := _beyond_editing(item.check, backend, preset))}
    controls = Controls.of(asked.checks, backend.controls)
    if "timeline" in backend.controls:
        controls = controls.model_copy(update={"timeline": _cues(rubric)})
    plan = Plan(
        rubric=rubric,
        draft=draft.model_copy(update={"controls": controls}),
        lyrics=None if asked.vocals is False else lyrics,
        out_of_reach=(*unsung, *beyond),
        warnings=(f"The {backend.name} backend cannot sing. `mira doctor` shows which can.",) if unsung else (),
    )
    return plan.warning(*dict.fromkeys(beyond.values()))


def _cues(rubric: Rubric) -> tuple[Cue, ...]:
    whole = [Cue(check=check) for check in merge_checks(rubric.checks()) if check.kind in PLACED_KINDS]
    return (*whole, *(Cue(check=item.check, span=item.span) for item in rubric.items if item.check and item.span))


def _beyond_editing(check: Check | None, backend: BackendInfo, preset: Preset) -> str | None:
    """Why a wish that only the editor of recordings can give will not be given, if it will not."""
    if isinstance(check, Shift):
        return f'"{check}" needs a recording to start from. Name a key, or use `mira edit` on the result.'
    if "timeline" in backend.controls or not (isinstance(check, Hit) or (isinstance(check, Loop) and check.intro)):
        return None
    if "abc" in backend.outputs:
        return f'The {backend.name} backend cannot give "{check}". Use `mira edit` on the audio that it makes.'
    return None if preset.edits else f'"{check}" takes an edit, and edits are turned off.'


def wants_singing(rubric: Rubric) -> bool:
    return any(_is_singing(item.check) for item in rubric.items if item.source == "stated")


def _is_singing(check: Check | None) -> bool:
    if isinstance(check, Lyrics):
        return True
    return isinstance(check, Instrument) and check.present and check.name != "choir" and covers("vocals", check.name)


def _compatible(rubric: Rubric) -> list[Check]:
    checks = rubric.checks("stated")
    for check in rubric.checks("implied"):
        # An edited rubric may keep an implied item that the edit has overtaken.
        if not contradictions([*checks, check]):
            checks.append(check)
    # A backend that takes one key or tempo is given the one that the piece opens in.
    openings = [check.start for check in checks if isinstance(check, KeyChange | TempoChange) and check.start]
    return merge_checks([*openings, *checks])


def _refuse_past_limits(asked: Controls, lyrics: str | None, backend: BackendInfo, *, sung: bool) -> None:
    name, duration = backend.name, asked.duration
    if duration and backend.max_seconds and duration.seconds - duration.slack > backend.max_seconds:
        raise InputError(f'The {name} backend makes at most {backend.max_seconds:g} seconds, not "{duration}".')
    if sung and backend.needs_lyrics and not lyrics:
        raise InputError(
            f"The request asks for vocals, and the {name} backend sings only words that it is given. "
            "Pass them with --lyrics FILE, or ask for an instrumental."
        )
    if lyrics and backend.max_lyrics_characters and len(lyrics) > backend.max_lyrics_characters:
        raise InputError(
            f"The lyrics have {len(lyrics):,} characters, and the {name} backend takes up to "
            f"{backend.max_lyrics_characters:,}. Shorten them."
        )


def _duration_to_ask(duration: Duration, asked: Controls, backend: BackendInfo) -> Duration:
    seconds, tolerance = duration.seconds, duration.tolerance
    if tolerance and tolerance >= seconds and not (asked.length or asked.structure):
        # "At most 30 seconds" is best served near 30, not at the middle of 0 to 30.
        seconds, tolerance = 0.9 * (seconds + tolerance), 0.1 * (seconds + tolerance)
    if asked.loop and "loop" not in backend.controls:
        seconds += LOOP_SPARE_S
    return duration.model_copy(
        update={"seconds": min(seconds, backend.max_seconds or MAX_SECONDS), "tolerance": tolerance}
    )
