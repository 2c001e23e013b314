import pytest

from mira.core.tree import Stage
from mira.search.schedule import layer_sizes, stage_sizes


@pytest.mark.parametrize(
    ("budget", "sizes"),
    [(1, [1]), (2, [1, 1]), (3, [1, 2]), (4, [1, 2, 1]), (5, [1, 3, 1]), (9, [1, 3, 4, 1]), (15, [1, 3, 4, 4, 2, 1])],
)
def test_layers(budget, sizes):
    assert layer_sizes(budget) == sizes


def test_every_budget_is_spent_exactly():
    for budget in range(1, 201):
        for stage in (Stage(0, budget), Stage(4, budget), Stage(4, budget, noted=True)):
            assert sum(stage_sizes(stage)) == budget
            assert all(1 <= size <= 4 for size in stage_sizes(stage))
