from random import Random

import pytest

from mira.core.checks import Length
from mira.core.errors import InputError
from mira.planning.parser import read_request
from mira.research.constraints import EDGE, STANDARD, WORDINGS, render, sample, without_pickup


@pytest.mark.parametrize("wording", WORDINGS)
def test_the_rules_planner_reads_back_what_was_asked_and_nothing_else(wording):
    random = Random(0)
    for domain in (STANDARD, EDGE) * 6:
        checks = sample(random, 6, domain=domain, held_out=True)
        found = {item.check for item in read_request(render(checks, wording)) if item.check}
        # A form may also state its length.
        assert (
            set(without_pickup(checks)) <= set(without_pickup(found)) <= set(without_pickup([*checks, Length(bars=16)]))
        )


def test_an_unknown_wording_is_refused():
    with pytest.raises(InputError, match="Choose from: standard"):
        render([], "poem")
