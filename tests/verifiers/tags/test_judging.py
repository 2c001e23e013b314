"""Items are read and judged against made-up outputs of the tagger, so these tests need no weights."""

from math import exp

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mira.audio.analysis.recording import Recording
from mira.core.checks import Instrument, Tempo
from mira.core.rubric import Item
from mira.core.span import Span
from mira.lexicon import instruments, styles
from mira.verifiers.tags.musicnn import TagScores
from mira.verifiers.tags.musicnn.tagger import TAGS
from mira.verifiers.tags.reading import read_item
from mira.verifiers.tags.scores import calibrations
from mira.verifiers.tags.traits import TRAITS
from mira.verifiers.tags.verifier import judge_from_tags
from mira.verifiers.tags.vocabulary import load, qualities
from tests.sounds import band, clip

PATCHES = 20
RECORDING = Recording(clip(band(seconds=4)))
VOICE = {"mtt:vocal": 0.5, "msd:instrumental": 0.002}
NO_VOICE = {"mtt:vocal": 0.005, "msd:instrumental": 0.2}


def heard(*layers):
    levels = dict.fromkeys(TAGS, 0.0005)
    for layer in layers:
        levels |= layer
    return TagScores(3.0 * np.arange(PATCHES), {tag: np.broadcast_to(level, PATCHES) for tag, level in levels.items()})


def sung_in(patches):
    sung = np.isin(np.arange(PATCHES), patches)
    return {tag: np.where(sung, VOICE[tag], NO_VOICE[tag]) for tag in VOICE}


HER_METAL_SONG = heard(
    VOICE, {"msd:female vocalists": 0.3, "msd:male vocalists": 0.003, "msd:metal": 0.5, "mtt:metal": 0.5}
)
PIANO_PIECE = heard(NO_VOICE, {"mtt:piano": 0.9, "mtt:classical": 0.9})


def judge(text, tags, **fields):
    return judge_from_tags([Item(id="r1", text=text, **fields)], RECORDING, tags)["r1"]


@pytest.mark.parametrize(
    ("text", "on_song", "on_piano"),
    [
        ("vocals", True, False),
        ("The track features singing.", True, False),
        ("not without vocals", True, False),
        ("female vocals", True, False),
        ("male vocals", False, False),
        ("no male vocals", True, True),
        ("no vocals", False, True),
        ("w/o vocals", False, True),
        ("instrumental", False, True),
        ("The music is purely instrumental throughout", False, True),
        ("Vocals are not allowed", False, True),
        ("vocal-free", False, True),
        ("non-vocal classical", False, True),
        ("non-vocal metal", False, False),
        ("contains no vocals or singing", False, True),
        ("don't remove the vocals", True, False),
        ("I dislike vocals", False, True),
        ("instrumental: false", True, False),
        ("no vocals/singing", False, True),
        ("absolutely no vocals whatsoever", False, True),
        ("no choir", True, True),
        ("Heavy-Metal music", True, False),
        ("metal with female vocals", True, False),
        ("instrumental heavy metal", False, False),
        ("classical without vocals", False, True),
        ("metal or classical", True, True),
        ("no metal or classical", False, False),
        # A word that is not judged stops a pass, and not a fail.
        ("breathy female vocals", None, False),
        ("death metal", None, False),
        ("metalcore", None, False),
        ("instrumental piano", False, None),
        ("no screaming vocals", None, True),
        ("no lyrics", None, True),
        ("just vocals", None, False),
        ("nothing but vocals", None, False),
        ("no drums only vocals", None, False),
        ("kazoo w/ vocals", None, False),
        ("❌ vocals", None, False),
        # An unknown verb may turn the meaning round.
        ("kill the vocals", None, None),
        ("never stop singing", None, None),
        ("without losing the vocals", None, None),
        # Weak claims settle nothing.
        ("piano", None, None),
        ("no drums", None, None),
        ("not too fast", None, None),
        ("metal or piano", True, None),
        # Nor do words that may not be meant of the whole piece.
        ("vocals only in the chorus", None, None),
        ("vocals from 0:30", None, None),
        ("vocals throughout", None, None),
        ("no vocals metal", None, None),
        ("no metal instrumental", None, None),
        ("metal riffs", None, None),
        ("metal and wood percussion", None, None),
        ("metal-influenced", None, None),
        ("a touch of metal", None, None),
        ("a classical feel", None, None),
        ("optional vocals", None, None),
        ("female backing vocals", None, None),
        ("less vocals", None, None),
        ("not only vocals", None, None),
        ("vocal chops", None, None),
        ("no drums, vocals", None, None),
        ("jazz, metal or blues", None, None),
        ("metal/classical", None, None),
        ("a violin that sings", None, None),
    ],
)
def test_a_pass_or_a_fail_is_true_of_the_whole_item(text, on_song, on_piano):
    for tags, expected in ((HER_METAL_SONG, on_song), (PIANO_PIECE, on_piano)):
        verdict = judge(text, tags)
        assert verdict.passed is expected
        assert not verdict.exact
        if expected is None:
            assert 0 < verdict.hint < 1
        else:
            assert verdict.score >= 0.9 if expected else verdict.score <= 0.1


@pytest.mark.parametrize(
    "item",
    [
        Item(text="an unexpected modulation"),
        Item(text="instrumental intro"),
        Item(text="no vocals in the intro"),
        Item(text="a quiet ending"),
        Item(text="rich instrumental textures"),
        Item(text="leaves room for vocals"),
        Item(text="a story about metal"),
        Item(text='a cover of "Rock Lobster"'),
        Item(text="a voice-like tone"),
        Item(text="vocals are not desired"),
        Item(text="steel drums"),
        Item(text="sheet metal"),
        Item(text="soft vinyl crackle"),
        Item(text="no aggressive brass"),
        Item(text="atmospheric reverb"),
        Item(text="stable, steady energy"),
        Item(text="lyrics moving towards hope"),
        Item(text="a cinematic style"),
        Item(text="piano only", type="negative"),
        Item(text="fast", check=Tempo(bpm=160)),
    ],
    ids=lambda item: item.text,
)
def test_an_item_on_which_the_whole_recording_has_no_bearing_has_no_claim(item):
    assert read_item(item).qualities == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a gentle rhythm", ["a calm mood"]),
        ("calm music for gardening", ["a calm mood"]),
        ("soft piano arpeggios", ["a calm mood", "piano"]),
        ("jazz voicings", ["jazz"]),
        ("vocal mix with minimal effects", ["singing"]),
        ("guitar replacing the vocals", ["guitar"]),
    ],
)
def test_a_word_counts_only_if_what_it_describes_can_be_heard(text, names):
    assert [quality.name for quality in read_item(Item(text=text)).qualities] == names


def test_a_check_or_a_negative_type_decides_what_is_meant():
    assert judge("keep the singer out", PIANO_PIECE, check=Instrument(name="vocals", present=False)).passed
    assert judge("vocals", PIANO_PIECE, type="negative").passed
    assert judge("instrumental", PIANO_PIECE, type="negative").passed
    assert judge("don't remove the vocals", PIANO_PIECE, type="negative").passed is False


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("expressive piano", "piano probably heard from 0:00 to 1:00; 'expressive' not judged"),
        ("a rhodes", "piano probably heard from 0:00 to 1:00; 'rhodes' not judged"),
        ("guitar", "little sign of guitar"),
        ("boss fight", "little sign of high energy; 'boss fight' not judged"),
        ("death metal", "no metal heard"),
    ],
)
def test_evidence_names_what_was_and_was_not_judged(text, evidence):
    assert judge(text, PIANO_PIECE).evidence == evidence


def test_a_missing_singer_is_one_miss():
    wishes = [Item(id="r1", text="breathy vocals"), Item(id="r2", text="metal with vocals")]
    wanted = Item(id="r3", text="with vocals", check=Instrument(name="vocals"))
    assert judge("breathy vocals", PIANO_PIECE).passed is False
    verdicts = judge_from_tags([*wishes, wanted], RECORDING, PIANO_PIECE)
    assert [verdict.passed for verdict in verdicts.values()] == [None, False, False]


def test_unwanted_singing_is_placed():
    once = judge("no vocals", heard(sung_in(range(4, 15))))
    assert (once.passed, once.evidence) == (False, "singing heard from 0:12 to 0:45")
    assert once.span == Span(start_s=12, end_s=45)
    twice = judge("no vocals", heard(sung_in([0, 1, 2, 10, 11, 12])))
    assert (twice.evidence, twice.span) == ("singing heard from 0:00 to 0:09, 0:30 to 0:39", Span(end_s=39))


def test_six_seconds_of_faint_singing_stop_a_pass():
    sung = np.isin(np.arange(PATCHES), [8, 9])
    take = heard({"mtt:vocal": np.where(sung, 0.3, 0.005), "msd:instrumental": np.where(sung, 0.02, 0.2)})
    verdict = judge("no vocals", take)
    assert (verdict.passed, verdict.evidence) == (None, "singing possibly heard from 0:24 to 0:30")
    assert (verdict.span, judge("with vocals", take).span) == (Span(start_s=24, end_s=30), None)


def test_one_patch_that_may_be_sung_stops_a_pass():
    sung = np.arange(PATCHES) == 8
    take = heard({"mtt:vocal": np.where(sung, 0.3, 0.005), "msd:instrumental": np.where(sung, 0.02, 0.2)})
    verdict = judge("no vocals", take)
    assert (verdict.passed, verdict.evidence) == (None, "singing not ruled out from 0:24 to 0:27")


def test_weak_voice_tags_do_not_rule_out_singing_in_a_mix_that_hides_it():
    metal, unsure = {"msd:metal": 0.5, "mtt:metal": 0.5}, {"mtt:vocal": 0.02, "msd:instrumental": 0.015}
    verdict = judge("no vocals", heard(unsure, metal))
    assert verdict.passed is None
    assert "can hide a voice" in verdict.evidence
    assert judge("female vocals", heard(unsure, metal)).passed is None
    assert judge("no vocals", heard(unsure)).passed
    assert judge("no vocals", heard(NO_VOICE, metal)).passed is None
    some_metal = {"msd:metal": 0.02, "mtt:metal": 0.02}
    assert judge("no vocals", heard(unsure, some_metal)).passed is None
    assert judge("no vocals", heard(NO_VOICE, some_metal)).passed


def test_a_wordless_choir_is_not_an_instrumental():
    choir = heard(NO_VOICE, {"mtt:choir": 0.6})
    assert judge("choir", choir).passed
    assert judge("no vocals", choir).passed is False


def test_a_duet_fails_neither_singer():
    hers = np.arange(PATCHES) < 16
    duet = heard(VOICE, {"msd:female vocalists": np.where(hers, 0.4, 0.02), "msd:male vocalists": 0.02})
    assert judge("female vocals", duet).passed
    assert judge("male vocals", duet).passed is None


def test_an_instrumental_is_given_the_doubt_in_a_genre_known_by_its_vocals():
    faint = {"msd:hip-hop": exp(calibrations()["hip hop"].absent_below - 0.5)}
    assert judge("hip hop", heard(VOICE, faint)).passed is False
    assert judge("hip hop", heard(NO_VOICE, faint)).passed is None


def test_singing_alone_hardly_counts_against_a_ban_on_one_kind_of_it():
    assert 0.4 < judge("no screaming vocals", HER_METAL_SONG).hint < 0.5


@pytest.mark.parametrize(("text", "tag"), [("piano", "mtt:piano"), ("Irish folk", "msd:folk"), ("jazz", "msd:jazz")])
def test_more_of_a_tag_always_ranks_higher(text, tag):
    verdicts = [judge(text, heard({tag: level})) for level in np.geomspace(1e-7, 1, 30)]
    values = [verdict.score or verdict.hint for verdict in verdicts]
    assert values == sorted(set(values))


def test_a_hint_is_a_half_at_the_centre_and_mirrors_for_the_opposite():
    assert judge("piano", heard({"mtt:piano": exp(calibrations()["piano"].centre)})).hint == pytest.approx(0.5)
    assert judge("no piano", PIANO_PIECE).hint == pytest.approx(1 - judge("piano", PIANO_PIECE).hint)
    assert judge("sparse", None).hint == pytest.approx(1 - judge("dense", None).hint)


WORDS = [
    *(word for listed in load("vocabulary.toml")["roles"].values() for word in listed[:4]),
    *("vocals", "instrumental", "metal", "piano", "sparse", ",", "/", "-free", "-like", '"', "0:30"),
]


@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=8), st.integers(0, 8))
def test_no_wording_lets_an_unknown_wish_pass(words, place):
    judge(" ".join(words), HER_METAL_SONG)
    if not {"no", "non", "nothing", "neither", "less", "fewer", "hardly", "barely", "or", "nor", "/"} & set(words):
        words.insert(place, "kazoo")
        assert not judge(" ".join(words), HER_METAL_SONG).passed


def test_the_vocabulary_names_only_what_exists():
    for quality in qualities().values():
        assert {*quality.tags, *quality.against} <= set(TAGS)
        assert set(quality.traits) <= set(TRAITS)
        assert set(quality.styles) <= {style.name for style in styles.entries()}
        assert set(quality.instruments) <= {entry.name for entry in instruments.entries()}
        for phrase in (*quality.words, *quality.opposites, *quality.narrower, *quality.akin):
            assert quality in read_item(Item(text=phrase)).qualities, phrase
    assert set(calibrations()) == {name for name, quality in qualities().items() if quality.tags}


def test_only_voices_and_genres_can_be_sure():
    for name, calibration in calibrations().items():
        assert calibration.absent_below < calibration.centre < calibration.present_above
        if qualities()[name].kind not in ("voice", "genre"):
            assert calibration.truth(-99) is calibration.truth(99) is None


@pytest.mark.parametrize(
    "wish",
    [
        "with or without vocals",
        "I will sing over it",
        "we're going to rap",
        "to sing along to",
        "vocals aren't my thing",
    ],
)
def test_words_that_ask_nothing_of_the_singing_make_no_claim(wish):
    assert read_item(Item(text=wish)).qualities == []


def test_singing_that_is_sure_is_placed_even_if_it_fills_one_patch():
    sung = np.arange(PATCHES) == 8
    verdict = judge(
        "no vocals", heard({"mtt:vocal": np.where(sung, 0.95, 0.01), "msd:instrumental": np.where(sung, 0.001, 0.02)})
    )
    assert (verdict.passed, verdict.span) == (False, Span(start_s=24, end_s=27))
