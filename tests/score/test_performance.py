import io
from dataclasses import replace

import pretty_midi
import pytest

from mira.composer.piece import compose
from mira.core.checks import Duration, Length, Loop, Tempo
from mira.core.controls import Controls
from mira.score import abc
from mira.score.directions import with_directions
from mira.score.midi import to_midi
from mira.score.timeline import playing_seconds

SCALES = "CDEF GABc|cBAG FEDC|" * 4


def tune(notes, feel=None):
    directive = "" if feel is None else f"%%mira:feel {feel}\n"
    return abc.read(f"X:1\nM:4/4\nL:1/8\nQ:1/4=120\n{directive}K:C\n{notes}")


def played(score, **how):
    return pretty_midi.PrettyMIDI(io.BytesIO(to_midi(score, **how)))


def notes(score, **how):
    return sorted(played(score, **how).instruments[0].notes, key=lambda note: note.start)


def directions(score):
    return {bar.direction for voice in score.voices for bar in voice.bars} - {""}


@pytest.mark.parametrize("prompt", ["a piano ballad", "lo-fi", "a folk song for flute", "metal"])
def test_the_written_score_alone_gives_the_performance(prompt):
    score = compose(prompt, Controls.of([Length(bars=8)]), 0)
    assert score.feel.phrasing
    assert to_midi(abc.read(abc.write(score)), as_heard=True) == to_midi(score, as_heard=True)


def test_a_phrase_swells_and_falls_back():
    velocities = [note.velocity for note in notes(tune("C8|" * 8, "phrasing=12"))]
    assert velocities[0] + 6 < velocities[2] > velocities[4] + 6
    assert len({note.velocity for note in notes(tune("C8|" * 8))}) == 1


def test_timing_is_slight_and_stays_out_of_the_midi_file():
    score = tune(SCALES, "timing_ms=20")
    written, heard = ([note.start for note in notes(score, as_heard=how)] for how in (False, True))
    assert written == pytest.approx([place / 4 for place in range(64)])
    assert 0.008 < max(abs(one - other) for one, other in zip(written, heard, strict=True)) <= 0.0201


def test_accents_are_on_time_and_stand_out():
    heard = notes(tune("C2 LC2 C2 LC2|" * 4, "timing_ms=50"), as_heard=True)
    assert [note.start for note in heard[1::2]] == pytest.approx([place + 0.5 for place in range(8)], abs=0.001)
    assert min(note.velocity for note in heard[1::2]) > max(note.velocity for note in heard[::2])


def test_an_edit_leaves_the_other_phrases_as_they_were_played():
    one, other = (notes(tune(first + SCALES, "phrasing=9 timing_ms=9"), as_heard=True) for first in ("C8|", "E4G4|"))
    assert list(map(vars, one[-32:])) == list(map(vars, other[-32:]))


def test_slurs_join_and_staccato_shortens():
    slurred, last, short, held = notes(tune("(C2 D2) .E2 !tenuto!F2|"), as_heard=True)
    assert slurred.end > last.start
    assert last.end < short.start
    assert (short.duration, held.duration) == pytest.approx((0.25, 0.5), abs=0.001)


def test_the_pedal_changes_with_the_chord_and_is_up_in_rests():
    score = tune('V:1\n"C"c4 "G"d4|"C"e8|\nV:2\n%%MIDI program 0\nCEGE B,DGD|CEGE z4|', "pedal=1")
    assert not [c for c in played(score).instruments[1].control_changes if c.number == 64]
    pedal = [c for c in played(with_directions(score, Controls())).instruments[1].control_changes if c.number == 64]
    assert [change.value for change in pedal] == [127, 0] * 3
    assert [change.time for change in pedal[1::2]] == pytest.approx([1, 2, 3])


def test_a_ritardando_is_marked_heard_and_counted():
    score = with_directions(tune(SCALES, "ritardando=1"), Controls())
    assert score.melody.bars[6].direction == "rit."
    heard = notes(score)
    assert heard[47].end == pytest.approx(12)
    assert heard[-1].duration == pytest.approx(0.25 / 0.7, abs=0.001)
    assert heard[-1].end == pytest.approx(playing_seconds(score), abs=0.001)
    assert notes(replace(score, feel=None))[-1].end == pytest.approx(16)


@pytest.mark.parametrize("check", [Tempo(bpm=70), Duration(seconds=30), Loop()])
def test_a_stated_tempo_length_or_loop_takes_the_ritardando_away(check):
    score = compose("a piano ballad", Controls.of([Length(bars=8)]), 0)
    assert directions(score) == {"rit.", "con Ped."}
    strict = with_directions(score, Controls.of([check]))
    assert directions(strict) == {"con Ped."}
    assert len(played(strict).get_tempo_changes()[1]) == 1


@pytest.mark.parametrize(("feel", "words"), [("rom=3", "Choose from"), ("room=128", "0 to 127"), ("room", "0 to 127")])
def test_a_faulty_feel_is_explained(feel, words):
    with pytest.raises(abc.AbcError, match=words):
        tune("C8|", feel)
