from dataclasses import replace
from itertools import pairwise, product
from random import Random

import pytest

from mira.core.checks import Duration, Final, Instrument, Key, Leap, Length, Meter, Range, Rhythm, Structure, Tempo
from mira.core.controls import Controls
from mira.core.errors import InputError
from mira.research.constraints import EDGE, STANDARD, sample, without_pickup
from mira.score import abc
from mira.score.repair import repair
from mira.verifiers.notation import judge_checks

FOUR_FOUR, TO_G5 = Meter(signature="4/4"), Range(low="D4", high="G5")
TUNES = [
    "M:6/8\nK:D\n|:A|dfa afd|(3BcBA Bde|1fdB AFA|BdB A2:|2fdB ABc|d3 d2|]",
    'M:4/4\nK:Am\n"Am"[Ace]3B c2z2|"E7"B>^G E2- E4-|E2 z2 a4 b|c\'8|]',
    "M:3/4\nK:Bb\nV:1\nB2d2f2|g4ee|d6|]\nV:2\nB,6|E,6|]",
    "M:3/4\nK:G\nV:1\n|:D2|G4B2|d4:|:B2|A4F2|G4:|\nV:2\n|:z2|G,6|B,4:|:z2|D,6|G,4:|",
    "M:none\nK:none\nCCCCCCCCCCCCCCCCCCCCC",
    "M:2/4\nK:Edor\nE4|",
]


def repaired(music, *checks, header="M:4/4\nK:G\n"):
    """The repair, once the verifier has passed its ABC."""
    done = repair(abc.read(f"X:1\nL:1/8\n{header}{music}\n"), Controls.of(checks))
    verdicts = judge_checks(abc.read(done.to_abc()), checks)
    assert [verdict.evidence for verdict in verdicts if not verdict.passed] == [], list(map(str, checks))
    return done


def pitches(score):
    return abc.describe(score)["voices"][0]["pitches"]


@pytest.mark.parametrize(
    ("music", "checks", "changes", "changed"),
    [
        ("G2B2 d2g2|a2g2 g4|", [TO_G5], ["bar 2: A5 to F#5"], 1),
        ("G2A2 B2c2|B2A2 A4|", [Final(note="G")], ["bar 2: A4 to G4"], 1),
        ("G2A2 g2c2|", [Leap(semitones=4)], ["bar 1: G5 to B4"], 1),
        ("G8|G2A2 B2c|", [FOUR_FOUR], ["bar 2: added rest (1/8)"], 0),
        ("D2|G8|", [FOUR_FOUR], [], 0),
        ("D2|G8|", [Meter(signature="4/4", pickup=False)], ["bar 1: added rest (3/4)"], 0),
        ("D2|G6|A8|G6|", [FOUR_FOUR], ["bar 2: added rest (1/4)"], 0),
        ("D2|G8|A8|B8|G6|", [Length(bars=3)], ["cut 1 bar before the last"], 0),
        (
            "D2|G8|A6|",
            [Length(bars=4), FOUR_FOUR],
            ["added 2 bars by starting the tune over", "bar 3: added D4 (1/4)"],
            3,
        ),
        ("|:D2|G8|A6:|", [Length(bars=4), FOUR_FOUR], ["wrote out the repeats", "moved bar lines"], 0),
        ("D2|G4A2E2|G4B2F2|c6D2|G4A2|", [Structure(form="AABA", unit_bars=1)], ["bar 3: B4 to A4"], 1),
        ("G2A2 B2c3|", [FOUR_FOUR], ["bar 1: C5 (3/8) to C5 (1/4)"], 1),
        ("G2A2 B2c2 d8|G4|A4|", [FOUR_FOUR], ["moved bar lines"], 0),
        ("G2z2 B2c2|", [Rhythm(quarters=(1,))], ["bar 1: rest to G4"], 1),
        ("G2z2 B/c/d e2|", [Rhythm(quarters=(0.5, 1), banned=(0.25,))], None, 1),
        ("G4-G2 A2|", [Rhythm(quarters=(1, 2))], ["bar 1: changed the tie on G4"], 1),
        ("D2|G8|A8|", [Length(bars=2, pickup=False)], ["took out the pickup"], 0),
        ("|:G8|A8:|", [Length(bars=4)], ["wrote out the repeats"], 0),
        ("G8|A8|", [Length(bars=4)], ["added 2 bars by starting the tune over"], 2),
        ("G8|A8|B8|G8|", [Length(bars=3)], ["cut 1 bar before the last"], 0),
        ("G4A4|G4B4|c8|G4A4|", [Structure(form="AABA", unit_bars=1)], ["bar 2: B4 to A4"], 1),
        ("G4A4|G4A4|", [Structure(form="AB", unit_bars=1)], None, 1),
        ("g2b2 d'2b2|", [TO_G5], ["moved the melody down 1 octave"], 4),
        ("G2B2 d2B2|A2F2 G4|", [Key(tonic="F")], ["transposed from G major to F major"], 7),
        ("C2E2 G2E2|D2B,2 C4|", [Key(tonic="C")], ["set the key signature to C major"], 0),
        ("G8|", [Tempo(bpm=90)], ["set the tempo to 90 BPM"], 0),
        ("G8|", [Instrument(name="oboe")], ["gave voice 1 to the oboe"], 0),
    ],
)
def test_the_edit_is_the_smallest(music, checks, changes, changed):
    done = repaired(music, *checks)
    assert done.notes_changed == changed
    assert changes is None or list(done.changes) == changes


def test_no_smaller_change_of_pitch_exists():
    random, scale = Random(0), {"G": 67, "A": 69, "B": 71, "c": 72, "d": 74}
    checks = Range(low="G4", high="D5"), Leap(semitones=3), Final(note="G")
    valid = [
        line
        for line in product(scale.values(), repeat=5)
        if line[-1] == 67 and all(abs(one - other) <= 3 for one, other in pairwise(line))
    ]
    for _ in range(25):
        letters = random.choices(list(scale), k=5)
        fewest = min(sum(scale[own] != key for own, key in zip(letters, line, strict=True)) for line in valid)
        assert repaired("".join(letters), *checks).notes_changed == fewest


def test_a_new_key_keeps_the_tune_and_its_chords():
    done = repaired('"G"G2B2 "D7/F#"d2F2|G8|', Key(tonic="Bb"))
    assert pitches(done.score) == [70, 74, 77, 69, 70]
    assert [note.symbol for note in done.score.melody.bars[0].notes] == ["Bb", None, "F7/A", None]


@pytest.mark.parametrize("key", [Key(tonic="G"), Key(tonic="G", mode="lydian"), Key(mode="minor")], ids=str)
def test_notes_that_belie_the_key_are_changed_until_it_is_heard(key):
    assert repaired("^c2^d2 ^f2^g2|^a2^g2 ^f2^d2|^c8|", key).notes_changed


@pytest.mark.parametrize(("tonic", "semitones"), [("Db", -6), ("C#", 6), ("Ab", 1), ("F#", -1)])
def test_a_change_of_key_moves_with_the_tune_and_stays_printable(tonic, semitones):
    music = "G2B2 d2B2|A2F2 G4|G2B2 d2B2|[K:Cb]c/e/ z7|[K:C#]c/e/ z7|[K:G]A2F2 G4|"
    before = pitches(abc.read(f"L:1/8\nK:G\n{music}"))
    done = repaired(music, Key(tonic=tonic))
    assert pitches(done.score) == [key + semitones for key in before]
    assert max(abs(bar.key.sharps) for bar in done.score.melody.bars) <= 7


def test_the_bars_after_a_pickup_may_have_another_key_and_meter():
    repaired("D2|[K:F][M:13/16]F2A2 c2A/|F6 z/|", Length(bars=2), Key(tonic="G"), Rhythm(quarters=(0.5, 1)))


def test_a_form_made_by_repeat_signs_keeps_them():
    done = repaired("|:G4A4:|B4a4|", Structure(form="AAB", unit_bars=1), TO_G5)
    assert (done.score.melody.bars[0].repeats, done.notes_changed) == (1, 1)


@pytest.mark.parametrize("more", [[], [Tempo(bpm=90)], [Length(bars=8)]], ids=str)
@pytest.mark.parametrize("seconds", [21, 22.5])
def test_a_duration_is_met_by_tempo_or_by_bars(seconds, more):
    repaired("|:G4A4|B8:|", Duration(seconds=seconds), *more)


@pytest.mark.parametrize("rule", [list, without_pickup])
@pytest.mark.parametrize("tune", TUNES)
def test_any_tune_is_brought_to_any_checks_and_then_left_alone(tune, rule):
    random = Random(tune)
    for domain in [STANDARD, EDGE] * 6:
        checks = rule(sample(random, random.randint(1, 7), domain=domain, held_out=None))
        score = abc.read(repaired(tune, *checks, header="").to_abc())
        again = repair(score, Controls.of(checks))
        assert (again.score, again.changes, again.notes_changed) == (score, (), 0)


@pytest.mark.parametrize(
    "check", [FOUR_FOUR, Rhythm(quarters=(2, 1)), Structure(form="AA", unit_bars=1), Key(tonic="F")], ids=str
)
def test_words_and_marks_outlive_a_repair(check):
    score = abc.read("M:4/4\nL:1/8\nK:G\nD2|GABcd2B2G2|G2B2G2|")
    words = iter(["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k"])
    bars = tuple(
        replace(bar, section=f"part {place}", notes=tuple(replace(n, syllables=(next(words),)) for n in bar.notes))
        for place, bar in enumerate(score.melody.bars)
    )
    voice = replace(score.melody, bars=bars, transposition=2)
    done = repair(replace(score, voices=(voice,)), Controls.of([check]))
    (after,) = done.score.voices
    assert done.changes
    assert " ".join(word for bar in after.bars for n in bar.notes for word in n.syllables) == "a b c d e f g h i j k"
    assert [bar.section for bar in after.bars] == ["part 0", "part 1", "part 2"]
    assert (done.score.pickup, after.transposition) == (1, 2)


def test_what_cannot_be_met_is_left_and_the_rest_is_mended():
    checks = [Range(low="C#5", high="C#5"), Key(tonic="G"), FOUR_FOUR]
    done = repair(abc.read("K:G\nM:4/4\nG2A2B2|"), Controls.of(checks))
    assert [verdict.passed for verdict in judge_checks(done.score, checks)] == [True, False, True]


@pytest.mark.parametrize(("music", "message"), [("z8|", "no melody"), ("G" * 20_001, "up to 20,000")], ids=range(2))
def test_refusals(music, message):
    with pytest.raises(InputError, match=message):
        repaired(music)
