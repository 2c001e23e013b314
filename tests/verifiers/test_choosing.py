import subprocess
import sys
from types import SimpleNamespace

import pytest

from mira import Agent, InputError, Item, Rubric
from mira.core.preset import Preset
from mira.core.settings import Settings
from mira.core.verifier import VerifierInfo
from mira.run import readiness
from mira.verifiers import LISTENERS
from mira.verifiers.choosing import coverage_advice, info_by_name, verifier_names
from mira.verifiers.listeners.clap import Clap
from mira.verifiers.panel import Panel
from tests.doubles import ScriptedBackend, ScriptedVerifier


@pytest.mark.parametrize(
    ("flag", "settings", "paper", "names"),
    [
        (None, {}, False, "notation signal tags"),
        (None, {}, True, "notation signal"),
        ("clap, lyrics", {"listener": "server"}, False, "notation signal lyrics clap tags"),
        ("none", {"listener_model": "a/b"}, False, "notation signal tags"),
        (None, {"listener_model": "a/b"}, False, "notation signal flamingo tags"),
        (None, {"listener_model": "laion/larger_clap_music"}, False, "notation signal clap tags"),
        (None, {"listener_model": "a/b", "listener_url": "u"}, False, "notation signal server tags"),
        ("flamingo", {}, True, "flamingo"),
        ("lyrics", {}, True, "notation signal lyrics"),
    ],
)
def test_who_judges(flag, settings, paper, names):
    assert verifier_names(flag, Settings(**settings), Preset.of(paper=paper)) == tuple(names.split())


def test_an_unknown_listener_lists_the_choices():
    with pytest.raises(InputError, match=r"No listener is called 'ear'\. Choose from: flamingo"):
        Agent(listener="ear").refine("a waltz")


def test_a_run_says_what_will_go_unchecked_before_it_spends():
    class Stop(BaseException):
        pass

    def see(event):
        if event.event == "planned":
            warnings.extend(event.plan.warnings)
            raise Stop

    backend, warnings = ScriptedBackend(outputs={"audio"}), []
    with pytest.raises(Stop):
        Agent(backend, tools=False, paper=True).refine("wistful, with flute, 90 BPM", on_event=see)
    assert backend.jobs == []
    [advice] = [warning for warning in warnings if warning.startswith("2 of your 3 wishes will go unchecked")]
    assert "--listener" in advice


@pytest.mark.parametrize(
    ("listed", "advice"),
    [
        ("8192\n24576\n", "use --listener flamingo"),
        ("[N/A]\n", "use --listener flamingo"),
        ("8192\n", "too small for Music Flamingo: use --listener clap"),
        (None, "No GPU was found"),
    ],
)
def test_the_advice_suits_the_card(monkeypatch, listed, advice):
    def nvidia_smi(*command, **options):
        if listed is None:
            raise FileNotFoundError
        return SimpleNamespace(stdout=listed)

    monkeypatch.setattr("subprocess.run", nvidia_smi)
    monkeypatch.setattr("platform.system", lambda: "Linux")
    assert advice in coverage_advice(Panel([]), Rubric(items=[Item(text="wistful")]), {"audio"})[0]


def test_audio_too_long_for_a_listener_is_not_paid_for():
    listener, backend = ScriptedVerifier(), ScriptedBackend()
    listener.max_seconds = 60
    with pytest.raises(InputError, match="hears at most 60 seconds, not 90"):
        Agent(backend, verifiers=[listener]).refine("a waltz", duration=90)
    assert backend.jobs == []


def test_a_listener_in_use_is_not_recommended():
    clap = ScriptedVerifier()
    clap.info = Clap.info
    [advice] = coverage_advice(Panel([clap]), Rubric(items=[Item(text="a key change")]), {"audio"})
    assert "CLAP cannot judge" in advice
    assert "--listener clap" not in advice


def test_a_plug_in_is_placed_by_what_it_declares(monkeypatch):
    monkeypatch.setitem(LISTENERS.built_in, "chords", f"{__name__}:Narrow")
    monkeypatch.setitem(LISTENERS.built_in, "plain", f"{__name__}:Undeclared")
    assert verifier_names("plain,chords", Settings(), Preset.of(paper=True)) == ("chords", "plain")
    assert [info_by_name(name).loads_model for name in ("plain", "server", "tags")] == [True, False, False]


def test_a_plug_in_may_have_attributes_of_any_name(monkeypatch):
    monkeypatch.setitem(LISTENERS.built_in, "plain", f"{__name__}:Undeclared")
    assert Panel([Undeclared()]).warnings([Item(text="wistful")], {"audio"}) == []
    found = readiness._examine(LISTENERS, "plain")
    assert (found.ready, found.summary, found.licence) == (True, "Hears it all.", "not stated")


def test_choosing_imports_no_heavy_library():
    code = (
        "import sys; from mira.verifiers import LISTENERS; from mira.verifiers.choosing import info_by_name;"
        "assert all(info_by_name(name).summary for name in LISTENERS.built_in);"
        "assert not {'torch', 'transformers', 'scipy', 'music21', 'openai'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


class Narrow:
    info = VerifierInfo(narrow=True)


class Undeclared(ScriptedVerifier):
    summary = "Hears it all."
    info = "version 2"

    def warnings(self):
        raise AssertionError

    remedy = warnings
