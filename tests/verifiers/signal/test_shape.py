import numpy as np
import pytest

from mira.core.checks import Duration, Energy, Loop, Loudness
from mira.verifiers.signal import judge_clip
from tests.sounds import band, clicks, clip, faded, noise, silence, times, tone


def judge(samples, check):
    return judge_clip(clip(samples), [check])[0]


WHOLE = {
    "cut": band(seconds=30),
    "short fade": faded(band(seconds=30), 0.5),
    "long fade": faded(faded(band(seconds=30), 12), 12),
    "fade in": faded(band(seconds=30)[::-1], 8)[::-1],
    "ring-out": np.r_[band(seconds=24), tone(6) * np.exp(-1.6 * times(6))],
    "clicks": clicks(60, 30),
}


@pytest.mark.parametrize("name", WHOLE)
def test_fades_and_ring_outs_count_as_music(name):
    assert judge(WHOLE[name], Duration(seconds=30, tolerance=0.1)).observed == 30


@pytest.mark.parametrize("hiss", [0, 0.003])
def test_a_silent_lead_in_and_tail_do_not_count(hiss):
    verdict = judge(np.r_[silence(3), band(seconds=20), silence(7)] + hiss * noise(30), Duration(seconds=30))
    assert verdict.evidence == "20 s of music in a file of 30 s, asked for 30"
    assert (verdict.passed, verdict.editable, verdict.fatal) == (False, False, False)


@pytest.mark.parametrize(("asked", "editable", "fatal"), [(10, True, False), (16, False, False), (33, False, True)])
def test_a_long_take_can_be_trimmed_and_a_very_short_one_cannot_win(asked, editable, fatal):
    verdict = judge(band(seconds=16), Duration(seconds=asked))
    assert (verdict.editable, verdict.fatal) == (editable, fatal)


@pytest.mark.parametrize(("lufs", "passed"), [(-23, True), (-22.2, True), (-21.8, False), (-30, False)])
def test_loudness_is_right_within_one_unit(lufs, passed):
    channel = 2 * 10 ** (-23 / 20) * tone(3, 1000, rate=48_000)
    [verdict] = judge_clip(clip(np.c_[channel, channel], 48_000), [Loudness(lufs=lufs)])
    assert (verdict.passed, verdict.editable) == (passed, not passed)
    assert verdict.observed == pytest.approx(-23, abs=0.1)


@pytest.mark.parametrize("samples", [tone(4), noise(4), clicks(120, 8), band(seconds=16), tone(0.5)])
def test_seamless_loops_pass(samples):
    assert judge(samples, Loop()).passed


SEAMS = {
    "a click": tone(4 + 0.25 / 220),
    "extra silence": np.r_[band(), silence(0.2)],
    "a jump in level": faded(band(), 4),
    "a change of tone colour": tone(8) / 3.5 * (1 - times(8) / 8) + noise(8) * 1000 ** (times(8) / 8 - 1),
}


@pytest.mark.parametrize("fault", SEAMS)
def test_a_bad_seam_is_named(fault):
    verdict = judge(SEAMS[fault], Loop())
    assert (verdict.passed, verdict.editable) == (False, True)
    assert fault in verdict.evidence


@pytest.mark.parametrize(
    ("gains", "builds", "falls"),
    [
        ([0.2, 1], True, False),
        ([1, 0.2], False, True),
        ([1, 1], False, False),
        ([0.2, 1, 0.2], False, False),
        ([0.1, 0.2, 0.4, 0.6, 0.8, 1, 1, 0], True, False),
        ([1, 1, 1, 1, 1, 1, 1, 0], False, False),
    ],
)
def test_energy_follows_the_whole_piece_and_not_its_fade(gains, builds, falls):
    samples = band(seconds=24) * np.interp(times(24), np.linspace(0, 24, len(gains)), gains)
    verdicts = judge_clip(clip(samples), [Energy(direction="builds"), Energy(direction="falls")])
    assert [verdict.passed for verdict in verdicts] == [builds, falls]
