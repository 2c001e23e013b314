import pytest

from mira import BackendInfo, Brief, InputError
from mira.core.checks import Instrument, Tempo
from mira.core.span import Span
from mira.planning.emphasis import emphatic_phrases
from mira.planning.llm.guard import Guard
from mira.planning.parser import read_request
from mira.planning.rubric_file import load_rubric
from mira.planning.rules import RulesPlanner
from tests.planning.test_notes import after, texts

TAGS = BackendInfo(name="b", prompt_style="tags", sings=True, controls=frozenset({"tempo", "duration", "instrument"}))


def plan(request, backend=TAGS, **flags):
    return RulesPlanner().plan(Brief(request=request, tools=False, **flags), backend)


def brief_form(item):
    if not item.check:
        return "wish"
    return f"{item.check} {item.span.start_s:g}-{item.span.end_s or 0:g}".removesuffix("-0") if item.span else item.text


@pytest.mark.parametrize(
    ("request_", "expected"),
    [
        ("drums enter at 0:30", "wish; no drums 0-30; with drums 30"),
        ("at 0:30 the drums come in", "wish; no drums 0-30; with drums 30"),
        ("piano drops out after 20 seconds", "wish; with piano 0-20; no piano 20"),
        ("no vocals in the first 10 seconds", "no vocals 0-10"),
        ("For the first minute, no drums", "no drums 0-60"),
        ("no drums (first 10 seconds)", "no drums 0-10"),
        ("no drums until 0:30", "wish; no drums 0-30"),
        ("flute from 0:10 to 0:20", "wish; with flute 10-20"),
        ("0:00-0:10: piano. 0:10-0:20: no drums", "wish; with piano 0-10; 20 seconds long; no drums 10-20"),
        ("90 BPM until 0:15, then 120 BPM", "90 BPM 0-15; 120 BPM 15"),
        ("90 BPM until 0:15 and 120 BPM from 0:15", "wish; 90 BPM 0-15; 120 BPM 15"),
        ("90 BPM, 120 BPM from 0:30", "90 BPM 0-30; 120 BPM 30"),
        ("60 seconds, in D minor from 0:30 on", "60 seconds long; in D minor 30"),
        ("drums enter at 0:10. Drums stop at 0:20", "wish; no drums 0-10; with drums 10-20; wish; no drums 20"),
        ("drums stop at 0:20, drums enter at 0:40", "wish; with drums 0-20; no drums 20-40; wish; with drums 40"),
        ("drums enter at 0:10 and drop out at 0:20", "wish; no drums 0-10; with drums 10-20; no drums 20"),
        ("piano drops out at 0:20. It returns later", "wish; with piano 0-20; wish"),
        ("piano drops out at 0:20 and at 0:40", "wish; with piano 0-20"),
        ("piano drops out at 0:20, for 5 seconds", "wish; with piano 0-20; wish"),
        ("heavy drums enter at 0:30", "wish; with drums 30"),
        ("violin, strings enter at 0:30", "with violin; wish; with strings 30"),
        ("without vocals or heavy drums until 0:30", "wish"),
        ("No drums, bass or piano until 0:10", "wish; no drums 0-10; no bass 0-10; no piano 0-10"),
        ("a track from 30 to 60 seconds", "30-60 seconds long"),
        ("piano between 2 and 3 minutes", "with piano; 120-180 seconds long"),
    ],
)
def test_a_time_gives_a_span(request_, expected):
    assert "; ".join(map(brief_form, read_request(request_))) == expected


@pytest.mark.parametrize(
    "request_",
    [
        "drums enter at about 0:30",
        "drums don't enter until 0:30",
        "mute drums after 0:30",
        "maybe drums from 0:30",
        "drums at 0:30",
        "no heavy drums in the first 10 seconds",
        "no vocals in the last 10 seconds",
        "flute or oboe from 0:10 to 0:20",
        "flute from 0:20 to 0:10",
        "strings swell from 0:10 to 0:20",
        "drums around bar 9",
        "piano drops out at 0:20 and returns later",
    ],
)
def test_a_doubtful_time_stays_one_wish(request_):
    wish, *players = read_request(request_)
    assert (wish.text, wish.check) == (request_, None)
    assert all(item.whole_check.present for item in players)


def test_a_span_is_no_control_and_is_said_once():
    made = plan("jazz, at 0:30 the drums come in, 90 BPM until 0:15, no vocals in the first 10 seconds")
    assert made.draft.controls.checks == ()
    assert made.draft.prompt == "jazz, at 0:30 the drums come in, 90 BPM from 0:00 to 0:15, no vocals from 0:00 to 0:10"


def test_a_short_limit_spares_the_times():
    short = TAGS.model_copy(update={"max_prompt_characters": 40})
    assert (
        "flute from 0:10 to 0:20" in plan("very warm mellow evening jazz, flute from 0:10 to 0:20", short).draft.prompt
    )


def test_asking_again_keeps_the_time():
    [item] = read_request("no drums in the first 10 seconds")
    assert all("0:00 to 0:10" in phrase for phrase in emphatic_phrases(item))


def test_a_model_cannot_leave_a_time_out():
    guard = Guard("jazz, drums enter at 0:30", plan("jazz, drums enter at 0:30").rubric, (), TAGS)
    opening = "warm jazz, soft and mellow, late evening mood, gentle swing"
    assert guard.passed(opening) == f"{opening}, drums enter at 0:30"
    assert guard.passed(f"{opening}, drums come in at 0:30") == f"{opening}, drums come in at 0:30"


def test_only_the_same_span_contradicts():
    assert plan("with vocals, no vocals in the first 10 seconds").rubric.asked().vocals is True
    items = [{"text": text, "span": {"end_s": 10}} for text in ("90 BPM", "120 BPM")]
    with pytest.raises(InputError, match="cannot both hold"):
        plan("", rubric=load_rubric({"items": items}))


def test_a_rubric_file_takes_a_span():
    rubric = load_rubric({"items": [{"text": "no drums", "span": {"end_s": 10}}, {"text": "90 BPM until 0:15"}]})
    assert [(item.check, item.span) for item in rubric.items] == [
        (Instrument(name="drums", present=False), Span(end_s=10)),
        (Tempo(bpm=90), Span(end_s=15)),
    ]
    assert plan("", rubric=rubric).draft.prompt == "no drums from 0:00 to 0:10, 90 BPM until 0:15"
    assert load_rubric(rubric.model_dump(mode="json")) == rubric


@pytest.mark.parametrize(
    ("request_", "note", "same_as"),
    [
        ("piano, no drums", "drums enter at 0:20", "piano, drums enter at 0:20"),
        ("piano, drums enter at 0:30", "drums enter at 0:20", "piano, drums enter at 0:20"),
        ("piano, drums enter at 0:30", "drums enter at 0:40", "piano, drums enter at 0:40"),
        ("piano, drums enter at 0:30", "no drums", "piano, no drums"),
        ("piano, vocals", "no vocals in the first 10 seconds", "piano, vocals, no vocals in the first 10 seconds"),
        ("piano, 90 BPM until 0:15", "120 BPM", "piano, 120 BPM"),
    ],
)
def test_a_note_overrules_by_time(request_, note, same_as):
    assert texts(after(request_, note)) == texts(after(same_as))


def test_more_times_than_a_timeline_has_stay_wishes():
    items = read_request(" ".join(f"Drums enter at bar {bar}." for bar in range(2, 103)))
    assert not any(item.span for item in items)
    assert items[-1].text == "Drums enter at bar 102"
