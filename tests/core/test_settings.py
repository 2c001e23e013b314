from pathlib import Path

import pytest

from mira import InputError
from mira.core.settings import Settings
from tests.doubles import agent


def budget(**flags):
    return agent(strategy="direct", **flags).refine("a waltz").budget


def test_flags_then_environment_then_file(monkeypatch):
    assert budget() == 9
    Path("mira.toml").write_text("budget = 4\n")
    assert budget() == 4
    monkeypatch.setenv("MIRA_BUDGET", "3")
    assert (budget(), budget(budget=2)) == (3, 2)


@pytest.mark.parametrize(("content", "message"), [("budget = ", "cannot be read"), ("bugdet = 3", "bugdet")])
def test_a_bad_file_names_its_fault(content, message):
    Path("mira.toml").write_text(content)
    with pytest.raises(InputError, match=message):
        agent()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_file_opens_as_windows_saves_it(encoding):
    Path("mira.toml").write_bytes('budget = 4\r\nruns = "été"\r\n'.encode(encoding))
    assert (Settings.load().budget, Settings.load().runs) == (4, Path("été"))
