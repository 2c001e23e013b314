from dataclasses import replace
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira.core.pitch import Pitch, Tonality
from mira.score.abc import read, write
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice
from mira.score.timeline import sounds
from tests.score.abc.abc2midi import notes_by_track, perform

LENGTHS = [Fraction(text) for text in ("1/4", "1/3", "1/2", "2/3", "2/5", "3/4", "1", "4/3", "3/2", "2", "5/2", "4")]
SYLLABLES = [(), (), ("la",), ("hel-", "of the"), ("", "well-known"), ("5% *_|~ \\ é",)]
pitches = st.builds(Pitch, st.sampled_from("CFB"), st.integers(-2, 2), st.integers(2, 6))
keys = st.none() | st.builds(
    Tonality, st.sampled_from(["C", "F#", "Bb", "D#", "Fb"]), st.sampled_from(["major", "minor", "dorian", "locrian"])
)
meters = st.none() | st.sampled_from(["4/4", "6/8", "5/4", "2/2", "7/8"]).map(TimeSignature.parse)
tempi = st.builds(Metronome, st.sampled_from([60, 92.5, 100]), st.sampled_from([Fraction(1), Fraction(3, 2)]))
levels = st.none() | st.integers(0, 127)


@st.composite
def notes(draw):
    chord = tuple(draw(st.lists(pitches, max_size=3, unique_by=lambda pitch: (pitch.letter, pitch.octave))))
    return Note(
        chord,
        draw(st.sampled_from(LENGTHS)),
        tuple(pitch for pitch in chord if draw(st.booleans())),
        draw(st.sampled_from([None, "pp", "f"])),
        draw(st.sampled_from([None, "Em", "F#m7b5", "Bbmaj7/D", "Dsus4"])),
        tuple(draw(st.lists(st.sampled_from(["staccato", "tenuto", "accent", "fermata"]), unique=True, max_size=2))),
        draw(st.sampled_from([None, "start", "stop"])),
        draw(st.sampled_from(SYLLABLES)) if chord else (),
    )


@st.composite
def scores(draw):
    marks = draw(st.lists(st.tuples(tempi, st.sampled_from(["", "A", 'Verse "2"'])), min_size=1, max_size=5))
    voices = [
        Voice(
            tuple(
                Bar(
                    tuple(draw(st.lists(notes(), min_size=1, max_size=4))),
                    draw(meters),
                    draw(keys),
                    tempo,
                    section=section,
                    direction=draw(st.sampled_from(["", "rit."])),
                )
                for tempo, section in marks
            ),
            name=draw(st.sampled_from(["", "Flute", "bass", 'The "5%" \\u0041 clef=alto'])),
            program=draw(levels),
            percussion=draw(st.booleans()),
            clef=draw(st.sampled_from([None, "bass", "treble-8"])),
            volume=draw(levels),
            pan=draw(levels),
        )
        for _ in range(draw(st.integers(1, 3)))
    ]
    voices = [replace(v, has_lyrics=any(note.syllables for bar in v.bars for note in bar.notes)) for v in voices]
    voices[1:2] = [replace(voice, lower_staff=draw(st.booleans())) for voice in voices[1:2]]
    return Score(tuple(voices), draw(st.sampled_from(["", "Bourrée", '100% "new" \\ old'])))


@settings(max_examples=60)
@given(scores())
def test_reading_undoes_writing(score):
    assert read(write(score)) == score


@given(st.text(st.sampled_from('\n\r\x0b\x85\u2028"%\\ K:GV[]|a')))
def test_text_cannot_add_lines_or_notes(text):
    plain = read("K:C\nV:1 name=x\nCDEF|")
    written = write(Score((replace(plain.melody, name="x" + text),), text))
    assert len(written.splitlines()) == len(write(plain).splitlines())
    found = read(written)
    assert (found.melody.bars, found.title) == (plain.melody.bars, " ".join(text.split()))
    assert found.melody.name == " ".join(f"x{text}".split())


def test_layout():
    score = read("T:Jig\nM:6/8\nQ:3/8=110\nK:D\nD F A d>e f|(3gfe d c3-|c3 z B A|^G g G =G2 [DF]|D6")
    assert write(score).splitlines() == [
        *("X:1", "T:Jig", "M:6/8", "L:1/8", "Q:3/8=110", "K:D"),
        "DFA d3/2e/f | (3gfed c3- | c3 z BA | ^G^gG =G2 [DF] |",
        "D6 |]",
    ]


@pytest.mark.parametrize(
    "body",
    ["C|:D|E|F::G:|A", "|:C|1D|D:|2E||F|1G:|2A|:B:|", "|:C|1,2D:|3E", "|::C::|", "P:A\nC:|\nP:B\nD"],
)
def test_repeats_and_parts_survive(body):
    score = read(f"P:ABA\nK:C\n{body}")
    assert read(write(score)) == score


@pytest.mark.parametrize("key", ["C", "Ebm", "F#dor", "D#"])
def test_abc2midi_plays_what_was_meant(key):
    score = read(
        f'M:4/4\nL:1/4\nQ:1/4=90\nK:{key}\nV:1 name="Flute"\n%%MIDI program 73\n'
        '"Am"!p!^F =f F ^G-|G =G (3ABc|[M:3/4][K:A](3:2:2C2D/ (3:2:1E/ c|\n'
        "V:2 clef=treble-8\n[C-E]2 [CG]2|_B,4|[M:3/4]z B, D|\n"
        "V:3 clef=perc\n%%MIDI channel 10\n[K:none]C,,2 ^F,,2|D,,4|[M:3/4]C,,3|"
    )
    midi = perform(write(score))
    for voice, track in zip(score.voices, notes_by_track(midi), strict=True):
        meant = sounds(voice)
        assert [key for _, key in track] == [sound.pitch.midi for sound in meant]
        assert [onset for onset, _ in track] == pytest.approx([float(sound.onset) for sound in meant], abs=0.03)
    assert [message.program for message in midi if message.type == "program_change"] == [73]
    assert {message.channel for message in midi.tracks[-1] if message.type == "note_on"} == {9}


@pytest.mark.parametrize(("semitones", "key"), [(2, "G"), (3, "Ab"), (7, "C"), (9, "D"), (14, "G"), (-3, "D")])
def test_a_transposing_part_is_written_at_its_own_pitch_and_sounds_right(semitones, key):
    concert = read('M:3/4\nL:1/4\nK:F\nV:1\nC|"Bb"F =B _e|[K:B]B ^^F d|\nV:2\nz|F,3|[K:B]B,3|')
    score = replace(concert, voices=(replace(concert.melody, transposition=semitones), concert.voices[1]))
    text = write(score)
    assert f"K:{key}\nV:1 transpose={-semitones}\n" in text
    assert read(text) == score
    played = [[key for _, key in track] for track in notes_by_track(perform(text))]
    assert played == [[60, 65, 71, 75, 71, 67, 75], [53, 59]]


def test_a_song_keeps_its_pickup_marks_and_verses():
    text = (
        'M:3/4\nL:1/4\nK:G\nP:Verse\n!p!D|"^dolce"(G2 B/G/)|.B z LA|G3-|\n'
        "w:A-ma-zing_ grace | how\nw:* Twas | the~end\n"
        "HG3|E3|\nw:_ sweet"
    )
    assert write(read(text)).splitlines()[5:] == [
        '"^[Verse]"!p!D2 | ("^dolce"G4 BG) | .B2 z2 !accent!A2 | G6- | !fermata!G6 |',
        "w:A-ma-zing * grace * how",
        "w:* Twas * * the~end",
        "E6 |]",
        "w:sweet",
    ]
