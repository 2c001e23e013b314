import io

import mido
import pytest

from mira.core.errors import InputError
from mira.research.bench.composer import report as reports
from mira.research.bench.composer.genres import genre_aucs
from mira.research.bench.composer.measures import repetition, rests, rhythmic_variety, template
from mira.research.bench.composer.requests import GENRES, genre_requests, variety_requests
from mira.research.bench.composer.tunes import read_tune
from mira.verifiers.tags.vocabulary import qualities

QUARTERS = [(60, 1), (62, 1), (64, 1), (65, 1)]
HALVES = [(67, 2), (64, 2)]
PHRASE = [*QUARTERS, *QUARTERS, *QUARTERS, *HALVES]


def midi(*parts):
    """Each part is a list of pitches, or None for rests, with their lengths."""
    file = mido.MidiFile(ticks_per_beat=96)
    for channel, part in enumerate(parts):
        track, wait = file.add_track(), 0
        for pitch, quarters in part:
            if pitch is not None:
                track.append(mido.Message("note_on", channel=channel, note=pitch, time=wait))
                track.append(mido.Message("note_on", channel=channel, note=pitch, velocity=0, time=int(96 * quarters)))
            wait = 0 if pitch is not None else wait + int(96 * quarters)
    buffer = io.BytesIO()
    file.save(file=buffer)
    return buffer.getvalue()


def test_a_plain_period_is_measured_exactly():
    tune = read_tune(midi(PHRASE * 2), first_part=True)
    assert template(tune) == ("on the downbeat", "ends on a long note", "repeats the first")
    assert (rests(tune), rhythmic_variety(tune), repetition(tune)) == (0, 2 / 8, 6 / 8)


def test_bars_are_counted_from_after_an_intro_and_an_upbeat():
    higher = [(pitch + 2, quarters) for pitch, quarters in PHRASE]
    tune = read_tune(midi([(None, 7), (55, 1), *PHRASE[:-1], (None, 2), *higher]), first_part=True)
    assert template(tune) == ("on an upbeat", "ends in a rest", "has its rhythm")
    assert rests(tune) == 2 / 33


def test_an_arrangements_tune_is_not_its_bass():
    bass = [(36, 1)] * 48
    assert read_tune(midi(bass, PHRASE * 3), first_part=False).notes[0].pitch == 60
    assert read_tune(midi(bass), first_part=False) is None


def test_auc_ranks_each_genre_on_its_own_score():
    scores = [{"a": 3, "b": 1}, {"a": 1, "b": 1}, {"a": 2, "b": 1}]
    assert genre_aucs(["a", "a", "b"], scores) == {"a": 0.5, "b": 0.5}
    assert genre_aucs(["a", "b", "b"], scores)["a"] == 1


def test_the_requests_are_distinct_and_the_verifier_knows_their_genres():
    assert len({request.seed for request in (*variety_requests(), *genre_requests())}) == 200 + 80
    assert all(qualities()[name].kind == "genre" for name in GENRES.values())


def test_a_report_measures_the_takes_that_are_kept_and_composes_the_rest(tmp_path, monkeypatch):
    requests = variety_requests()[18:22]
    monkeypatch.setattr(reports, "variety_requests", lambda: requests)
    monkeypatch.setattr(reports, "_CORPORA", ())
    for request in requests[:2]:
        (tmp_path / str(request.seed)).mkdir()
        (tmp_path / str(request.seed) / "take.mid").write_bytes(midi(PHRASE * 2))
    found = reports.report(tmp_path, arrangements=None, genres=False, on_start=lambda _: None).variety
    assert {name: row.tunes for name, row in found.items()} == {"all pieces": 4, "tunes": 2, "bands": 2}
    assert (found["tunes"].template_share, found["tunes"].measures["repetition"].median) == (1, 0.75)


def test_a_folder_with_too_few_arrangements_is_refused(tmp_path):
    (tmp_path / "broken.mid").write_bytes(b"MThd")
    with pytest.raises(InputError, match="at least 10 readable"):
        reports.report(tmp_path, arrangements=tmp_path, genres=False, on_start=lambda _: None)
