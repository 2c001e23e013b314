"""The part of a score that is played in a stretch of time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from mira.score.model import Bar, Note, Score, Voice
from mira.score.timeline import played_bars, sounds

_EDGE_S = 0.5
"""Times are asked for to the second, so what comes this close to an edge of the stretch is taken to be on it."""
_RING_S = 2.5
"""A note from before the stretch only rings into it if it ends within this time, and before the stretch's middle."""
_EPSILON_S = 1e-6
_COUNTED = frozenset({"length", "structure", "duration", "rhythm"})
"""The kinds of check that count bars, or the lengths of notes and rests."""


@dataclass(frozen=True)
class Excerpt:
    """Whole bars as they are played, with rests for the notes that lie outside the stretch."""

    score: Score
    distorted: frozenset[str]
    """The kinds of check on which the cut may have changed the answer."""


def excerpt(score: Score, start_s: float, end_s: float) -> Excerpt:
    """For a score whose `playing_seconds` are known, and a stretch that starts within them."""
    cuts = [_cut(replace(voice, bars=tuple(played_bars(voice, score.order))), start_s, end_s) for voice in score.voices]
    longest = max((voice.bars for voice, _ in cuts), key=len)
    rests = tuple(replace(bar, notes=(Note((), bar.quarters),)) for bar in longest)
    voices = tuple(replace(voice, bars=voice.bars or rests) for voice, _ in cuts)
    distorted = frozenset(kind for _, kinds in cuts for kind in kinds)
    # A score does not keep the times at which its words are sung or its backing plays.
    if score.backing or any(voice.has_lyrics for voice in score.voices):
        distorted |= {"instrument", "alone"}
    return Excerpt(Score(voices, score.title), distorted)


def edge_s(start_s: float, end_s: float) -> float:
    """How near to an edge of a stretch a bar line has to be, to count as that edge."""
    return min(_EDGE_S, (end_s - start_s) / 10)


def _cut(voice: Voice, start_s: float, end_s: float) -> tuple[Voice, set[str]]:
    """The voice's bars in the stretch, and the kinds of check that cutting it distorts."""
    near_s = edge_s(start_s, end_s)
    lines_s = list(accumulate((sum(_lengths_s(bar)) for bar in voice.bars), initial=0.0))
    kept = [n for n in range(len(voice.bars)) if lines_s[n + 1] > start_s + near_s and lines_s[n] < end_s - near_s]
    if not kept:
        return replace(voice, bars=()), set()
    first, last = kept[0], kept[-1]
    cuts_first, cuts_last = lines_s[first] < start_s - near_s, lines_s[last + 1] > end_s + near_s
    # Where an edge is on a bar line, the bar counts whole.
    from_s = start_s if cuts_first else lines_s[first]
    until_s = end_s - near_s if cuts_last else lines_s[last + 1]
    heard = _notes_within(voice, from_s, until_s)
    bars = [_with_only(voice.bars[index], index, heard) for index in kept]

    distorted: set[str] = set()
    before = voice.bars[first - 1].notes[-1:] if first else ()
    if cuts_first or cuts_last or any(note.tied for note in (*before, *voice.bars[last].notes[-1:])):
        distorted |= _COUNTED
    for is_cut, pair in ((cuts_first, bars[:2]), (cuts_last, bars[-2:])):
        if is_cut:
            distorted |= {
                mark for mark in ("meter", "key", "tempo") if getattr(pair[0], mark) != getattr(pair[-1], mark)
            }
    return replace(voice, bars=tuple(bars)), distorted


def _notes_within(voice: Voice, start_s: float, end_s: float) -> set[tuple[int, int, int]]:
    """The bar, place and MIDI key of each written note that is part of a sound in the stretch."""
    ring_s = min(_RING_S, (end_s - start_s) / 2)
    written = [(index, place, note) for index, bar in enumerate(voice.bars) for place, note in enumerate(bar.notes)]
    times_s = list(accumulate((length for bar in voice.bars for length in _lengths_s(bar)), initial=_EPSILON_S))
    position = {(index + 1, place + 1): n for n, (index, place, _) in enumerate(written)}
    heard: set[tuple[int, int, int]] = set()
    for sound in sounds(voice):
        attack = release = position[sound.bar, sound.place]
        left = sound.quarters
        while (left := left - written[release][2].quarters) > 0:
            release += 1
        if times_s[attack] < end_s and (times_s[attack] >= start_s or times_s[release + 1] > start_s + ring_s):
            heard.update((index, place, sound.pitch.midi) for index, place, _ in written[attack : release + 1])
    return heard


def _with_only(bar: Bar, index: int, heard: set[tuple[int, int, int]]) -> Bar:
    notes = []
    for place, note in enumerate(bar.notes):
        pitches = tuple(pitch for pitch in note.pitches if (index, place, pitch.midi) in heard)
        notes.append(replace(note, pitches=pitches, tied=tuple(pitch for pitch in note.tied if pitch in pitches)))
    return Bar(tuple(notes), bar.meter, bar.key, bar.tempo)


def _lengths_s(bar: Bar) -> Iterator[float]:
    return (60 * float(note.quarters) / bar.tempo.quarters_per_minute for note in bar.notes if bar.tempo)
