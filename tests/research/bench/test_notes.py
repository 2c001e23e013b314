from dataclasses import replace
from fractions import Fraction

from mira.research.bench.notes.marking import Note, is_obeyed, keeps_rest, keeps_tune
from mira.research.bench.notes.reader import Piece, Track
from mira.research.bench.notes.runner import run_chain, summary

FLUTE = Track("flute", 73, 100, tuple((Fraction(beat), 60 + beat) for beat in range(8)))
PIECE = Piece((FLUTE, Track("harp", 46, 80, ((Fraction(0), 48),))), 100, "C", Fraction(0), Fraction(4), Fraction(8))
FASTER = Note("faster", "faster", new="oboe", old="harp", bpm=0, tonic="D", bar=1)


def marks(after):
    return tuple(mark(FASTER, PIECE, after) for mark in (is_obeyed, keeps_tune, keeps_rest))


def test_the_marks_find_a_note_ignored_a_new_tune_and_a_lost_player():
    faster = replace(PIECE, bpm=120)
    other_tune = replace(FLUTE, notes=(*FLUTE.notes[:-1], (Fraction(7), 50)))
    assert marks(faster) == (True, True, True)
    assert marks(PIECE) == (False, True, True)
    assert marks(replace(faster, tracks=(other_tune, PIECE.tracks[1]))) == (True, False, False)
    assert marks(replace(faster, tracks=(FLUTE,))) == (True, True, False)


def test_a_chain_of_notes_on_the_composer(monkeypatch):
    monkeypatch.setattr("mira.run.delivery.deliverer.engrave", lambda *_: {})
    figures = summary(list(run_chain(4, held_out=False, audio=False)))
    assert (figures["obeyed"], figures["all else kept"], figures["generations spent"]) == (3, 3, 0)
