from mira import Item, Rubric, Verdict
from mira.verifiers.panel import Panel


class Judge:
    def __init__(self, name, verdicts):
        self.name, self.verdicts, self.asked = name, verdicts, []

    def covers(self, item, kinds):
        return item.id in self.verdicts

    def judge(self, files, items):
        self.asked += [item.id for item in items]
        return self.verdicts


def test_each_item_goes_to_the_first_verifier_that_can_judge_it():
    items = Rubric(items=[Item(text=text) for text in "abcd"]).items
    unsure = Verdict.unchecked("no pulse")
    exact = Judge("exact", {"r1": Verdict.measured(False, ""), "r2": unsure, "r3": unsure})
    listener = Judge("listener", {"r1": Verdict.estimated(1, ""), "r2": Verdict.estimated(0.6, "")})
    verdicts = Panel([exact, listener]).judge({}, items)
    assert listener.asked == ["r2"]
    assert [(verdict.verifier, verdict.passed) for verdict in verdicts.values()] == [
        ("exact", False),
        ("listener", True),
        ("exact", None),
        (None, None),
    ]
    assert verdicts["r3"].evidence == "no pulse"
