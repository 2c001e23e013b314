import pytest

from mira.lexicon.instruments import covers, entries, find, lookup, plays


def test_every_name_and_alias_leads_to_its_own_entry():
    for entry in entries():
        assert entry.name == entry.name.lower()
        assert {lookup(phrase).name for phrase in (entry.name, *entry.aliases)} == {entry.name}


def test_every_entry_can_be_played():
    for entry in entries():
        assert 21 <= entry.low <= entry.high - 12 <= 96, entry.name
        assert all(35 <= key <= 81 for key in entry.drum_keys), entry.name
        assert bool(entry.drum_keys) == (entry.role == "percussion"), entry.name
        assert entry.drum_keys or entry.name == "vocals" or entry.program in range(128), entry.name


def test_families_are_listed_in_full():
    for entry in entries():
        for family in entry.families:
            assert lookup(family).name == family
            assert set(lookup(family).families) <= set(entry.families), entry.name


def test_an_entry_is_recognised_on_its_own_sound():
    for entry in entries():
        if entry.name != "vocals":
            verdict = plays(
                entry.name, program=entry.program, percussion=bool(entry.drum_keys), drum_keys=entry.drum_keys
            )
            assert verdict is (None if entry.stand_in else True), entry.name


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Fiddles, a drum kit and rap vocals", ["violin", "drums", "vocals"]),
        ("bass drum, bass clarinet, double bass", ["kick drum", "bass clarinet", "double bass"]),
        ("organic drum and bass, brass-like, under a voice-over", []),
        ("drums and bass", ["drums", "bass"]),
    ],
)
def test_find(text, names):
    assert [mention.entry.name for mention in find(text)] == names


@pytest.mark.parametrize(
    ("name", "program", "voice_name", "expected"),
    [
        ("guitar", 30, "", True),
        ("acoustic guitar", 30, "", False),
        ("strings", 40, "", True),
        ("brass", 56, "", True),
        ("synth", 89, "", True),
        ("drums", 47, "", True),
        ("flute", 0, "Flute", False),
        ("duduk", 69, "Duduk", None),
        ("duduk", 0, "", False),
        ("vocals", 52, "", None),
        ("vocals", 73, "", False),
        ("strings", None, "Fiddle 2", True),
        ("flute", None, "Fiddle 2", False),
        ("electric guitar", None, "Guitar", None),
        ("flute", None, "", None),
        ("drums", None, "", False),
        ("zeusaphone", 0, "", None),
    ],
)
def test_a_pitched_voice(name, program, voice_name, expected):
    assert plays(name, program=program, percussion=False, voice_name=voice_name) is expected


@pytest.mark.parametrize(
    ("name", "expected"), [("percussion", True), ("tambourine", True), ("cowbell", False), ("piano", False)]
)
def test_a_percussion_voice(name, expected):
    assert plays(name, program=0, percussion=True, drum_keys={36, 54}) is expected


def test_covers_runs_from_general_to_specific():
    assert covers("guitar", "electric guitar")
    assert covers("percussion", "tambourine")
    assert covers("violin", "fiddle")
    assert not covers("electric guitar", "guitar")
    assert not covers("guitar", "bass guitar")
