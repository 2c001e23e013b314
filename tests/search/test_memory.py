import re

from tests.doubles import CountingPlanner, agent, by_table

TABLE = {
    "p1": [0.20, 0.90, 0.50, 0.10],
    "p2": [0.80, 0.50, 0.53, 0.10],
    "p3": [0.10, 0.10, 0.50, 0.10],
    "p4": [0.10, 0.10, 0.50, 0.12],
    "p5": [0.70, 0.55, 0.53, 0.30],
}


def revisions(**options):
    planner = CountingPlanner()
    agent(score=by_table(TABLE, 0.0), planner=planner, paper=True, **options).refine("x")
    return planner.revisions


def test_a_take_is_compared_with_its_parent_and_siblings_beyond_the_tolerance():
    memory = next(revision.memory for revision in revisions() if revision.parent.id == "t2")
    assert memory.from_parent == {"r1": 0.6, "r2": -0.4}
    assert memory.from_siblings == {"r1": 0.7, "r2": 0.4}
    assert memory.preserve == ("r1",)
    assert memory.repair == ("r4", "r2", "r3")
    assert memory.locked == ("r1", "r2")
    assert memory.phrases == {"r1": "phrase 2"}
    assert memory.persistent == {"r3": 2, "r4": 2}


def test_memory_grows_along_the_branch():
    last = revisions()[-1]
    assert last.parent.id == "t5"
    assert last.memory.phrases == {"r1": "phrase 2"}
    assert last.memory.harmful == ("phrase 5",)
    assert last.memory.persistent == {"r2": 2, "r3": 3, "r4": 3}


def test_no_branch_sees_anothers_prompts_or_phrases():
    lines = {"t1": {1}, "t2": {1, 2}, "t4": {1, 4}, "t3": {1, 3}, "t5": {1, 2, 5}}
    for revision in revisions():
        seen = {int(number) for number in re.findall(r"'(?:p|phrase )(\d+)'", repr(revision))}
        assert seen == lines[revision.parent.id]


def test_memory_can_be_turned_off():
    assert [revision.memory for revision in revisions(memory=False)] == [None] * 8
