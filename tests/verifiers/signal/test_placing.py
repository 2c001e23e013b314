"""Hits, shifts, intros and fade-outs, on music whose answer is known."""

import numpy as np
import pytest

from mira import audio
from mira.audio.analysis.recording import Recording
from mira.core.checks import Hit, Loop, Shift, Sound
from mira.core.rubric import Item
from mira.verifiers.signal.verifier import SignalVerifier, judge_clip
from tests.sounds import RATE, band, clicks, clip, noise, silence, times, tone


def judge(samples, check):
    return judge_clip(clip(samples), [check])[0]


@pytest.mark.parametrize(("at_s", "passed"), [(8, True), (8.03, True), (8.1, False), (10, False)])
def test_a_hit_must_fall_on_the_arrival(at_s, passed):
    music = band(120, 16)
    music[: 8 * RATE] *= 0.25
    verdict = judge(music, Hit(at_s=at_s))
    assert (verdict.passed, verdict.observed) == (passed, pytest.approx(8, abs=0.02))
    assert "dB, is at 0:08" in verdict.evidence


@pytest.mark.parametrize(
    "music", [band(120, 20), band(60, 20), clicks(120, 20), noise(20), tone(20, 220), tone(1, 220)]
)
def test_music_that_keeps_its_level_has_no_hit_even_on_a_downbeat(music):
    verdict = judge(music, Hit(at_s=8))
    assert (verdict.passed, verdict.observed) == (False, None)


@pytest.mark.parametrize(("moved", "asked"), [(2, 2), (-3, -3), (0, 2), (1, 2), (-2, 2), (0, 12), (0, 0.2)])
def test_a_shift_is_heard_against_the_source(moved, asked):
    music = band(120, 8)
    resampled = np.interp(np.arange(0, len(music), 2 ** (moved / 12)), np.arange(len(music)), music)
    verdict = judge(resampled, Shift(semitones=asked, source_profile=Recording(clip(music)).pitch_profile))
    assert (verdict.passed, verdict.observed) == (moved == asked, moved)


def test_a_shift_is_unchecked_with_no_source_or_in_other_sound():
    assert judge(band(120, 8), Shift(semitones=2)).passed is None
    profile = Recording(clip(band(120, 8))).pitch_profile
    assert judge(noise(8), Shift(semitones=2, source_profile=profile)).passed is None


@pytest.mark.parametrize(
    ("intro", "passed"),
    [
        (tone(4, 220), True),
        (None, False),
        (silence(3), False),
        (np.r_[tone(4, 220), silence(1)], False),
        (tone(4.001, 220), False),
    ],
)
def test_a_loop_needs_an_intro_that_leads_into_it(tmp_path, intro, passed):
    sounds = {"audio": tone(8, 220)} | ({} if intro is None else {"intro": intro})
    files = {role: tmp_path / f"{role}.wav" for role in sounds}
    for role, samples in sounds.items():
        audio.write(clip(samples), files[role])
    items = [Item(id=str(wanted), text="loop", check=Loop(intro=wanted)) for wanted in (False, True)]
    verdicts = SignalVerifier().judge(files, items)
    assert (verdicts["False"].passed, verdicts["True"].passed) == (True, passed)


@pytest.mark.parametrize(("fade_s", "passed"), [(0.5, None), (1, None), (3, None), (8, False)])
def test_a_fade_never_passes(fade_s, passed):
    assert judge(band(120, 16) * np.minimum(1, (16 - times(16)) / fade_s), Sound(fault="fade-out")).passed is passed


def test_a_note_that_rings_out_is_no_fade():
    assert judge(np.r_[band(120, 16), tone(2, 523) * np.exp(-3 * times(2))], Sound(fault="fade-out")).passed


@pytest.mark.parametrize(("fade_s", "bars", "passed"), [(0.5, 8, True), (3, 8, None), (0.5, 4, None)])
def test_a_score_tells_a_last_note_from_a_fade(tmp_path, fade_s, bars, passed):
    files = {"audio": tmp_path / "take.wav", "abc": tmp_path / "take.abc"}
    audio.write(clip(band(120, 16) * np.minimum(1, (16 - times(16)) / fade_s)), files["audio"])
    files["abc"].write_text(f"X:1\nM:4/4\nL:1/4\nQ:1/4=120\nK:C\n{'CEG2|' * bars}\n")
    item = Item(id="end", text="no fade-out", check=Sound(fault="fade-out"))
    assert SignalVerifier().judge(files, [item])["end"].passed is passed
