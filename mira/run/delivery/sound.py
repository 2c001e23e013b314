"""The delivered audio: a mix, its intro and its stems, brought together to one form."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from mira import audio
from mira.audio import Clip
from mira.audio.mixing import gain_between, joined, mixed
from mira.audio.resampling import resample
from mira.audio.tagging import LoopPoints, write_loop_points
from mira.core.formats import nearest_rate
from mira.core.options import DeliveryOptions
from mira.core.roles import INTRO, LAYER, LOOP, STEM, is_stem

_LOUDNESS_PRECISION_LU = 0.1


@dataclass(frozen=True)
class Sound:
    """An intro is the start of the mix, and of each stem that is as long."""

    mix: Clip
    loop_start: int | None
    """None unless it loops."""
    stems: Mapping[str, Clip] = field(default_factory=dict)
    """By role."""
    layered: bool = False
    """The stems sum to the mix, and are in the order in which they would come in."""
    changes: tuple[str, ...] = ()

    @classmethod
    def read(cls, files: Mapping[str, Path], *, loop: bool) -> Self:
        mix, start = audio.read(files["audio"]), 0 if loop else None
        if INTRO in files:
            intro = audio.read(files[INTRO])
            mix, start = joined(intro, mix), len(intro.frames)
        return cls(mix, start, {role: audio.read(path) for role, path in files.items() if is_stem(role)})

    def from_parts(self, parts: Mapping[str, Clip]) -> Self:
        """The same piece at the same loudness, mixed anew from its parts, so that they add up to it."""
        stems = {STEM + name: clip for name, clip in parts.items()}
        anew = replace(self, mix=mixed(parts.values()), stems=stems, layered=True)
        return anew._with_mix(audio.normalise(anew.mix, audio.loudness_lufs(self.mix)))

    def in_form(self, form: DeliveryOptions) -> Self:
        sound, rate = self, nearest_rate(form.format, form.rate or self.mix.rate)
        if rate != self.mix.rate:
            start = self.loop_start and round(self.loop_start * rate / self.mix.rate)
            stems = {role: self._resampled(clip, rate) for role, clip in self.stems.items()}
            sound = replace(self, mix=self._resampled(self.mix, rate), stems=stems, loop_start=start)
            sound = sound._noting(f"resampled from {self.mix.rate / 1000:g} to {rate / 1000:g} kHz")
        before = None if form.loudness is None else audio.loudness_lufs(sound.mix)
        if form.loudness is not None and before is not None and abs(before - form.loudness) > _LOUDNESS_PRECISION_LU:
            sound = sound._with_mix(audio.normalise(sound.mix, form.loudness))
            return sound._noting(f"brought from {before:.1f} to {audio.loudness_lufs(sound.mix) or before:.1f} LUFS")
        if sound.mix.peak > 1:  # A float WAV or a decoded MP3 has such peaks, which would clip.
            return sound._with_mix(audio.normalise(sound.mix, None))._noting("lowered to a peak of -1 dBFS")
        return sound

    def write(self, folder: Path, form: DeliveryOptions, bits: int) -> dict[str, Path]:
        files: dict[str, Path] = {}
        for role, clip, loop_start in self._clips():
            files[role] = folder / f"{len(files)}.{form.format}"
            audio.write(clip, files[role], bits=bits, dither=True)
            if loop_start is not None:
                write_loop_points(files[role], LoopPoints(loop_start, len(clip.frames), clip.rate))
        return files

    def _clips(self) -> Iterator[tuple[str, Clip, int | None]]:
        """Each file's role, its audio and where its loop starts."""
        yield "audio", self.mix, self.loop_start
        if start := self.loop_start:  # Some engines read no loop points, and play one file after the other.
            yield INTRO, Clip(self.mix.frames[:start], self.mix.rate), None
            yield LOOP, Clip(self.mix.frames[start:], self.mix.rate), 0
        for role, clip in self.stems.items():
            yield role, clip, self._loop_start_of(clip)
        if self.layered and self.loop_start is not None and len(stems := list(self.stems.values())) > 1:
            for count in range(1, len(stems) + 1):
                yield f"{LAYER}{count}", mixed(stems[:count]), self.loop_start

    def _loop_start_of(self, clip: Clip) -> int | None:
        return self.loop_start and (self.loop_start if self._spans_the_mix(clip) else 0)

    def _spans_the_mix(self, clip: Clip) -> bool:
        return (len(clip.frames), clip.rate) == (len(self.mix.frames), self.mix.rate)

    def _resampled(self, clip: Clip, rate: int) -> Clip:
        if not (start := self._loop_start_of(clip)):
            return resample(clip, rate, loop=start is not None)
        intro = resample(clip, rate).frames[: round(start * rate / clip.rate)]
        return joined(Clip(intro, rate), resample(Clip(clip.frames[start:], clip.rate), rate, loop=True))

    def _with_mix(self, mix: Clip) -> Self:
        """The stems follow the mix's level from moment to moment, through its limiter too."""
        gain = gain_between(self.mix, mix)
        stems = {
            role: Clip(clip.frames * (gain if self._spans_the_mix(clip) else gain.mean()), clip.rate)
            for role, clip in self.stems.items()
        }
        return replace(self, mix=mix, stems=stems)

    def _noting(self, change: str) -> Self:
        return replace(self, changes=(*self.changes, change))
