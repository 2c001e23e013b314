import json
import shlex

import pytest

from mira import Agent
from mira.backends.programs.command import Command
from mira.backends.programs.template import Template
from mira.core.backend import Job
from mira.core.checks import Key, Meter, Tempo
from mira.core.controls import Controls
from mira.core.errors import ConfigError, GenerationFailed
from mira.core.settings import Settings
from mira.testing import BackendContract

MODEL = """
parser = argparse.ArgumentParser(fromfile_prefix_chars="@")
parser.add_argument("prompt")
for option in ("out", "seed", "bpm", "key", "meter", "seconds", "lyrics"):
    parser.add_argument("--" + option)
given = parser.parse_args()
report(**vars(given), words=given.lyrics and Path(given.lyrics).read_text())
noise(given.out, given.seed)
"""
OPTIONS = "{prompt} --out {out} --seed {seed} --bpm {bpm} --key={key} --meter {meter} --seconds {duration:30}"


@pytest.fixture
def command(stand_in, tmp_path):
    def build(options, body=MODEL):
        program = stand_in(tmp_path / "my tools" / "model", body)
        return Command(Settings(command=f"{shlex.quote(str(program))} {options}"))

    return build


class TestAudioContract(BackendContract):
    @pytest.fixture
    def backend(self, command):
        return command(OPTIONS)


class TestAbcContract(BackendContract):
    @pytest.fixture
    def backend(self, command):
        body = r'Path(sys.argv[1]).write_text("X:1\nM:4/4\nL:1/4\nK:C\nCDE" + "FGA"[int(sys.argv[2]) % 3] + "|\n")'
        return command("{out}.abc {seed}", body)


def test_the_placeholders_declare_what_it_can_do(command):
    full, bare = command(OPTIONS + " --lyrics {lyrics_file}").info, command("{prompt_file} {out}.abc").info
    assert (full.controls, full.seeded, full.sings) == ({"tempo", "key", "meter", "duration"}, True, True)
    assert (bare.controls, bare.seeded, bare.sings, bare.outputs) == (set(), False, False, {"abc"})


def test_controls_and_lyrics_arrive(command, folder, report):
    controls = Controls(tempo=Tempo(bpm=90), key=Key(tonic="F#", mode="minor"), meter=Meter(signature="6/8"))
    job = Job(prompt="harp", controls=controls, seed=4, lyrics="la\nla", folder=folder)
    command(OPTIONS + " --lyrics {lyrics_file}").generate(job)
    seen = json.loads(report.read_text())
    expected = {"bpm": "90", "key": "F# minor", "meter": "6/8", "seconds": "30", "seed": "4", "words": "la\nla"}
    assert {name: seen[name] for name in expected} == expected


def test_options_with_no_value_are_left_out(command, folder, report):
    command(OPTIONS).generate(Job(prompt="harp", controls=Controls(key=Key(mode="minor")), folder=folder))
    seen = json.loads(report.read_text())
    assert (seen["prompt"], seen["bpm"], seen["key"]) == ("harp, in a minor key", None, None)


@pytest.mark.parametrize("prompt", ["--help", "-14", "@notes", "{seed} {out} {{x}}", "$(touch x); `y` \\1 'é'\n音楽"])
def test_a_prompt_stays_text(command, folder, report, prompt):
    command(OPTIONS).generate(Job(prompt=prompt, folder=folder))
    assert json.loads(report.read_text())["prompt"].lstrip() == prompt


def test_other_braces_are_kept():
    template = Template.parse(["model", '{"seed": {seed}}', "{{name}}", "{out}.flac"])
    assert template.fill({"seed": "3", "out": "t"}) == ["model", '{"seed": 3}', "{name}", "t.flac"]


def test_the_program_gets_the_users_keys_and_not_miras(command, folder, report, monkeypatch):
    keys = {"MIRA_TOKEN", "MIRA_PLANNER_API_KEY", "MUREKA_API_KEY", "STEP_API_KEY", "MY_MODEL_TOKEN"}
    for name in keys:
        monkeypatch.setenv(name, "secret")
    command(OPTIONS).generate(Job(prompt="harp", folder=folder))
    assert keys & set(json.loads(report.read_text())["env"]) == {"MY_MODEL_TOKEN"}


def test_a_program_may_name_its_own_file(command, folder):
    files = command("{out_dir}", "noise(sys.argv[1] + '/today/0001.WAV')").generate(Job(prompt="harp", folder=folder))
    assert files == {"audio": folder / "out/today/0001.WAV"}


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("print('no GPU')", "wrote no audio files.*\nno GPU"),
        ("Path(sys.argv[1]).write_text('oops')", r"take\.wav is damaged or is not audio"),
        ("noise(sys.argv[1] + '.1.wav'); noise(sys.argv[1] + '.2.wav')", "wrote 2 audio files"),
        ("noise(sys.argv[1]); sys.exit('broke')", "exit status 1.*\nbroke"),
    ],
)
def test_a_bad_result_fails_the_take(command, folder, body, message):
    with pytest.raises(GenerationFailed, match=message):
        command("{out}", body).generate(Job(prompt="harp", folder=folder))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (None, "Set MIRA_COMMAND"),
        (" ", "where the take goes"),
        ("./gone {out}", "not a program"),
        ("model 'open {out}", "No closing quotation"),
        ("model {promt} {out}", "unknown placeholder {promt}"),
        ("model {prompt}", "where the take goes"),
        ("model {out}.mod", r"writes a \.mod file"),
        ("model {prompt} > {out}", "without a shell"),
        ("env bash -lc 'model {prompt} {out}'", "as code"),
    ],
)
def test_a_bad_command_is_explained(line, message):
    with pytest.raises(ConfigError, match=message):
        Command(Settings(command=line)).check()


@pytest.mark.parametrize("value", ["sh model.sh -c {prompt} {out}", '["sh", "model.sh", "-c", "{prompt}", "{out}"]'])
def test_the_variable_is_a_line_or_a_list(monkeypatch, value):
    monkeypatch.setenv("MIRA_COMMAND", value)
    assert Template.parse(Settings.load().command).arguments == ("sh", "model.sh", "-c", "{prompt}", "{out}")


STEMS = """
out = Path(sys.argv[1])
noise(out / "song.wav", 1)
noise(out / "Stem-Drums.wav", 2)
noise(out / "parts/stem-bass.flac", 3)
(out / "stem-keys.wav").write_text("cut short")
(out / "stem-notes.txt").write_text("no audio")
"""


def test_stems_come_with_the_mix_and_a_bad_one_is_left_out(command, folder):
    warnings = []
    files = command("{out_dir} {prompt}", STEMS).generate(Job(prompt="x", folder=folder, warn=warnings.append))
    names = {role: path.name for role, path in files.items()}
    assert names == {"audio": "song.wav", "stem-drums": "Stem-Drums.wav", "stem-bass": "stem-bass.flac"}
    assert warnings == ["stem-keys.wav cannot be read as audio, so that stem is left out."]


def test_a_run_keeps_the_stems(command, tmp_path):
    agent = Agent(command("{out_dir} {prompt}", STEMS), planner="rules", verifiers=[], budget=1, tools=False)
    result = agent.refine("a groove", out=tmp_path / "run")
    assert set(result.best.files) == {"audio", "stem-drums", "stem-bass"}
    assert {each.name for each in result.deliveries} == {"full", "stem-drums", "stem-bass"}


def test_a_lone_file_is_the_mix_whatever_its_name(command, folder):
    backend = command("{out_dir} {prompt}", 'noise(sys.argv[1] + "/stem-cell-song.wav")')
    assert list(backend.generate(Job(prompt="x", folder=folder))) == ["audio"]
