import re

import pytest


@pytest.mark.parametrize("command", ["", "run", "serve", "taste learn"])
def test_help_shows_no_python_type(mira, command):
    shown = mira(*command.split(), "--help").out
    assert "--help" in shown
    assert not re.findall(r"<\w[^>\n]*>", shown)
