"""Recordings mended in whole runs, on music whose bars and ending are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira import Agent, BackendInfo, GenerationFailed, audio
from mira.audio.analysis.levels import Span
from mira.audio.analysis.recording import Recording
from mira.audio.stretching import stretched
from mira.edits.refit.goal import Goal
from mira.edits.refit.planning import plan_for
from tests.sounds import RATE, band, clicks, clip, muted, noise, silence, times, tone

BELL_HZ = 1568

pytest.importorskip("python_stretch")


def piece(bpm=120, bars=12, beats_per_bar=4, **options):
    """Bars of a band, and then a bell that is heard nowhere else."""
    seconds = bars * beats_per_bar * 60 / bpm
    bell = tone(2, BELL_HZ) * np.exp(-3 * times(2))
    return np.r_[band(bpm, seconds, beats_per_bar=beats_per_bar, **options), bell]


def pads(seconds=24):
    """Overlapping swells with no pulse."""
    now, chance = times(seconds), np.random.default_rng(1)
    swells = zip(chance.choice([220, 277, 330, 415, 494], 24), chance.uniform(-2, seconds, 24), strict=True)
    music = sum(tone(seconds, hertz) * np.exp(-(((now - at_s) / 2.5) ** 2)) for hertz, at_s in swells)
    return 0.5 * music / np.abs(music).max() * np.minimum(1, (seconds - now) / 3)


class Tape:
    info = BackendInfo(name="tape")

    def __init__(self, **sounds):
        self.sounds = sounds

    def generate(self, job):
        files = {role.replace("_", "-"): job.folder / f"{role}.wav" for role in self.sounds}
        for path, samples in zip(files.values(), self.sounds.values(), strict=True):
            audio.write(clip(samples), path)
        return files


def refine(request, samples, *, rubric=None, **stems):
    result = Agent(Tape(audio=samples, **stems), budget=2).refine(request, rubric=rubric)
    return result, audio.read(result.files["audio"]), "; ".join(result.delivery.edits if result.delivery else ())


def spent(result):
    return sum(take.cost for take in result.takes)


def ends_with_the_bell(made):
    spectrum = np.abs(np.fft.rfft(made.frames[-round(1.2 * RATE) :, 0], 2 * RATE))
    return abs(spectrum.argmax() / 2 - BELL_HZ) < 5


@pytest.mark.parametrize(("seconds", "verb"), [(7, "dropped"), (17.3, "dropped"), (40, "repeated"), (77, "repeated")])
def test_a_length_is_exact_from_one_generation_and_keeps_the_ending(seconds, verb):
    result, made, edits = refine(f"{seconds} seconds, 120 BPM, -16 LUFS", piece())
    assert (result.status, spent(result), len(made.frames)) == ("passed", 1, round(seconds * RATE))
    assert ends_with_the_bell(made)
    assert f"{verb} bar" in edits
    assert audio.loudness_lufs(made) == pytest.approx(-16, abs=0.3)
    assert audio.read(result.takes[0].files["audio"]).seconds == 26


@settings(max_examples=15)
@given(st.floats(75, 160), st.sampled_from([3, 4]), st.floats(0.35, 3))
def test_every_join_is_whole_bars_on_the_beat(bpm, beats_per_bar, ratio):
    recording = Recording(clip(piece(bpm, 12, beats_per_bar)))
    seconds = ratio * recording.clip.seconds
    plan = plan_for(recording, Goal(seconds=(seconds, seconds), bpm=bpm, beats_per_bar=beats_per_bar))
    bar_s = beats_per_bar * 60 / bpm
    for (_, leave_s), (land_s, _) in zip(plan.pieces, plan.pieces[1:], strict=False):
        assert abs((land_s - leave_s + bar_s / 2) % bar_s - bar_s / 2) < 0.01
    assert (plan.pieces[0][0], plan.seconds) == (0, pytest.approx(seconds))
    assert plan.pieces[-1][1] == recording.clip.seconds


def test_a_waltz_is_cut_in_threes_without_being_told():
    plan = plan_for(Recording(clip(piece(120, 16, 3))), Goal(seconds=(18.5, 18.5)))
    assert (plan.pieces[1][0] - plan.pieces[0][1]) / 1.5 == pytest.approx(5, abs=0.01)


def test_a_length_changes_no_more_than_it_must():
    assert refine("20-30 seconds", piece())[2] == ""
    assert 10 <= refine("10-15 seconds", piece())[1].seconds <= 15
    assert refine("26.3 seconds", piece())[2] == "lengthened the rest after the last note by 0.3 s"


@pytest.mark.parametrize(("bpm", "generations"), [(108, 1), (133, 1), (150, 2)])
def test_a_tempo_is_changed_only_within_reach(bpm, generations):
    result, made, _ = refine(f"{bpm} BPM", piece())
    assert spent(result) == generations
    assert made.seconds == pytest.approx(26 * 120 / bpm if generations == 1 else 26, rel=0.002)
    assert ends_with_the_bell(made)


@pytest.mark.parametrize(("key", "edit"), [("D major", "2 semitones higher"), ("A major", "3 semitones lower")])
def test_a_sure_key_is_transposed(key, edit):
    result, made, edits = refine(f"in {key}", piece())
    assert (result.status, edits, made.seconds) == ("passed", edit, 26)


@pytest.mark.parametrize("key", ["F# major", "D minor"])
def test_a_far_key_or_another_mode_is_left_to_the_generator(key):
    assert refine(f"in {key}", piece())[2] == ""


def test_a_take_that_stops_dead_gets_an_ending():
    result, made, edits = refine("120 BPM", band(120, 16.2))
    assert (result.status, spent(result), "rings out" in edits) == ("passed", 1, True)
    assert np.abs(made.frames[-RATE // 10 :]).max() < 0.01 * made.peak


@pytest.mark.parametrize("fault", ["gap", "noise", "noisy end", "silent edges"])
def test_a_fault_is_cut_out(fault):
    music = piece(bars=16)
    broken = {
        "gap": muted(music, 13.2, 1.5),
        "noise": np.r_[music[: 11 * RATE], noise(4), music[15 * RATE :]],
        "noisy end": np.r_[music[: 26 * RATE], noise(8)],
        "silent edges": np.r_[silence(6), music, silence(6)],
    }[fault]
    result, made, _ = refine("120 BPM", broken)
    assert (result.status, spent(result), 22 < made.seconds < 35) == ("passed", 1, True)
    assert any(verdict.passed is False for verdict in result.takes[0].verdicts.values())


@pytest.mark.parametrize("seconds", [None, 10, 41])
def test_a_loop_is_whole_bars_at_any_length(seconds):
    result, made, _ = refine(f"a seamless loop, {seconds} seconds" if seconds else "a seamless loop", piece(97))
    bars = made.seconds * Recording(made).rhythm.bpm / 240
    assert (result.status, bars) == ("passed", pytest.approx(round(bars), abs=0.02))
    assert made.seconds == seconds or (seconds is None and bars > 7)


def test_an_intro_leads_into_its_loop_to_the_sample():
    rubric = {"items": [{"text": "intro, then a loop", "check": {"kind": "loop", "intro": True}}]}
    result, _, _ = refine("x", music := piece(bars=16), rubric=rubric)
    intro, loop = (audio.read(result.files[role]) for role in ("intro", "loop"))
    joined = np.r_[intro.frames[:, 0], loop.frames[:RATE, 0]]
    assert intro.seconds > 3
    assert np.abs(joined - music[: len(joined)]).max() < 1e-3


@pytest.mark.parametrize("request_", ["12 seconds", "50 seconds", "a seamless loop, 12 seconds"])
def test_music_with_no_pulse_is_crossfaded(request_):
    result, made, edits = refine(request_, pads())
    assert (result.status, made.seconds, "crossfade" in edits) == ("passed", 50 if "50" in request_ else 12, True)


@pytest.mark.parametrize(
    ("wish", "fades"), [("", True), (", no fade out", False), (", a real ending", False), (", don't fade", False)]
)
def test_a_fade_is_the_last_resort_is_said_and_never_goes_against_a_wish(wish, fades):
    _, made, edits = refine(f"2.5 seconds{wish}", piece(60, 6))
    assert (made.seconds, "faded out" in edits, "rings out" in edits) == (2.5, fades, not fades)


def test_a_fade_that_is_asked_for_is_given():
    assert refine("12 seconds, fade out at the end", piece())[2] == "faded out over 1.5 s"


def test_the_strongest_arrival_moves_to_the_hit_and_the_length_is_kept():
    music = piece(bars=16)
    music[: 12 * RATE] *= 0.25
    recording = Recording(clip(music))
    made, _ = plan_for(recording, Goal(hit_s=18.7)).render(recording.clip)
    assert np.flatnonzero(np.abs(made.frames[:, 0]) > 0.3)[0] / RATE == pytest.approx(18.7, abs=0.02)
    assert made.seconds == 34


def test_joins_keep_clear_of_singing():
    recording = Recording(clip(piece(bars=20)))
    sung = [Span(3, 13), Span(15, 21), Span(23, 38)]
    (_, leave_s), (land_s, _) = plan_for(recording, Goal(seconds=(34, 34)), sung).pieces
    assert (13 <= leave_s <= 15, 21 <= land_s <= 23) == (True, True)


def test_stems_get_the_edit_of_their_mix():
    parts = {"stem_band": piece() / 2, "stem_drums": np.r_[clicks(120, 24), silence(2)] / 4}
    result, made, _ = refine("18 seconds", sum(parts.values()), **parts)
    stems = [audio.read(each.files["audio"]).frames for each in result.deliveries[1:]]
    assert (made.seconds, len(stems)) == (18, 2)
    assert np.abs(made.frames - sum(stems)).max() < 0.01


def test_without_the_stretcher_a_length_is_still_exact_and_the_user_is_told(monkeypatch):
    monkeypatch.setattr("mira.audio.stretching.can_stretch", lambda: False)
    result, made, edits = refine("17.3 seconds, 130 BPM", piece())
    assert (len(made.frames), "faster" in edits, result.wishes.missed) == (round(17.3 * RATE), False, 1)
    assert any("pip install python-stretch" in warning for warning in result.warnings)


@settings(max_examples=25)
@given(st.floats(0.2, 9), st.floats(0.5, 20), st.booleans(), st.booleans(), st.none() | st.floats(0.1, 20))
def test_any_goal_is_met_or_refused_in_words(source_s, seconds, loop, ending, hit_s):
    recording = Recording(clip(band(130, source_s)))
    try:
        plan = plan_for(recording, Goal(seconds=(seconds, seconds), loop=loop, ending=ending, hit_s=hit_s))
    except GenerationFailed:
        return
    made, _ = plan.render(recording.clip)
    assert np.isfinite(made.frames).all()
    assert loop or len(made.frames) == round(seconds * RATE)


def test_a_cut_that_was_only_smoothed_gets_an_ending_and_no_silence_after_it():
    music = np.tanh(3 * band(120, 16.12)) / 2
    music[-RATE // 14 :] *= np.linspace(1, 0, len(music[-RATE // 14 :])) ** 3
    result, made, edits = refine("11 seconds", music)
    assert (result.status, spent(result), made.seconds, "rings out" in edits) == ("passed", 1, 11, True)


def test_joins_keep_away_from_the_gaps_between_sung_lines():
    sung = [Span(start_s, start_s + 1.5) for start_s in np.arange(0, 26, 2.0)]
    (_, leave_s), _ = plan_for(Recording(clip(piece(bars=26))), Goal(seconds=(46, 46)), sung).pieces
    assert leave_s > 32


@pytest.mark.parametrize(("speed", "hertz"), [(1.002, 1002), (0.998, 998), (1.05, 1000)])
def test_only_a_slight_change_of_speed_moves_the_pitch(speed, hertz):
    made = stretched(clip(tone(4, 1000)), speed=speed)
    assert len(made.frames) == round(4 * RATE / speed)
    assert np.abs(np.fft.rfft(made.frames[:, 0], 4 * RATE)).argmax() / 4 == pytest.approx(hertz, abs=0.8)


def test_a_length_and_a_loudness_are_given_where_no_verifier_measures_them():
    result = Agent(Tape(audio=piece()), verifiers=[]).refine("18 seconds, -20 LUFS")
    made = audio.read(result.files["audio"])
    assert (made.seconds, audio.loudness_lufs(made)) == (18, pytest.approx(-20, abs=0.3))
    assert not result.wishes.verified


def test_an_ending_that_was_cut_as_it_died_away_is_kept():
    result, made, edits = refine("18 seconds", piece()[: -round(0.96 * RATE)])
    assert (result.status, made.seconds, "die away" in edits, "rings out" in edits) == ("passed", 18, True, False)
    assert ends_with_the_bell(made)
