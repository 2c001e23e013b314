import numpy as np
import pytest

from mira import Item
from mira.audio import Clip
from mira.core.checks import Energy, Hit, Instrument, Key, Tempo
from mira.core.checks.timeline import Alone, Ending, Hits, KeyChange, Sections, Sting, TempoChange
from mira.core.span import Span
from mira.score import abc
from mira.verifiers.notation import NotationVerifier, judge_checks
from mira.verifiers.panel import Panel
from mira.verifiers.signal import judge_clip

SONG = Sections(order=[{"name": "verse", "bars": 2}, {"name": "chorus", "bars": 2}])
TO_D = KeyChange(start=Key(tonic="C"), to=Key(tonic="D"), bar=3)
FASTER = TempoChange(start=Tempo(bpm=120), to=Tempo(bpm=160), at_s=4)
VERSE, CHORUS = '"^[Verse]"', '"^[Chorus]"'
RATE = 22050


def tune(flute, cello=None, tempo="Q:1/4=120\n"):
    text = f'X:1\nM:4/4\nL:1/4\n{tempo}K:C\nV:1 name="Flute"\n{flute}\n'
    return text + (f'V:2 name="Cello"\n{cello}\n' if cello else "")


@pytest.mark.parametrize(
    ("check", "voices", "passed", "evidence"),
    [
        (SONG, [f"{VERSE}CDEF|G4|{CHORUS}egfd|c4|"], True, "sets them apart"),
        (SONG, [f"{VERSE}CDEF|G4|{CHORUS}!f!CDEF|G4|"], False, "has the tune of the verse"),
        (SONG, [f"{VERSE}cdef|g4|{CHORUS}E2D2|C4|"], False, "no louder, fuller or higher"),
        (SONG, [f"{VERSE}CDEF|G4|{CHORUS}z4|z4|"], False, "has no notes"),
        (SONG, [f"{VERSE}CDEF|{CHORUS}G4|cdef|g4|"], False, "1-bar verse"),
        (SONG, ["CDEF|G4|cdef|g4|"], None, "marks no sections"),
        (Alone(name="flute"), ["CDEF|", "z4|"], True, "nothing but flute"),
        (Alone(name="flute"), ["CDEF|", "z3C,|"], False, "Cello plays too"),
        (TO_D, ["CEGE|FDC2|[K:D]DFAF|GED2|"], True, "D major from bar 3"),
        (TO_D, ["CEGE|FDC2|[K:D]=CEGE|=FD=C2|"], False, "the notes suggest"),
        (TO_D, ["CEGE|[K:D]DFAF|DFAF|GED2|"], False, "from bar 2"),
        (TO_D, ["CEGE|FDC2|"], False, "one key"),
        (FASTER, ["C4|D4|[Q:1/4=160]E4|C4|"], True, "160 from bar 3"),
        (FASTER, ["C4|[Q:1/4=160]D4|E4|C4|"], False, "160 from bar 2"),
        (Hit(at_s=2.03), ["C4|!ff!!accent!E4|"], True, "30 ms early"),
        (Hit(at_s=2.05), ["C4|!ff!!accent!E4|"], False, "50 ms early"),
        (Hit(at_s=2), ["!ff!C4|!p!!accent!E4|"], False, "no accent"),
        (Hits(times_s=(2,), bars=(3,)), ["C4|!ff!!accent!E4|!accent!C4|"], True, "none of the 2 is further off"),
        (Hits(bars=(2, 3)), ["C4|!ff!!accent!E4|C4|"], False, "2000 ms early"),
        (Hits(bars=(3,)), ["C4|!ff!!accent!E4|"], False, "ends with bar 2"),
        (Energy(direction="builds"), ["!p!C4|!mf!D4|!f!E4|"], True, "3.0 dynamic steps louder"),
        (Energy(direction="builds"), ["!f!C4|!mf!D4|!p!E4|"], False, "softer"),
        (Ending(), ["CDEF|E4|", "G,4|C,4|"], True, "comes to rest"),
        (Ending(), ["CDEF|D4|", "C,4|G,4|"], False, "not that of C major"),
        (Ending(), ["CDEF|GFE3/2D/4C/4|"], False, "breaks off"),
        (Ending(style="button"), ["CDEF|Cz3|", "G,4|C,z3|"], True, "one short home chord"),
        (Ending(style="button"), ["CDEF|C4|", "G,4|C,4|"], False, "held for 4 beats"),
        (Ending(style="button"), ["CDEF|zCz2|", "G,4|C,z3|"], False, "together"),
        (Sting(), ["CEGB|c4|"], True, "starts at once"),
        (Sting(), ["C4|" * 6], False, "plays for 12 s"),
    ],
)
def test_a_verdict_rests_on_the_notes(check, voices, passed, evidence):
    [verdict] = judge_checks(abc.read(tune(*voices)), [check])
    assert verdict.passed is passed
    assert evidence in verdict.evidence


@pytest.mark.parametrize("tempo", ["Q:1/4=90\n", ""])
@pytest.mark.parametrize(("bars", "passed"), [((1, 2), True), ((1, 3), False), ((4, None), True), ((4, 9), False)])
def test_bars_are_counted_after_a_pickup_with_or_without_a_tempo(tempo, bars, passed, tmp_path):
    (path := tmp_path / "a.abc").write_text(tune("G|C4|D4|E4|C4|", "z|z4|z4|C,4|z4|", tempo))
    span = Span(first_bar=bars[0], last_bar=bars[1])
    item = Item(id="a", text="no cello", check=Instrument(name="cello", present=False), span=span)
    assert Panel([NotationVerifier()]).judge({"abc": path}, [item])["a"].passed is passed


def plucks(*passages):
    """A decaying tone on each beat, for each pair of a tempo and its seconds."""
    beats = [np.arange(round(60 / bpm * RATE)) / RATE for bpm, seconds in passages for _ in range(seconds * bpm // 60)]
    return np.concatenate([0.5 * np.sin(2 * np.pi * 440 * time) * np.exp(-6 * time) for time in beats])


def heard(samples, check):
    return judge_clip(Clip(samples.astype(np.float32)[:, np.newaxis], RATE), [check])[0].passed


def test_a_recording_shows_a_tempo_change_at_a_stated_time():
    change = TempoChange(start=Tempo(bpm=100), to=Tempo(bpm=140), at_s=12)
    assert heard(plucks((100, 12), (140, 12)), change) is True
    assert heard(plucks((100, 24)), change) is False


def test_a_recording_that_fades_or_is_cut_off_has_no_ending():
    music = plucks((180, 12))
    assert heard(music * np.minimum(1, np.linspace(3, 0, len(music))), Ending()) is False
    assert heard(music[: round(11.03 * RATE)], Ending()) is False
    assert heard(music, Sting()) is False
