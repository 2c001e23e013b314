"""From a `Score` to ABC text that people can read and abc2midi can play."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

from mira.core.pitch import Pitch, Tonality
from mira.score.abc import feel
from mira.score.abc.bar_writer import UNIT, write_bar
from mira.score.abc.fields import CLEF, clef_octaves
from mira.score.abc.lyrics import write_lyrics
from mira.score.abc.text import escape
from mira.score.abc.tune import DRUM_CHANNEL, PAN_CONTROLLER, VOLUME_CONTROLLER
from mira.score.model import Bar, Metronome, Score, Voice
from mira.score.transposition import as_written

_BARS_PER_LINE = 4
_MAX_NAME_CHARACTERS = 120


def write(score: Score) -> str:
    """One tune, which `read` turns back into the same notes, marks and voices.

    The melody's tempo, parts and sections hold for every voice. A transposing instrument is at its written pitch, and
    is played as it sounds. A score keeps no jumps or backing to write.
    """
    opening = next(iter(as_written(score.melody).bars), Bar((), None, None))
    lines = ["X:1", f"T:{escape(score.title)}", f"M:{opening.meter or 'none'}", f"L:{UNIT / 4}"]
    if opening.tempo:
        lines.append(f"Q:{_tempo(opening.tempo)}")
    if score.order:
        lines.append(f"P:{escape(score.order)}")
    if any(voice.lower_staff for voice in score.voices[1:]):
        lines.append(f"%%score {_staves(score)}")
    if score.feel:
        lines.append(feel.write(score.feel))
    lines.append(f"K:{_key(opening.key)}")
    for number, voice in enumerate(score.voices, 1):
        if len(score.voices) > 1 or voice.name or voice.clef or voice.transposition:
            lines.append(_voice_field(voice, number))
        lines.extend(_directives(voice))
        lines.extend(_music(as_written(voice), opening, leads=number == 1))
    return "\n".join(lines) + "\n"


def _staves(score: Score) -> str:
    """The voices by number, with a brace round each grand staff."""
    staves: list[str] = []
    for number, voice in enumerate(score.voices, 1):
        braced = voice.lower_staff and staves and staves[-1].isdecimal()
        staves.append(f"{{{staves.pop()} | {number}}}" if braced else str(number))
    return " ".join(staves)


def _voice_field(voice: Voice, number: int) -> str:
    words = [f"V:{number}"]
    if voice.name:
        words.append(f'name="{escape(voice.name[:_MAX_NAME_CHARACTERS], quoted=True)}"')
    if clef := _clef(voice):
        words.append(f"clef={clef}")
    if voice.transposition:
        words.append(f"transpose={-voice.transposition}")
    return " ".join(words)


def _clef(voice: Voice) -> str | None:
    return voice.clef if voice.clef and CLEF.fullmatch(voice.clef) else None


def _directives(voice: Voice) -> Iterator[str]:
    if voice.percussion:
        yield f"%%MIDI channel {DRUM_CHANNEL}"
    if voice.program is not None:
        yield f"%%MIDI program {voice.program}"
    for controller, level in ((VOLUME_CONTROLLER, voice.volume), (PAN_CONTROLLER, voice.pan)):
        if level is not None:
            yield f"%%MIDI control {controller} {level}"
    if any(note.symbol for bar in voice.bars for note in bar.notes):
        # Otherwise players make up an accompaniment from the chord symbols.
        yield "%%MIDI gchordoff"


def _music(voice: Voice, opening: Bar, *, leads: bool) -> Iterator[str]:
    octaves = clef_octaves(_clef(voice))
    before = Bar((), opening.meter, opening.key, opening.tempo)
    held: tuple[Pitch, ...] = ()
    words: list[str] = []
    line: list[Bar] = []
    is_sung = any(note.syllables for bar in voice.bars for note in bar.notes)
    first_number = 0 if voice.pickup else 1
    for number, (bar, after) in enumerate(zip(voice.bars, [*voice.bars[1:], None], strict=False), first_number):
        line.append(bar)
        if bar.opens_repeat and not words:
            words.append("|:")
        if bar.ending and (bar.ending != before.ending or before.repeats):
            words.append("[" + ",".join(map(str, bar.ending)))
        words.extend(_changes(before, bar, leads=leads))
        words.append(write_bar(bar if leads or not bar.section else replace(bar, section=""), octaves, held))
        ends_line = after is None or (number > 0 and number % _BARS_PER_LINE == 0)
        words.append(_bar_line(bar, after, ends_line=ends_line))
        if ends_line:
            yield " ".join(words)
            if is_sung:
                yield from write_lyrics(line)
            words, line = [], []
        before, held = bar, bar.notes[-1].tied if bar.notes else ()


def _changes(before: Bar, bar: Bar, *, leads: bool) -> Iterator[str]:
    if leads and bar.part != before.part and bar.part.isalpha():
        yield f"[P:{bar.part}]"
    if bar.meter != before.meter:
        yield f"[M:{bar.meter or 'none'}]"
    if bar.key != before.key:
        yield f"[K:{_key(bar.key)}]"
    if leads and bar.tempo and bar.tempo != before.tempo:
        yield f"[Q:{_tempo(bar.tempo)}]"


def _bar_line(bar: Bar, after: Bar | None, *, ends_line: bool) -> str:
    opens = after is not None and after.opens_repeat and not ends_line
    if bar.repeats:
        return ":" * bar.repeats + ("|" if not opens else ":" if bar.repeats == 1 else "|:")
    if after is None:
        return "|]"
    if opens:
        return "|:"
    return "||" if bar.ending and not after.ending else "|"


def _key(key: Tonality | None) -> str:
    if key is None:
        return "none"
    return key.tonic + {"major": "", "minor": "m"}.get(key.mode, key.mode[:3])


def _tempo(tempo: Metronome) -> str:
    beat = Fraction(tempo.beat) / 4
    return f"{beat.numerator}/{beat.denominator}={f'{tempo.bpm:.12f}'.rstrip('0').rstrip('.')}"
