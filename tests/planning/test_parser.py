import json
import re
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira.core import checks
from mira.core.errors import InputError
from mira.core.rubric import MAX_ITEMS, MAX_REQUEST_CHARACTERS
from mira.lexicon import instruments
from mira.planning.contradictions import contradictions
from mira.planning.parser import read_request

HERE = Path(__file__).parent
CASES = [json.loads(line) for line in (HERE / "requests.jsonl").read_text(encoding="utf-8").splitlines()]
WORDINGS = [
    tuple(part.strip() for part in line.replace("\\n", "\n").split("=>"))
    for line in (HERE / "wordings.txt").read_text(encoding="utf-8").splitlines()
    if line and not line.startswith("#")
]


def checks_of(request):
    return [item.check for item in read_request(request) if item.check]


def wishes_of(request):
    return [item.text for item in read_request(request) if not item.check]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["request"][:30])
def test_the_reference_requests_read_right(case):
    found = [check.model_dump(mode="json") for check in checks_of(case["request"])]
    for stated in case["stated"]:
        assert any(stated.items() <= check.items() for check in found), stated
    assert not {check["kind"] for check in found} & set(case["not_stated"])


@pytest.mark.parametrize(("request_text", "expected"), WORDINGS)
def test_a_wording_gives_exactly_its_checks(request_text, expected):
    assert "; ".join(map(str, checks_of(request_text))) == expected


def test_items_come_in_the_order_of_the_request_with_their_types():
    items = read_request("A 16-bar jig in D major for flute, 110 BPM, cheerful, no reverb, female vocals")
    assert [(item.text, item.type) for item in items] == [
        ("16 bars long", "structure"),
        ("jig", "style"),
        ("in D major", "harmony"),
        ("with flute", "instrumentation"),
        ("110 BPM", "rhythm"),
        ("cheerful", "mood"),
        ("no reverb", "negative"),
        ("female vocals", "vocal"),
        ("with vocals", "vocal"),
    ]
    assert {(item.id, item.source) for item in items} == {("", "stated")}


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("warm Rhodes piano chords", ["warm Rhodes piano chords"]),
        ("Can you make me a sad 30-second jingle for my shop? Thanks!", ["sad jingle", "for my shop"]),
        ("a deep, warm pad and tape hiss", ["deep, warm pad", "tape hiss"]),
        ("warm and smooth texture", ["warm and smooth texture"]),
        ("rock and roll with a big finish", ["rock and roll", "big finish"]),
        ("just piano", ["just piano"]),
        ("A minor pentatonic", ["A minor pentatonic"]),
        ("a minor miracle", ["a minor miracle"]),
        ("at least 16 bars, allegro", ["at least 16 bars", "allegro"]),
        ("intro, ~40 bars: no drums", ["intro, ~40 bars: no drums"]),
        ("starts at 90 BPM and speeds up to 120", ["starts at 90 BPM and speeds up to 120"]),
        ("for flute, oboe or clarinet", ["for flute, oboe or clarinet"]),
        ("in D major, modulates to G and back", ["modulates to G and back"]),
        ("contour: start on 1, +M2, -m2", ["contour: start on 1, +M2, -m2"]),
        ("ends on the tonic", ["ends on the tonic"]),
        ('like "So What." Slow.', ['like "So What"', "Slow"]),
        ("1. Key: D minor\n2. Mood: sad\n3. Instruments: piano, cello", ["Mood: sad"]),
        ("一首悲伤的钢琴曲，没有鼓", ["一首悲伤的钢琴曲，没有鼓"]),
        ("Une valse pour piano, sans batterie", ["Une valse pour piano, sans batterie"]),
        ("🎹", ["🎹"]),
        ("music", ["music"]),
    ],
)
def test_what_no_check_covers_is_kept_as_wishes(request_text, expected):
    assert wishes_of(request_text) == expected


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("no heavy percussion", ["no heavy percussion"]),
        ("not too fast", ["not too fast"]),
        ("no melody", ["no melody"]),
        ("no drums or heavy bass", ["no drums", "no heavy bass"]),
        ("avoid: reverb, autotune", ["no reverb", "no autotune"]),
        ("not in a minor key", ["not in a minor key"]),
        ("piano without pedal", ["without pedal"]),
        ("not sad, playful", ["not sad"]),
        ("Intro: no drums. Verse: a light groove with no swing.", ["Intro: no drums"]),
    ],
)
def test_a_negative_wish_keeps_its_negation(request_text, expected):
    assert [item.text for item in read_request(request_text) if item.type == "negative"] == expected


@pytest.mark.parametrize(
    ("request_text", "expected"),
    [
        ("The meter must be 9/8, and each bar must hold the right total duration.", "in 9/8 time"),
        ("Use 2/4 time and make every measure add up to the right length.", "in 2/4 time"),
        ("The piece should be exactly 12 bars long (no pickup bar).", "12 bars long"),
        ("All notes must stay between D4 and B5 inclusive.", "melody between D4 and B5"),
        ("The last note of the melody must be A (any octave).", "ends on A"),
        ("Only half and whole notes (no dotted notes, no other durations, no rests).", "only half and whole notes"),
        ("Motion should be smooth: no melodic leap wider than a minor sixth.", "no leap wider than 8 semitones"),
        ("No interval between adjacent notes should exceed 9 semitones.", "no leap wider than 9 semitones"),
        (
            "AABB form in 2-bar units: sections with the same letter must be identical, "
            "and sections with different letters must differ.",
            "AABB form in 2-bar units",
        ),
    ],
)
def test_words_that_spell_out_a_check_leave_no_item(request_text, expected):
    assert [item.text for item in read_request(request_text)] == [expected]


def test_an_item_keeps_the_users_words_where_they_say_more():
    assert [item.text for item in read_request("zither, under 30 seconds")] == [
        "with zither",
        "at most 30 seconds long",
    ]


@pytest.mark.parametrize("value", ["900 BPM", "0 BPM", "5000 bars", "0 bars", "3 hour", "4/3 time", "+5 LUFS"])
def test_a_value_out_of_range_is_named(value):
    with pytest.raises(InputError, match=re.escape(value)):
        read_request(f"a {value} piece")


@pytest.mark.parametrize(
    ("request_text", "message"),
    [
        (" \n\u200b", "empty"),
        ("x" * (MAX_REQUEST_CHARACTERS + 1), "10,001 characters"),
        (", ".join(f"wish{count}" for count in range(MAX_ITEMS + 1)), "501 separate wishes"),
    ],
    ids=["empty", "long", "many"],
)
def test_a_request_past_the_limits_is_refused(request_text, message):
    with pytest.raises(InputError, match=message):
        read_request(request_text)


@pytest.mark.parametrize("unit", ["1", "a ", "no ", "piano or ", "A-", "one ", '"', "(", "only half, ", "intro: "])
def test_the_longest_repetitive_request_is_read(unit):
    request = (unit * MAX_REQUEST_CHARACTERS)[: MAX_REQUEST_CHARACTERS - 10] + ".\n97 BPM"
    assert checks.Tempo(bpm=97) in checks_of(request)


NOTES = st.sampled_from(["".join(note) for note in product("ABCDEFG", ["", "#", "b"])])
MODES = st.sampled_from(["major", "minor", "dorian", "phrygian", "lydian", "mixolydian", "locrian"])
LOW_PITCHES, HIGH_PITCHES = (st.builds("{}{}".format, NOTES, st.integers(*octaves)) for octaves in [(0, 3), (5, 8)])
LENGTHS = st.sampled_from([0.0625, 0.125, 0.25, 0.333, 0.375, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 16])
CHECKS = st.one_of(
    st.builds(checks.Key, tonic=st.none() | NOTES, mode=MODES),
    st.builds(checks.Meter, signature=st.builds("{}/{}".format, st.integers(1, 32), st.sampled_from([1, 2, 4, 8, 32]))),
    st.builds(checks.Length, bars=st.integers(1, checks.MAX_BARS)),
    st.builds(checks.Range, low=LOW_PITCHES, high=HIGH_PITCHES),
    st.builds(checks.Final, note=NOTES),
    st.builds(checks.Rhythm, quarters=st.lists(LENGTHS, min_size=1, max_size=5)),
    st.builds(checks.Leap, semitones=st.integers(0, 48)),
    st.builds(checks.Structure, form=st.text("ABCXZ", min_size=2, max_size=16), unit_bars=st.integers(1, 64)),
    st.builds(checks.Tempo, bpm=st.integers(30, 500), tolerance=st.sampled_from([None, 2.5, 10])),
    st.builds(checks.Duration, seconds=st.integers(10, 1800), tolerance=st.sampled_from([None, 0.5, 10])),
    st.builds(checks.Loudness, lufs=st.integers(-140, 0).map(lambda halves: halves / 2)),
    st.just(checks.Loop()),
)


@settings(max_examples=400)
@given(CHECKS)
def test_a_check_reads_back_from_its_own_words(check):
    assert [item.check for item in read_request(str(check))] == [check]


def test_every_instrument_reads_back():
    for entry, present in product(instruments.entries(), [True, False]):
        check = checks.Instrument(name=entry.name, present=present)
        assert checks_of(str(check)) == [check]


WORDS = sorted({word for wording, _ in WORDINGS for word in wording.split()})


@settings(max_examples=400)
@given(st.text() | st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=25).map(" ".join))
def test_any_text_gives_items_or_an_input_error(text):
    try:
        items = read_request(text)
    except InputError:
        return
    assert items
    assert all(item.text.strip() and not re.search(r"[\x00-\x08]", item.text) for item in items)


def test_real_requests_give_their_stated_values_and_no_others(shared):
    requests = [row["prompt"] for row in json.loads((shared / "data/mura-bench.json").read_text(encoding="utf-8"))]
    assert len(requests) == 100
    for request in requests:
        found = checks_of(request)
        said = {kind: [str(check) for check in found if check.kind == kind] for kind in ("tempo", "key", "meter")}
        assert said["tempo"] == [span.replace("–", "-") for span in re.findall(r"[\d–]+ BPM", request)]
        assert said["meter"] == [f"in {meter} time" for meter in re.findall(r"\d/\d", request)]
        keys = [f"in {key}" for key in re.findall(r"\b[A-G] (?:major|minor)\b(?! key)", request)]
        assert said["key"] == (keys or ["in a minor key"] * bool(re.search("minor.key", request)))
        durations = [check.seconds for check in found if check.kind == "duration"]
        assert durations == [240] * ("four minutes" in request)
        assert {check.kind for check in found} <= {"tempo", "key", "meter", "duration", "instrument", "loop"}
        assert contradictions(found) == []
