"""From words to MIDI, which is read back by pretty_midi."""

import io

import numpy as np
import pretty_midi
import pytest
import soundfile

from mira import Brief, GenerationFailed, Job, audio
from mira.backends.composer import Composer
from mira.composer.piece import compose
from mira.core.checks import Tune
from mira.core.checks.timeline import Hits
from mira.planning.rules import RulesPlanner
from mira.score import abc
from mira.score.midi import to_midi
from mira.score.timeline import sounds
from mira.verifiers.notation import NotationVerifier
from mira.verifiers.panel import Panel
from mira.verifiers.signal import SignalVerifier
from mira.verifiers.signal.verifier import judge_clip
from tests.composer.judge import failures


def plan(request):
    return RulesPlanner().plan(Brief(request=request, tools=False), Composer.info)


def score_for(request, seed=0):
    return compose(request, plan(request).draft.controls, seed)


def midi_for(request, seed=0):
    return pretty_midi.PrettyMIDI(io.BytesIO(to_midi(score_for(request, seed))))


def misses(request, files):
    items = [item for item in plan(request).rubric.items if item.check and item.source == "stated"]
    verdicts = Panel([NotationVerifier(), SignalVerifier()]).judge(files, items)
    return [f"{item.text}: {verdicts[item.id].evidence}" for item in items if not verdicts[item.id].passed]


def take(request, folder):
    return Composer().generate(Job(prompt=request, folder=folder, controls=plan(request).draft.controls))


@pytest.mark.parametrize(
    "request_",
    [
        "12 bars of funk, drums enter at bar 3 and drop out at bar 9",
        "0:00-0:07 harp alone\n0:07-0:16 a cello joins",
        "rock, 16 bars, no kick drum in bars 5-8, bass drops out at bar 13",
        "folk song, 2-bar intro, 4-bar verse, 4-bar chorus, 2-bar outro, with a real ending",
        "pop in A minor, 16 bars, modulates to C major",
        "jazz, 20 seconds, 97 BPM, switches to 131 BPM at 0:09",
        "techno, 15 seconds, 123 BPM, cymbal hit at 7.3 seconds, button ending",
        "strings, 20 seconds, builds to a climax at 0:14",
        "victory sting",
        "folk, 20 seconds, with a one-beat pickup and a hit at 0:12",
        "waltz with an upbeat, 24 seconds, 90 BPM, strings come in at 0:08, real ending",
        "march with a pickup, 12 bars, 100 BPM, switches to 130 BPM at 0:07",
        "funk, 8 bars, 120 BPM, stabs at 4, 9 and 12.25 seconds",
        "grade 1 cello, 8 bars, a hit on bar 5",
    ],
)
def test_the_score_obeys_its_timeline(request_, tmp_path):
    score = score_for(request_)
    for voice in score.voices:
        *bars, last = voice.bars[bool(score.pickup) :]
        assert all(bar.quarters == bar.meter.quarters for bar in bars)
        assert last.meter.quarters - last.quarters in (0, score.pickup)
    (path := tmp_path / "take.abc").write_text(abc.write(score), encoding="utf-8")
    assert misses(request_, {"abc": path}) == []


@pytest.mark.parametrize("words", ["drums enter at bar 5", "drums from bar 5", "bring in the drums at 0:08"])
def test_drums_enter_in_their_bar(words):
    midi = midi_for(f"8 bars of 120 BPM pop, {words}")
    assert 8 <= min(note.start for part in midi.instruments if part.is_drum for note in part.notes) < 8.6


@pytest.mark.parametrize(("bpm", "at_s"), [(60, 5.13), (97, 7.39), (120, 7.99), (171, 4.2)])
def test_a_hit_is_on_time_at_any_stated_tempo(bpm, at_s):
    midi = midi_for(f"rock, exactly {bpm} BPM, 12 seconds, a hit at {at_s} seconds")
    loudest = max((note for part in midi.instruments for note in part.notes), key=lambda note: note.velocity)
    assert loudest.start == pytest.approx(at_s, abs=0.02)
    assert any(note.start < at_s - 0.1 < note.end + 0.3 for part in midi.instruments for note in part.notes)
    assert midi.get_tempo_changes()[1] == pytest.approx([bpm], abs=0.01)


@pytest.mark.parametrize("seconds", range(8, 20, 2))
def test_a_stated_tempo_is_not_bent_to_fit_a_length(seconds):
    assert {(bar.tempo.bpm, str(bar.meter)) for bar in score_for(f"90 BPM, {seconds} seconds").melody.bars} == {
        (90, "4/4")
    }


def test_a_fitted_loop_has_whole_phrases_where_the_tempo_is_free_and_never_an_odd_bar():
    assert score_for("battle music, seamless loop, 30 seconds").bar_count % 4 == 0
    assert score_for("battle music, exactly 150 BPM, seamless loop, 30 seconds").bar_count == 18


def test_a_loops_tempo_gives_way_to_whole_phrases_by_as_little_as_will_do():
    score = score_for("battle music, 150 BPM, seamless loop, 30 seconds")
    assert (score.bar_count, score.melody.bars[0].tempo.bpm) == (20, 153)


@pytest.mark.parametrize(
    ("words", "times_s"), [("hits at 0:03 and 0:07.3", [3, 7.3]), ("hits on bars 2 and 5", [2.5, 8.5])]
)
def test_hits_count_the_pickups_time(words, times_s):
    midi = midi_for(f"rock, exactly 120 BPM, 6 bars, a one-beat pickup, {words}")
    notes = midi.instruments[0].notes
    loudest = sorted(notes, key=lambda note: note.velocity)[-2:]
    assert sorted(note.start for note in loudest) == pytest.approx(times_s, abs=0.02)


def test_several_hits_are_heard_where_they_are_and_nowhere_else(tmp_path):
    clip = audio.read(take("pop, 12 seconds, hits at 0:04 and 0:08.4", tmp_path)["audio"])
    verdicts = judge_clip(clip, [Hits(times_s=(4, 8.4)), Hits(times_s=(4, 7)), Hits(bars=(3,))])
    assert [verdict.passed for verdict in verdicts] == [True, False, None]


@pytest.mark.parametrize("style", ["rock", "ambient"])
def test_an_intro_of_one_bar_joins_its_loop(style, tmp_path):
    request = f"{style}, 1-bar intro then a 4-bar loop, 160 BPM"
    assert misses(request, take(request, tmp_path)) == []


@pytest.mark.parametrize(
    "request_", ["pop song with a 4-bar intro", "grade 1 song for flute", "hymn, only quarter and half notes"]
)
def test_every_word_is_set_after_an_intro_and_within_the_allowed_lengths(request_):
    lyrics = "Twinkle little morning light\nShining on the hill"
    controls = RulesPlanner().plan(Brief(request=request_, lyrics=lyrics, tools=False), Composer.info).draft.controls
    assert controls.underlay
    assert failures(abc.read(abc.write(compose(request_, controls, 0))), controls) == []


@pytest.mark.parametrize(
    "stated", ["in G major", "in 3/4", "between C4 and G5", "ending on D", "no leaps over a fifth"]
)
def test_no_pickup_comes_unasked_with_a_rule_on_the_notes(stated):
    assert not any(score_for(f"a folk tune, melody only, {stated}", seed).pickup for seed in range(4))


@pytest.mark.parametrize("words", ["a 2-bar intro and a 4-bar loop", "2-bar intro, 4-bar verse, 2-bar outro"])
def test_a_theme_starts_where_the_intro_ends(words):
    theme = Tune(abc="X:1\nM:4/4\nL:1/4\nK:C\nCEGc|BAG2|FEDG|C4|")
    controls = plan(f"pop in C major, {words}").draft.controls.model_copy(update={"tune": theme})
    heard = sounds(compose("pop", controls, 0).melody)
    assert (heard[0].bar, "".join(sound.pitch.name for sound in heard[:12])) == (3, "CEGCBAGFEDGC")


def test_sections_that_cannot_fill_the_length_are_named():
    with pytest.raises(GenerationFailed, match="4-bar verse, then 4-bar chorus, 10 bars long"):
        score_for("10 bars, 4-bar verse then 4-bar chorus")


@pytest.mark.parametrize(
    ("request_", "seconds"), [("sting, exactly 3 seconds", 3), ("exactly 5 seconds, exactly 70 BPM", 5)]
)
def test_an_exact_length_is_that_of_the_file(request_, seconds, tmp_path):
    files = take(request_, tmp_path)
    frames, rate = soundfile.read(files["audio"])
    assert len(frames) == seconds * rate
    assert misses(request_, files) == []


def test_an_intro_is_a_file_that_leads_into_the_loop(tmp_path):
    request = "rock with a 2-bar intro and a 4-bar loop, 160 BPM, no drums in bars 3-4"
    files = take(request, tmp_path)
    (intro, rate), (loop, _) = soundfile.read(files["intro"]), soundfile.read(files["audio"])
    assert (len(intro), len(loop)) == (3 * rate, 6 * rate)
    assert np.allclose(intro[-1], loop[-1], atol=1e-3)
    assert misses(request, files) == []
