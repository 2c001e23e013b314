"""The `tags` verifier."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from threading import Lock

from mira.audio.analysis.recording import Recording
from mira.core.errors import ConfigError
from mira.core.rubric import Item
from mira.core.settings import Settings
from mira.core.span import Span
from mira.core.verdict import Verdict
from mira.core.verifier import FindsSinging, OptionalSetup, VerifierInfo
from mira.verifiers.recordings import recording_of
from mira.verifiers.tags.findings import find, where_sung
from mira.verifiers.tags.judging import verdict_on
from mira.verifiers.tags.musicnn import Tagger, TagScores, WeightsUnavailable, fetch_weights, find_weights
from mira.verifiers.tags.reading import read_item

_NO_WEIGHTS = "the tagger's weights are missing, and `mira fetch` gets them"
_MOST_NOISE = 0.5
"""The share of a take that may be noise. The tagger takes noise for techno, and hears no singing in it."""


class TagsVerifier(OptionalSetup, FindsSinging):
    """Passes or fails what the tagger hears reliably, and gives hints for the rest."""

    name = "tags"
    info = VerifierInfo(
        summary="Hears vocals, choir and broad genres, and gives hints on instruments and moods. Needs no GPU.",
        licence="MIT, with musicnn's weights under ISC",
        narrow=True,
        loads_model=False,
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.load()
        self._lock = Lock()
        self._tagger: Tagger | WeightsUnavailable | None = None

    def covers(self, item: Item, kinds: Collection[str]) -> bool:
        return "audio" in kinds and "abc" not in kinds and bool(read_item(item).qualities)

    def warnings(self, items: Sequence[Item], kinds: Collection[str]) -> list[str]:
        """Fetch the weights if these items need them, and say what will go unheard if that fails.

        Raises:
            ConfigError: the user named a folder that does not hold them.
        """
        need_tagger = [item for item in items if self.covers(item, kinds) and _needs_tagger(item)]
        if need_tagger and isinstance(failure := self._load(), WeightsUnavailable):
            return [f"Vocals, genres, instruments and moods cannot be heard. {failure}"]
        return []

    def remedy(self) -> str | None:
        """What the user can do about missing weights, or None if they are here. This uses no network."""
        try:
            return None if find_weights(self._settings) else "Its weights are not here yet: run `mira fetch`."
        except ConfigError as error:
            return str(error)

    def judge(self, files: Mapping[str, Path], items: Sequence[Item]) -> Mapping[str, Verdict]:
        recording = recording_of(files["audio"])
        if reason := _why_not_music(recording):
            return {item.id: Verdict.unchecked(reason) for item in items}
        tagger = self._load() if any(map(_needs_tagger, items)) else None
        return judge_from_tags(items, recording, tagger.hear(recording.clip) if isinstance(tagger, Tagger) else None)

    def find_singing(self, audio: Path) -> Sequence[Span]:
        tagger = self._load()
        return where_sung(tagger.hear(recording_of(audio).clip)) if isinstance(tagger, Tagger) else ()

    def _load(self) -> Tagger | WeightsUnavailable:
        """A failure is kept too, so that a dead network is not tried again for every take."""
        with self._lock:
            if self._tagger is None:
                try:
                    self._tagger = Tagger.load(fetch_weights(self._settings))
                except WeightsUnavailable as failure:
                    self._tagger = failure
            return self._tagger


def judge_from_tags(items: Sequence[Item], recording: Recording, heard: TagScores | None) -> dict[str, Verdict]:
    """Verdicts from what the tagger heard in a recording, which is None if it has no weights."""
    if heard is not None and not len(heard.starts_s):
        return {item.id: Verdict.unchecked("the audio is silent") for item in items}
    readings = {item.id: read_item(item) for item in items}
    asked = {quality.name: quality for reading in readings.values() for quality in reading.qualities}
    findings = {name: found for name, quality in asked.items() if (found := find(quality, recording, heard))}
    verdicts = {}
    for item in items:
        unheard = _NO_WEIGHTS if heard is None and _needs_tagger(item) else "the signal gives no measure of it here"
        verdicts[item.id] = verdict_on(readings[item.id], findings, unheard=unheard)
    # With no singer, "with vocals" fails. "Breathy vocals" beside it is the same miss, and not a second one.
    missed = [item for item in items if verdicts[item.id].passed is False]
    counted = {quality.name for item in missed if item.check for quality in readings[item.id].qualities}
    others = {name: found for name, found in findings.items() if name not in counted}
    for item in missed:
        if not item.check and verdict_on(readings[item.id], others).passed is not False:
            verdicts[item.id] = Verdict.unchecked(f"{verdicts[item.id].evidence}, which counts in another item")
    return verdicts


def _needs_tagger(item: Item) -> bool:
    return any(quality.tags for quality in read_item(item).qualities)


def _why_not_music(recording: Recording) -> str | None:
    if recording.levels.silent:
        return "the audio is silent"
    seconds = recording.levels.span.seconds
    if min(seconds, recording.clip.seconds) < TagScores.PATCH_S:
        return f"under {TagScores.PATCH_S:g} seconds of sound is too little to tell"
    if sum(span.seconds for span in recording.noisy_spans) > _MOST_NOISE * seconds:
        return "the audio is mostly noise"
    if sum(span.seconds for span in recording.stuck_spans if span.kind != "chord") > _MOST_NOISE * seconds:
        return "the audio is mostly one unchanging sound"
    return None
