import pytest

from mira import Agent, BackendUnavailable, GenerationFailed, Job, audio
from mira.backends.abc_llm import AbcLlm
from mira.backends.abc_llm.conversation import opening
from mira.core.checks import Final, Length
from mira.core.controls import Controls
from mira.core.errors import ConfigError
from mira.core.settings import Settings
from mira.score import abc
from mira.score.repair import share_changed
from mira.testing import BackendContract
from tests._support.chat.server import ChatServer, fault, says

HEADER = "X:1\nT:Walk\nM:4/4\nL:1/8\nK:G\n"
FAULTY = HEADER + "G2B2 d2B2|c2e2 a2e|d2B2 G2B2|A2F2 G4|]\n"
SOUND = HEADER + "G2B2 d2B2|c2e2 g2e2|d2B2 G2B2|A2F2 G4|]\n"
REQUEST = "4 bars in 4/4, melody between D4 and G5"


def backend_of(server, **fields):
    fields = {"model": "scripted", "url": server.url, **fields}
    return AbcLlm(Settings(**{f"abc_llm_{name}": value for name, value in fields.items()}))


def take(server, folder, *checks, **fields):
    warnings = []
    job = Job(prompt="a walk", controls=Controls.of(checks), folder=folder, warn=warnings.append)
    return backend_of(server, **fields).write_score(job)["abc"].read_text(), warnings


class TestContract(BackendContract):
    seconds = 4.0

    @pytest.fixture
    def backend(self):
        with ChatServer(otherwise=lambda asked: f"{HEADER}{'GAB'[asked.body.get('seed', 0) % 3]}8|d8|]") as server:
            yield backend_of(server)


def test_a_revision_edits_the_parents_score_with_exact_feedback():
    with ChatServer("OK", f"Here you are:\n```abc\n{FAULTY}```", otherwise=SOUND) as server:
        agent = Agent(backend_of(server, grammar=False, repair=False), verifiers=["notation"], budget=2, tools=False)
        result = agent.refine(REQUEST)
    _, first, second = server.requests
    assert first.body["messages"] == opening(REQUEST)
    _, request, parent, feedback = (message["content"] for message in second.body["messages"])
    assert "4 bars" in request
    assert parent == FAULTY
    assert "bar 2 holds 7/8, not 4/4" in feedback
    assert "A5 in bar 2 is above G5" in feedback
    assert (result.status, result.best.id, result.files["abc"].read_text()) == ("passed", "t2", SOUND)


def test_the_model_is_told_of_wishes_that_are_not_in_the_request():
    with ChatServer(otherwise=SOUND) as server:
        rubric = {"items": [{"text": "ends on G", "check": {"kind": "final", "note": "G"}}]}
        Agent(backend_of(server), verifiers=[], budget=1).refine("a walk", rubric=rubric)
    assert "ends on g" in server.requests[-1].text.lower()


def test_a_server_that_obeys_the_trial_gets_the_grammar(tmp_path):
    with ChatServer("X:7", SOUND) as server:
        _, warnings = take(server, tmp_path, Length(bars=4))
    assert "-bar0 line){3}" in server.requests[1].body["grammar"]
    assert not warnings


@pytest.mark.parametrize("trial", [["OK"], [says("OK, I", "length")], [fault(400, "unknown field grammar"), "OK"]])
def test_the_user_is_told_when_a_server_takes_no_grammar(trial, tmp_path):
    with ChatServer(*trial, SOUND) as server:
        text, warnings = take(server, tmp_path)
    assert "takes no grammar" in warnings[0]
    assert "grammar" not in server.requests[-1].body
    assert text == SOUND + "% Repair changed 0 of 15 notes.\n"


def test_the_take_lists_what_repair_changed(tmp_path):
    with ChatServer(SOUND) as server:
        text, warnings = take(server, tmp_path, Final(note="A"), grammar=False)
    assert text.endswith("% Repair changed 1 of 15 notes.\n% bar 4: G4 to A4\n")
    assert share_changed(text) == 1 / 15
    assert "changed 1 of 15 notes" in warnings[0]


@pytest.mark.parametrize(
    ("reply", "cut"),
    [
        (HEADER + "G8|c2 h2 e4|d8|]", "c2 h2 e4"),
        ("X:1\nM:four\nK:G\nG8|d8|]", "M:four"),
        ("X:1\nM:4/4\nK:happy\nG8|d8|]", "K:happy"),
        ("X:1\nM:4/4\nG8|^|d8|]", "^"),
    ],
)
def test_repair_keeps_what_can_be_read(reply, cut, tmp_path):
    with ChatServer(otherwise=reply) as server:
        text, _ = take(server, tmp_path, grammar=False)
        with pytest.raises(GenerationFailed, match="line"):
            take(server, tmp_path, grammar=False, repair=False)
    assert abc.describe(abc.read(text))["voices"][0]["pitches"] == [67, 74]
    assert f"% left out {cut!r}" in text


def test_repair_adds_a_missing_key_line(tmp_path):
    with ChatServer("X:1\nM:4/4\nG8|d8|]") as server:
        text, _ = take(server, tmp_path, grammar=False)
    assert "\nK:none\n" in text


@pytest.mark.parametrize(
    ("reply", "error", "message"),
    [
        ("I cannot write music.", GenerationFailed, "holds no ABC tune"),
        (HEADER + "z8|z8|]", GenerationFailed, "no melody"),
        (HEADER + "^|^|", GenerationFailed, "must stand right before a note"),
        (says(SOUND, "length"), GenerationFailed, "MIRA_ABC_LLM_MAX_TOKENS"),
        (fault(401), BackendUnavailable, "MIRA_ABC_LLM_API_KEY"),
    ],
)
def test_failures(reply, error, message, tmp_path):
    with ChatServer(reply) as server, pytest.raises(error, match=message):
        take(server, tmp_path, grammar=False)


def test_repeats_are_played(tmp_path):
    with ChatServer("X:1\nM:4/4\nQ:1/4=240\nK:G\n|:G8|d8:|") as server:
        files = backend_of(server, grammar=False).generate(Job(prompt="", folder=tmp_path))
    assert audio.read(files["audio"]).seconds == pytest.approx(4.55, abs=0.1)  # Four bars and their ring-out.


@pytest.mark.parametrize(("model", "message"), [(None, "MIRA_ABC_LLM_MODEL"), ("llama3", "MIRA_ABC_LLM_URL")])
def test_what_is_not_set_up_is_named(model, message):
    with pytest.raises(ConfigError, match=message):
        AbcLlm(Settings(abc_llm_model=model)).check()


def test_a_refused_key_is_found_before_a_take_is_spent(tmp_path):
    with ChatServer(fault(401)) as server, pytest.raises(ConfigError, match="refused the key"):
        Agent(backend_of(server)).refine("a walk", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()


def run(reply, folder, *, paper=False, **fields):
    with ChatServer(otherwise=reply) as server:
        backend = backend_of(server, grammar=False, **fields)
        agent = Agent(backend, planner="rules", verifiers=["notation"], budget=1, tools=False, paper=paper)
        result = agent.refine(REQUEST, out=folder / "run")
    assert sum("Say OK" not in request.text for request in server.requests) == 1
    return result, [(folder / "run" / take.files["abc"]).read_text() for take in result.takes]


def test_a_run_keeps_the_models_tune_and_repairs_it_for_nothing(tmp_path):
    result, tunes = run(FAULTY, tmp_path)
    raw, repaired = result.takes
    assert (raw.operation.kind, raw.cost, tunes[0]) == ("generate", 1, FAULTY)
    assert (repaired.operation.kind, repaired.cost, repaired.parent) == ("repair", 0, raw.id)
    assert (result.status, result.best.id, set(repaired.files)) == ("passed", repaired.id, set(raw.files))
    assert share_changed(result.files["abc"].read_text()) > 0


@pytest.mark.parametrize("switch", [{"repair": False}, {"paper": True}], ids=str)
def test_repair_can_be_turned_off(tmp_path, switch):
    result, tunes = run(FAULTY, tmp_path, **switch)
    assert (result.status, tunes) == ("unmet", [FAULTY])


def test_a_salvaged_tune_says_what_was_left_out_and_claims_no_repair(tmp_path):
    result, (salvaged, _) = run(FAULTY.replace("|d2B2 G2B2", "|c2 h2 e4|d2B2 G2B2"), tmp_path)
    assert salvaged.endswith("% left out 'c2 h2 e4', which is not ABC\n")
    assert "Repair" not in salvaged
    assert abc.describe(abc.read(salvaged)) == abc.describe(abc.read(FAULTY))
    assert [take.operation.kind for take in result.takes] == ["generate", "repair"]


def test_a_tune_of_rests_is_a_failed_take(tmp_path):
    with ChatServer(HEADER + "z8|z8|]") as server, pytest.raises(GenerationFailed, match="no melody"):
        backend_of(server, grammar=False).generate(Job(prompt="", folder=tmp_path))


def test_the_model_is_not_asked_once_the_run_stops(tmp_path):
    job = Job(prompt="", folder=tmp_path)
    job.stopping.set()
    with ChatServer(SOUND) as server, pytest.raises(BackendUnavailable, match="stopped"):
        backend_of(server, grammar=False).generate(job)
    assert not server.requests
