"""An edited rubric is the truth."""

import json

import pytest

from mira import BackendInfo, Brief
from mira.planning.rubric_file import load_rubric
from mira.planning.rules import RulesPlanner

BACKEND = BackendInfo(name="b", controls={"meter", "tempo", "key"})


def planned(request, rubric=None):
    return RulesPlanner().plan(Brief(request=request, rubric=rubric and load_rubric(rubric)), BACKEND)


def saved(request):
    return planned(request).rubric.model_dump(mode="json")


def texts(plan):
    return {item.text for item in plan.rubric.items}


@pytest.mark.parametrize(("request_", "old", "new"), [("sad piano piece", "sad", "happy"), ("a jig", "jig", "waltz")])
def test_the_prompt_controls_and_implied_items_follow_a_changed_wish(request_, old, new):
    rubric = saved(request_)
    for item in rubric["items"]:
        item["text"] = item["text"].replace(old, new) if item["source"] == "stated" else item["text"]
    plan, fresh = planned(request_, rubric), planned(request_.replace(old, new))
    assert (texts(plan), plan.draft.controls) == (texts(fresh), fresh.draft.controls)
    assert new in plan.draft.prompt
    assert old not in plan.draft.prompt


def test_a_stated_item_overrules_an_implied_one():
    rubric = saved("a slow lullaby")
    rubric["items"].append({"text": "140 BPM"})
    plan = planned("a slow lullaby", rubric)
    assert [check.bpm for check in plan.rubric.checks() if check.kind == "tempo"] == [140]
    assert "overrule" in " ".join(plan.warnings)


def test_an_unedited_rubric_plans_as_its_request_does_and_a_deleted_item_stays_out():
    request = "a sad jig in D minor for fiddle"
    rubric = saved(request)
    plan = planned(request, rubric)
    assert (plan.rubric, plan.warnings) == (planned(request).rubric, ())
    assert plan.draft.prompt.startswith(request)
    gone = next(item for item in rubric["items"] if item["source"] == "implied")
    rubric["items"].remove(gone)
    assert gone["text"] not in texts(planned(request, rubric))


def test_a_changed_check_takes_its_words_along():
    rubric = json.loads(json.dumps(saved("techno, 120 BPM")).replace('"bpm": 120', '"bpm": 140'))
    plan = planned("techno, 120 BPM", rubric)
    assert "140 BPM" in texts(plan)
    assert "120" not in plan.draft.prompt


def test_a_rubric_written_by_hand_keeps_what_it_does_not_go_against():
    prompt = planned("dark techno, 120 BPM", {"items": [{"text": "140 BPM"}]}).draft.prompt
    assert "dark techno" in prompt
    assert "120" not in prompt
