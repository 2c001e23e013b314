from fractions import Fraction
from xml.etree import ElementTree

import pytest
from music21 import converter

from mira.core.errors import InputError
from mira.core.pitch import Pitch, Tonality
from mira.score.abc import read
from mira.score.model import Bar, Metronome, Note, Score, TimeSignature, Voice
from mira.score.musicxml import to_musicxml
from mira.score.timeline import sounds


def note(names, quarters=1, *, tied=False, **marks):
    pitches = tuple(Pitch.parse(name) for name in names.split())
    return Note(pitches, Fraction(quarters), pitches if tied else (), **marks)


def bar(*notes, meter="4/4", key=None, tempo=None):
    return Bar(notes, TimeSignature.parse(meter) if meter else None, key, tempo)


def written(*bars, title="", **voice):
    return ElementTree.fromstring(to_musicxml(Score((Voice(bars, **voice),), title)))


def each_note(root, path):
    return [element.findtext(path) for element in root.iter("note")]


def test_music21_reads_back_the_same_notes():
    bars = (
        bar(note("Bb4", "2/3"), note("C5", "1/3"), note("F#4", "5/4"), note("", "3/4"), note("C4 Eb4", tied=True)),
        bar(note("C4 Eb4", 3), *[note("Cb5", "1/5")] * 5),
    )
    score = converter.parseData(to_musicxml(Score((Voice(bars),))), format="musicxml").stripTies()
    heard = [([pitch.midi for pitch in n.pitches], n.quarterLength) for n in score.flatten().notes]
    assert heard == [
        ([70], Fraction(2, 3)),
        ([72], Fraction(1, 3)),
        ([66], 1.25),
        ([60, 63], 4),
        *[([71], Fraction(1, 5))] * 5,
    ]


def test_the_header_holds_the_title_and_instrument_and_no_credit():
    root = written(bar(note("C4", 4)), title="<A & B>\x00", name="Flute", program=73)
    assert root.findtext("work/work-title") == "<A & B>"
    assert (root.findtext(".//part-name"), root.findtext(".//midi-program")) == ("Flute", "74")
    assert root.find(".//creator") is None


def test_the_same_score_gives_the_same_text():
    score = Score((Voice((bar(note("C4", 4, symbol="C", dynamic="p"), tempo=Metronome(90)),)),) * 2)
    assert to_musicxml(score) == to_musicxml(score)


def test_a_modal_jig_has_its_key_tempo_and_beams():
    tempo = Metronome(110, Fraction(3, 2))
    root = written(bar(*[note("E4", "1/2")] * 6, meter="6/8", key=Tonality("E", "dorian"), tempo=tempo))
    assert (root.findtext(".//fifths"), root.findtext(".//mode")) == ("2", "dorian")
    assert root.find(".//beat-unit-dot") is not None
    assert (root.findtext(".//per-minute"), root.find(".//sound").get("tempo")) == ("110", "165")
    assert each_note(root, "beam") == ["begin", "continue", "end"] * 2


def test_accidentals_last_one_bar_in_one_octave():
    key = Tonality("G")
    first = bar(note("F#4"), note("F4"), note("F#5"), note("F4", tied=True), key=key)
    second = bar(note("F4"), note("F4"), note("F#4", 2), key=key)
    assert each_note(written(first, second), "accidental") == [None, "natural", None, None, None, "natural", "sharp"]


def test_tuplets_are_bracketed_and_beamed_whole():
    root = written(bar(note("C4", "2/3"), note("C4", "1/3"), *[note("C4", "1/5")] * 5, note("C4", 2)))
    assert [mark.get("type") for mark in root.iter("tuplet")] == ["start", "stop"] * 2
    assert each_note(root, "beam[@number='2']")[2:7] == ["begin", "continue", "continue", "continue", "end"]


def test_a_full_bar_of_nine_eight_is_tied_by_beats():
    root = written(bar(note("C4", "9/2"), meter="9/8"))
    assert (each_note(root, "type"), each_note(root, "dot")) == (["half", "quarter"], ["", ""])


def test_chord_symbols_keep_their_meaning_and_other_words_stay_text():
    root = written(bar(note("C4", symbol="Bbm7/F"), note("C4", symbol="D"), note("C4", 2, symbol="N.C.")))
    paths = ("root/root-step", "root/root-alter", "kind", "bass/bass-step")
    assert [[symbol.findtext(path) for path in paths] for symbol in root.iter("harmony")] == [
        ["B", "-1", "minor-seventh", "F"],
        ["D", None, "major", None],
    ]
    assert root.findtext(".//words") == "N.C."


@pytest.mark.parametrize(
    ("name", "clef", "expected"),
    [("C5", None, "G2"), ("C3", None, "F4"), ("E1", None, "F4-1"), ("C4", "alto", "C3"), ("C4", "treble-8", "G2-1")],
)
def test_the_clef_suits_the_voice(name, clef, expected):
    root = written(bar(note(name, 4)), clef=clef)
    assert "".join(child.text for child in root.find(".//clef")) == expected


def test_drums_are_unpitched_and_play_back_as_themselves():
    root = written(bar(note("C2 F#2", 2), note("D2", 2), key=Tonality("D")), percussion=True)
    keys = {sound.get("id"): int(sound.findtext("midi-unpitched")) - 1 for sound in root.iter("midi-instrument")}
    assert [keys[mark.get("id")] for mark in root.iter("instrument")] == [36, 42, 38]
    assert each_note(root, "unpitched/display-step") == ["F", "G", "C"]
    assert root.findtext(".//clef/sign") == "percussion"
    assert root.find(".//fifths") is None


@pytest.mark.parametrize("meter", [None, "2/4", "5/4", "7/8", "12/8", "3/2"])
def test_bars_that_do_not_add_up_keep_their_notes(meter):
    eighth = note("C4", "1/2")
    root = written(*(bar(*[eighth] * count, meter=meter) for count in (2, 13, 0, 7)))
    assert [len(measure.findall("note/pitch")) for measure in root.iter("measure")] == [2, 13, 0, 7]


def test_a_length_too_short_to_print_is_named():
    with pytest.raises(InputError, match="1/512"):
        written(bar(note("C4", "1/512")))


@pytest.mark.parametrize(
    ("pickup", "notes_a_bar", "starts"),
    [(0, 2, [9]), (0, 8, [5, 9, 13]), (1, 8, [5, 9, 13]), (0, 16, [3, 5, 7, 9, 11, 13, 15])],
)
def test_lines_are_phrases_that_fit(pickup, notes_a_bar, starts):
    full = bar(*[note("C4", Fraction(4, notes_a_bar))] * notes_a_bar)
    root = written(*[bar(note("G4"))] * pickup, *[full] * 16)
    assert [int(measure.get("number")) for measure in root.iterfind("part/measure[print]")] == starts


@pytest.mark.parametrize(("name", "program", "staves"), [("Piano", 0, ["2"]), ("Violin", 40, [None, None])])
def test_only_a_keyboards_two_staves_share_a_part(name, program, staves):
    voice = Voice((bar(note("C4", 4)),), name=name, program=program)
    root = ElementTree.fromstring(to_musicxml(Score((voice, voice))))
    assert [part.findtext(".//staves") for part in root.iter("part")] == staves


SONG = """T:Song
M:3/4
L:1/4
Q:1/4=90
%%score 1 {2 | 3}
K:G
V:1 name="Clarinet" transpose=-2
%%MIDI program 71
!p!D|:"^[Verse]""G"(G2 B/A/)|.B .B LA|1!tenuto!G2 D:|2[K:D][Q:1/4=60]"^rit."(A5/2 B/)|Hd2|]
w:A-ma-zing * grace how sweet
w:Twas grace
V:2 name="Piano"
%%MIDI program 0
[K:F]z|:!p!([FA]2 c)|c3|1A3:|2[K:C]"^rit."G3|Hc2|]
V:3 name="Piano" clef=bass
%%MIDI program 0
[K:F]z|:!p!(F,2 C)|[C,G,]3|1F,3:|2[K:C]"^rit."G,3|HC,2|]
"""


def test_a_transposing_part_is_written_at_its_own_pitch_and_sounds_right():
    score = read(SONG)
    text = to_musicxml(score)
    clarinet = ElementTree.fromstring(text).find("part")
    assert [key.text for key in clarinet.iter("fifths")] == ["1", "2"]
    assert each_note(clarinet, "pitch/step")[:3] == ["D", "G", "B"]
    heard = converter.parseData(text, format="musicxml").toSoundingPitch()
    for part, voice in zip(heard.parts, score.voices, strict=True):
        keys = [pitch.midi for each in part.flatten().notes if each.quarterLength for pitch in each.pitches]
        assert list(dict.fromkeys(keys)) == list(dict.fromkeys(sound.pitch.midi for sound in sounds(voice)))


@pytest.mark.parametrize(("semitones", "expected"), [(7, "-4 -7"), (14, "-1 -2 -1"), (-3, "2 3"), (-12, "0 0 1")])
def test_a_transposition_is_stated_in_steps_semitones_and_octaves(semitones, expected):
    root = written(bar(note("C4", 4)), transposition=semitones)
    assert " ".join(each.text for each in root.find(".//transpose")) == expected


def test_marks_words_and_repeats_are_written_once():
    root = ElementTree.fromstring(to_musicxml(read(SONG)))
    assert [each.text for tag in ("rehearsal", "words") for each in root.iter(tag) if each.text] == ["Verse", "rit."]
    assert [mark.tag for marks in root.iter("articulations") for mark in marks] == [
        *("staccato", "staccato", "accent", "tenuto")
    ]
    assert [slur.get("type") for slur in root.iter("slur")] == ["start", "stop"] * 4
    assert (len(root.findall(".//fermata")), len(root.findall(".//dynamics"))) == (3, 2)
    assert [(each.get("number"), each.findtext("syllabic"), each.findtext("text")) for each in root.iter("lyric")][
        :5
    ] == [
        *[("1", "begin", "A"), ("2", "single", "Twas"), ("1", "middle", "ma"), ("2", "single", "grace")],
        ("1", "end", "zing"),
    ]
    first = root.find("part")
    assert [sign.get("direction") for sign in first.iter("repeat")] == ["forward", "backward"]
    assert [each.get("number") for each in first.iterfind(".//ending[@type='start']")] == ["1", "2"]
