"""Notes on a run: each edits the take that it continues."""

import pytest

from mira import Agent, BackendInfo, InputError, audio
from mira.backends.abc_llm import AbcLlm
from mira.core.settings import Settings
from mira.score import abc
from mira.score.timeline import playing_seconds
from tests._support.chat.server import ChatServer
from tests.sounds import band, clip, faded

TUNE = """X:1
M:4/4
L:1/8
Q:1/4=200
K:G
V:1 name="Flute"
%%MIDI program 73
"G"G2B2 d2B2|"C"c2e2 g2e2|"D"dcBA FGAF|"G"G2B2 G4|]
V:2 name="Harp"
%%MIDI program 46
[G,B,D]8|[G,CE]8|[F,A,D]8|[G,B,D]8|]
"""


@pytest.fixture(autouse=True)
def no_engraving(monkeypatch):
    monkeypatch.setattr("mira.run.delivery.deliverer.engrave", lambda *_: {})


class Scribe:
    """Writes the same tune for seed 0, and its mirror image for any other."""

    def __init__(self, **info):
        self.info, self.jobs = BackendInfo(name="scribe", outputs={"abc"}, **info), []

    def generate(self, job):
        self.jobs.append(job)
        (path := job.folder / "take.abc").write_text(TUNE.replace("G2B2 d2B2", "d2B2 G2B2") if job.seed else TUNE)
        return {"abc": path}


def started(backend, budget=1):
    agent = Agent(backend, verifiers=["notation"], budget=budget)
    return agent, agent.refine("4 bars in G major for flute and harp", out="run")


def score_of(result):
    return abc.read_file(result.files["abc"])


def evidence(result):
    return {item.text: result.best.verdicts[item.id].evidence for item in result.rubric.items}


def test_five_notes_each_change_what_they_name_on_a_spent_budget():
    agent, first = started(backend := Scribe())
    was = score_of(first)

    result = agent.resume("run", note="love the tune, keep it exactly. Just a bit faster")
    assert score_of(result).melody.bars[0].tempo.bpm == 220
    assert [bar.notes for bar in score_of(result).melody.bars] == [bar.notes for bar in was.melody.bars]
    assert evidence(result)["the same tune"] == "the same 19 notes"

    was, now = score_of(result), score_of(agent.resume("run", note="turn the harp down"))
    assert (now.melody, now.voices[1].bars, now.voices[1].volume) == (was.melody, was.voices[1].bars, 71)

    was, now = now, score_of(agent.resume("run", note="bar 3 is too busy"))
    assert [old == new for old, new in zip(was.melody.bars, now.melody.bars, strict=True)] == [True, True, False, True]

    was, now = now, score_of(agent.resume("run", note="add a cello"))
    assert (now.voices[:2], now.voices[2].program) == (was.voices, 42)

    result = agent.resume("run", note="take the cello out again")
    assert score_of(result).voices == was.voices
    assert (result.status, len(backend.jobs)) == ("passed", 1)


def test_undo_brings_back_the_take_and_its_rubric_and_can_itself_be_undone():
    agent, first = started(Scribe())
    slower = agent.resume("run", note="slower")
    delivered = slower.files["abc"].read_bytes()
    agent.resume("run", note="make it minor")

    undone = agent.resume("run", note="undo that")
    assert (undone.best, undone.rubric, undone.files["abc"].read_bytes()) == (slower.best, slower.rubric, delivered)
    back = agent.resume("run", note="back to the first one")
    assert (back.best, back.rubric, back.files["abc"].read_text()) == (first.best, first.rubric, TUNE)
    assert agent.resume("run", note="undo").best.id == slower.best.id

    faster = agent.resume("run", note="undo that, and make it faster")
    assert (faster.best.parent, score_of(faster).melody.bars[0].tempo.bpm) == ("t1", 240)
    assert agent.resume("run", note="undo").best.id == "t1"
    with pytest.raises(InputError, match="no earlier note"):
        agent.resume("run", note="undo")


def test_only_a_note_for_new_music_gets_it_and_pays():
    agent, _ = started(backend := Scribe())
    agent.resume("run", note="slower")
    with pytest.raises(InputError, match="Add to it with --more"):
        agent.resume("run", note="another tune")
    result = agent.resume("run", more=1, note="another tune")
    assert len(backend.jobs) == 2
    assert not backend.jobs[1].parent_files
    assert result.best.seed == 1
    assert "the same tune" not in evidence(result)


def test_what_no_edit_gives_is_said_before_anything_is_spent():
    agent, _ = started(backend := Scribe())
    with pytest.raises(InputError, match=r'No edit gives "waltz", so the piece cannot be kept'):
        agent.resume("run", note="make it a waltz")
    assert len(backend.jobs) == 1


def test_words_that_a_backend_cannot_use_are_named_and_cost_nothing():
    agent, first = started(backend := Scribe(reads_any_words=False), budget=3)
    with pytest.raises(InputError, match=r'Not understood.*"snorkel"'):
        agent.resume("run", note="snorkel")
    assert agent.resume("run") == first
    result = agent.resume("run", note="slower, and snorkel")
    assert any('"snorkel"' in warning for warning in result.warnings)
    assert (result.best.parent, len(backend.jobs)) == ("t1", 1)


def test_a_note_leaves_an_older_miss_alone():
    agent = Agent(Scribe(), verifiers=["notation"], budget=1)
    agent.refine("4 bars for flute, sitar and banjo", out="run")
    was = score_of(agent.resume("run"))
    now = score_of(agent.resume("run", note="turn the flute down"))
    assert [voice.bars for voice in now.voices] == [voice.bars for voice in was.voices]


def test_a_note_on_an_earlier_take_brings_the_later_wishes_along():
    agent, _ = started(Scribe())
    agent.resume("run", note="150 BPM")
    now = score_of(agent.resume("run", note="on oboe", from_take="t1"))
    assert (now.melody.bars[0].tempo.bpm, now.melody.program) == (150, 68)


def test_a_part_is_added_to_a_users_tune_that_names_no_instrument(tmp_path):
    (tmp_path / "air.abc").write_text("X:1\nM:4/4\nL:1/4\nK:C\nCDEF|GAGE|FDGB,|C4|]\n")
    agent = Agent(verifiers=["notation"])
    was = score_of(agent.edit(tmp_path / "air.abc", "in D major", out="run"))
    now = score_of(agent.resume("run", note="add a cello"))
    assert ([bar.notes[0].pitches for bar in now.melody.bars], now.voices[1].program) == (
        [bar.notes[0].pitches for bar in was.melody.bars],
        42,
    )


def test_more_budget_does_not_replace_a_kept_piece():
    agent, _ = started(backend := Scribe())
    noted = agent.resume("run", note="an octave higher")
    assert agent.resume("run", more=3).best == noted.best
    assert len(backend.jobs) == 1


@pytest.mark.parametrize("planner", ["rules", "llm"])
def test_a_models_tune_is_edited_and_played_again_without_asking_any_model(planner, monkeypatch):
    with ChatServer(otherwise=TUNE) as server:
        monkeypatch.setenv("MIRA_PLANNER_URL", server.url)
        monkeypatch.setenv("MIRA_PLANNER_MODEL", "scripted")
        backend = AbcLlm(Settings(abc_llm_model="scripted", abc_llm_url=server.url, abc_llm_grammar=False))
        agent = Agent(backend, planner=planner, verifiers=["notation", "signal"], budget=1, tools=False)
        first = agent.refine("4 bars in G major", out="run")
        loudness, asked = audio.loudness_lufs(audio.read(first.files["audio"])), len(server.requests)
        result = agent.resume("run", note="quieter, and on oboe")
        assert len(server.requests) == asked
    assert audio.loudness_lufs(audio.read(result.files["audio"])) == pytest.approx(loudness - 3, abs=0.2)
    assert (score_of(result).melody.program, evidence(result)["the same tune"]) == (68, "the same 19 notes")


def test_a_recording_is_edited_as_far_as_its_editors_reach():
    class Band:
        info = BackendInfo(name="band")

        def generate(self, job):
            audio.write(clip(faded(band(seconds=8))), job.folder / "take.wav")
            return {"audio": job.folder / "take.wav"}

    agent = Agent(Band(), verifiers=["signal"], budget=1)
    loudness = audio.loudness_lufs(audio.read(agent.refine("a short cue", out="run").files["audio"]))
    result = agent.resume("run", note="much quieter")
    assert audio.loudness_lufs(audio.read(result.files["audio"])) == pytest.approx(loudness - 6, abs=0.3)
    with pytest.raises(InputError, match=r'No edit gives "no drums", so the piece cannot be kept'):
        agent.resume("run", note="lose the drums")


def notes_of(voice):
    return [[(note.pitches, note.quarters) for note in bar.notes] for bar in voice.bars]


@pytest.mark.parametrize(
    ("note", "voice", "bars"),
    [
        ("rewrite bar 3", 0, [3]),
        ("change the melody in bar 2", 0, [2]),
        ("redo bars 1 and 3", 0, [1, 3]),
        ("the second half is too busy", 0, [3]),
        ("keep the chords, new melody", 0, [1, 2, 3, 4]),
        ("no harp in bars 2-3", 1, [2, 3]),
    ],
)
def test_a_note_on_some_bars_changes_one_voice_there_alone(note, voice, bars):
    agent, first = started(Scribe())
    was, result = score_of(first), agent.resume("run", note=note)
    old, new = notes_of(was.voices[voice]), notes_of((now := score_of(result)).voices[voice])
    assert [number for number in range(1, 5) if old[number - 1] != new[number - 1]] == bars
    assert (now.voices[1 - voice], result.status) == (was.voices[1 - voice], "passed")


def test_some_bars_are_louder_and_the_next_is_as_it_was():
    agent, _ = started(Scribe())
    for voice in score_of(agent.resume("run", note="bar 3 louder")).voices:
        assert [bar.notes[0].dynamic for bar in voice.bars] == ["mf", None, "ff", "mf"]


@pytest.mark.parametrize(
    ("note", "players"),
    [
        ("just the flute", [("Flute", None)]),
        ("the harp is drowning out the flute", [("Flute", None), ("Harp", 71)]),
        ("keep the harp, and the flute down", [("Flute", 71), ("Harp", None)]),
    ],
)
def test_a_part_that_is_only_mentioned_stays_as_it_is(note, players):
    agent, _ = started(Scribe())
    assert [(voice.name, voice.volume) for voice in score_of(agent.resume("run", note=note)).voices] == players


@pytest.mark.parametrize("note", ["add a second flute", "swap the flute and the harp", "add a harp"])
def test_to_name_a_player_is_no_change(note):
    agent, _ = started(Scribe(reads_any_words=False), budget=3)
    with pytest.raises(InputError, match="Nothing was spent"):
        agent.resume("run", note=note)


def test_new_chords_are_played_by_the_same_players():
    agent, first = started(Scribe())
    result = agent.resume("run", note="use the chords G Em D G")
    now = score_of(result)
    assert [bar.notes[0].symbol for bar in now.melody.bars] == ["G", "Em", "D", "G"]
    assert (notes_of(now.melody), now.voices[1].program) == (notes_of(score_of(first).melody), 46)


@pytest.mark.parametrize(("note", "seconds"), [("twice as long", 32), ("half as long", 8)])
def test_a_length_counts_the_repeats(tmp_path, note, seconds):
    (tmp_path / "air.abc").write_text("X:1\nM:4/4\nL:1/4\nQ:1/4=100\nK:C\n|:CDEF|GAGE|FDGB,|C4:|\n")
    agent = Agent(verifiers=["notation"])
    agent.edit(tmp_path / "air.abc", "120 BPM", out="run")
    assert playing_seconds(score_of(agent.resume("run", note=note))) == seconds


def test_a_named_tempo_is_not_bent_to_fit_a_length():
    agent = Agent(Scribe(), verifiers=["notation"], budget=1)
    agent.refine("4 to 6 seconds in G major", out="run")
    assert score_of(agent.resume("run", note="77 BPM")).melody.bars[0].tempo.bpm == 77


def test_a_model_is_shown_the_theme_and_held_to_it(tmp_path):
    (tmp_path / "theme.abc").write_text(TUNE)
    for name, reply, passed in (("kept", TUNE, True), ("lost", TUNE.replace("c2e2 g2e2", "g2e2 c2e2"), False)):
        with ChatServer(otherwise=reply) as server:
            backend = AbcLlm(Settings(abc_llm_model="scripted", abc_llm_url=server.url, abc_llm_grammar=False))
            agent = Agent(backend, verifiers=["notation"], budget=1, tools=False)
            result = agent.refine("4 bars", theme=tmp_path / "theme.abc", out=name)
        assert "dcBA" in str(server.requests[-1].body).replace(" ", "")
        theme = next(item for item in result.rubric.items if item.check and item.check.kind == "tune")
        assert result.best.verdicts[theme.id].passed is passed
