import pypdfium2
import pytest

from mira.score.abc import read
from mira.score.printing import parts, to_pdf, with_grand_staves
from mira.score.timeline import sounds
from mira.score.transposition import Interval, as_written

BAND = """T:Dvořák's <Waltz>
M:3/4
L:1/4
Q:1/4=90
K:F
V:1 name="Clarinet"
%%MIDI program 71
"^[Verse]""Bb"F A c|f3|
V:2 name="Piano"
%%MIDI program 0
F,, [A,CF] [A,CF]|[F,A,C]3|
V:3 name="Double bass" clef=bass-8
%%MIDI program 32
F,3|F,3|
"""


def pages(score):
    return list(pypdfium2.PdfDocument(to_pdf(score)))


def test_each_part_is_as_its_player_reads_it():
    score = read(BAND)
    clarinet, piano, bass = parts(score)
    assert (clarinet.melody.name, str(as_written(clarinet.melody).bars[0].key)) == ("Clarinet in B-flat", "G major")
    assert sounds(clarinet.melody) == sounds(score.melody)
    assert [[str(sound.pitch) for sound in sounds(hand) if sound.bar == 1] for hand in piano.voices] == [
        ["A3", "C4", "F4"] * 2,
        ["F2"],
    ]
    assert (bass.melody.transposition, bass.melody.clef, bass.melody.bars[0].section) == (12, "bass", "Verse")


def test_a_piano_that_accompanies_has_a_grand_staff_in_the_score_too():
    staves = [(voice.name, voice.lower_staff) for voice in with_grand_staves(read(BAND)).voices]
    assert staves == [("Clarinet", False), ("Piano", False), ("Piano", True), ("Double bass", False)]


def test_a_page_is_a4_with_its_words_and_notes():
    (page,) = pages(read(BAND))
    assert page.get_size() == pytest.approx((595.3, 841.9), abs=0.1)
    words = page.get_textpage().get_text_bounded()
    assert all(each in words for each in ("Dvorák's <Waltz>", "Verse", "Double bass", "= 90"))
    assert 0.002 < (page.render(grayscale=True).to_numpy() < 128).mean() < 0.05


def test_a_long_piece_is_paged_and_its_lines_are_numbered():
    score = read("T:Long\nM:6/8\nQ:3/8=60\nK:C\n" + "C6|" * 128)
    first, second = pages(score)
    assert {"9", "17"} <= set(first.get_textpage().get_text_bounded().split())
    assert "121" in second.get_textpage().get_text_bounded()


def test_the_same_score_gives_the_same_file():
    assert to_pdf(read("K:C\nCDEF|")) == to_pdf(read("K:C\nCDEF|"))


@pytest.mark.parametrize(("key", "semitones", "written"), [("B", 2, "Db"), ("E", 2, "F#"), ("C#", 12, "C#")])
def test_a_written_key_has_at_most_six_signs_unless_only_the_octave_moves(key, semitones, written):
    concert = read(f"K:{key}\nC|").melody.bars[0].key
    assert Interval.of(semitones, concert).key(concert).tonic == written
