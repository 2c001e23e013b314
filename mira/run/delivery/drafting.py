"""A take's audio files in the form that is asked for, with their loop points."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from mira import audio
from mira.audio.tagging import LoopPoints, is_well_formed, read_loop_points, write_loop_points
from mira.core.options import DeliveryOptions
from mira.core.roles import INTRO, is_sound
from mira.core.settings import Settings
from mira.core.take import Take
from mira.run.delivery.sound import Sound
from mira.score.abc import read_file
from mira.score.stems import play_stems

_SAME_LENGTH_S = 0.001


class Drafts(NamedTuple):
    files: dict[str, Path]
    """By role."""
    changes: tuple[str, ...] = ()
    """What the audio underwent."""


def draft(take: Take, form: DeliveryOptions, folder: Path, *, loop: bool, from_stems: bool) -> Drafts:
    """With `from_stems`, each part of the take's score is played alone, and the mix is their sum.

    Raises:
        InputError: the audio cannot be read, or the format cannot hold it.
    """
    if _is_in_form(take.files, form) and not from_stems:
        return copy(take.files, folder, loop=loop)
    sound = Sound.read(take.files, loop=loop)
    if from_stems:
        score, soundfont = read_file(take.files["abc"]), Settings.load().soundfont
        sound = sound.from_parts(play_stems(score, take.controls, soundfont, seconds=sound.mix.seconds))
    sound = sound.in_form(form)
    files = sound.write(folder, form, bits=form.bits or audio.probe(take.files["audio"]).bits or 16)
    return Drafts(files, (*_conversions(take.files, form, from_stems=from_stems), *sound.changes))


def copy(files: Mapping[str, Path], folder: Path, *, loop: bool = False) -> Drafts:
    """A take's audio with the samples that it has."""
    copies: dict[str, Path] = {}
    for role in filter(is_sound, files):
        copies[role] = path = Path(shutil.copyfile(files[role], folder / f"{len(copies)}{files[role].suffix}"))
        if loop:
            clip = audio.read(path)
            write_loop_points(path, LoopPoints(0, len(clip.frames), clip.rate))
    return Drafts(copies)


def carry_loop_points(source: Path, path: Path) -> bool:
    """Give a draft the loop points that its source came with. False if they no longer fit it."""
    if not (loop := read_loop_points(source)) or read_loop_points(path):
        return True
    if path.suffix == ".mp3" or abs(audio.seconds_of(source) - audio.seconds_of(path)) > _SAME_LENGTH_S:
        return False
    write_loop_points(path, loop.at(audio.probe(path).rate))
    return True


def _is_in_form(files: Mapping[str, Path], form: DeliveryOptions) -> bool:
    if INTRO in files or (form.bits, form.rate, form.loudness) != (None, None, None):
        return False
    return all(
        path.suffix == f".{form.format}" and is_well_formed(path) for role, path in files.items() if is_sound(role)
    )


def _conversions(files: Mapping[str, Path], form: DeliveryOptions, *, from_stems: bool) -> Iterator[str]:
    if from_stems:
        yield "mixed from its stems"
    if INTRO in files:
        yield "joined to its intro, with loop points"
    if (source := files["audio"].suffix[1:]) != form.format:
        yield f"converted from {source} to {form.format}"
    elif not is_well_formed(files["audio"]):
        yield f"written again as plain {form.format}"
    if form.bits:
        yield f"written at {form.bits} bits"
