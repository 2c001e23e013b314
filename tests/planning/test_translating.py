import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mira.backends.composer import Composer
from mira.composer.preferences import Preferences
from mira.core.backend import BackendInfo
from mira.core.checks import Duration, Instrument, Key, Length, Meter, Tempo
from mira.core.planner import Brief
from mira.lexicon import languages
from mira.planning.parser.translating import Translation, in_english
from mira.planning.rubrics import read_wishes
from mira.planning.rules import RulesPlanner

AUDIO = BackendInfo(name="audio")
PIANO, NO_DRUMS = Instrument(name="piano"), Instrument(name="drums", present=False)


def checks(text):
    return {item.check for item in read_wishes(text, "request") if item.whole_check}


@pytest.mark.parametrize(
    "text",
    [
        "piano en si bemol mayor, sin batería, compás de 3/4, noventa pulsaciones por minuto, un minuto y medio",
        "piano en si bémol majeur, pas de batterie, à trois temps, 90 battements par minute, 1 minute 30",
        "Klavierstück in B-Dur, Schlagzeug brauche ich nicht, Dreivierteltakt, Tempo 90, anderthalb Minuten",
        "no piano, em si bemol maior, não quero bateria, compasso 3/4, 90 batidas por minuto, noventa segundos",
        "降B大调的钢琴曲，不要鼓，四三拍，每分钟九十拍，1分30秒",
        "降B大調的鋼琴曲，沒有鼓，四三拍，每分鐘九十拍，一分半鐘",
        "変ロ長調のピアノ曲、ドラムは必要ありません、4分の3拍子、テンポ９０、1分半",
        "내림나장조 피아노 곡, 드럼은 빼주세요, 4분의 3박자, 템포 90, 1분 30초",
    ],
)
def test_every_language_gives_the_checks_of_the_english(text):
    assert checks(text) == checks("piano in Bb major, no drums, in 3/4, 90 BPM, 90 seconds")
    assert len(checks(text)) == 6


@pytest.mark.parametrize(
    ("text", "check"),
    [
        ("h-Moll", Key(tonic="B", mode="minor")),
        ("in Es-Dur", Key(tonic="Eb", mode="major")),
        ("Fis-Dur", Key(tonic="F#", mode="major")),
        ("en sol mayor", Key(tonic="G", mode="major")),
        ("嬰ハ短調", Key(tonic="C#", mode="minor")),
        ("가단조", Key(tonic="A", mode="minor")),
        ("fünfundvierzig Sekunden", Duration(seconds=45)),
        ("quatre-vingt-dix secondes", Duration(seconds=90)),
        ("速度一百二十", Tempo(bpm=120)),
        ("8분의 6박자", Meter(signature="6/8")),
        ("dieciséis compases", Length(bars=16)),
        ("Floete", Instrument(name="flute")),
    ],
)
def test_keys_numbers_and_spellings(text, check):
    assert checks(text) == {check}


@pytest.mark.parametrize(
    "text", ["piano sin drums", "Klavier statt Schlagzeug", "ピアノの曲 no drums", "drums 없이 piano"]
)
def test_languages_mix(text):
    assert checks(text) == {PIANO, NO_DRUMS}


@pytest.mark.parametrize(
    "text", ["sin batería ni piano", "weder Klavier noch Schlagzeug", "不要鼓、钢琴", "ピアノとドラムなし"]
)
def test_a_negation_covers_its_list(text):
    assert checks(text) == {Instrument(name="piano", present=False), NO_DRUMS}


@pytest.mark.parametrize(
    "text",
    [
        "nicht ohne Schlagzeug",
        "no quiero que falte el piano",
        "不能没有鼓",
        "ドラムは使いません",
        "드럼은 별로",
        "データベースの曲",
        "musica triste con piano senza batteria",
        "грустная музыка без drums",
        "niente piano, solo chitarra",
        "geen drums, rustige piano",
        "piano tanpa drum",
        "không có piano",
        "A quiet background for the opening scene of my film. без piano",
    ],
)
def test_what_is_in_doubt_gets_no_check_and_is_named(text):
    assert checks(text) == set()
    assert "--planner llm" in in_english(text).warnings[-1]


@pytest.mark.parametrize(
    ("text", "wanted", "banned"),
    [
        ("ドラム、ベースなし", [], ["drums", "bass"]),
        ("드럼, 베이스 없이", [], ["drums", "bass"]),
        ("ピアノ、ドラムなし", ["piano"], ["drums"]),
        ("ギター、ピアノなし", [], ["piano"]),
        ("ギター、ベース、ドラム、ボーカルなし", ["guitar"], ["vocals"]),
        ("ドラム。ベースなし", ["drums"], ["bass"]),
    ],
)
def test_a_list_before_a_ban_is_checked_only_where_it_is_plain(text, wanted, banned):
    assert checks(text) == {Instrument(name=name, present=name in wanted) for name in wanted + banned}


def test_a_request_within_the_limit_is_not_refused_for_its_translation():
    text = "ドラムなし。" * 1000
    assert in_english(text).text == text
    assert "too long" in in_english(text).warnings[0]


@pytest.mark.parametrize("text", ["música triste a los 30 segundos", "第30秒", "30秒から"])
def test_a_moment_is_no_length(text):
    assert Duration(seconds=30) not in checks(text)


def test_unread_words_stay_a_wish():
    assert in_english("适合下雨天的爵士").warnings[-1].startswith('Not understood: "下雨天".')
    assert any("下雨天" in item.text for item in read_wishes("适合下雨天的爵士", "request"))


@pytest.mark.parametrize(
    "text",
    [
        "violin senza vibrato, fading al niente",
        "a song about sin, drums and guitar",
        "French chanson with accordion, sans drums",
        "Día de los Muertos fanfare with trumpets",
        "a theme for the mayor, tempo 104, die hard",
        "something to dance to at midnight, Valse Triste",
    ],
)
def test_english_stays(text):
    assert in_english(text) == Translation(text)


def test_lyrics_stay():
    lyrics = "\n\n[Verse]\nsin piano no hay amor\nla guitarra de mi vida"
    assert in_english(f"canción triste{lyrics}").text == f"sad song{lyrics}"


@pytest.mark.parametrize(
    ("text", "english"), [("una canción triste de piano", "sad piano"), ("a lullabye", "a lullaby")]
)
def test_the_composer_gets_the_reading_and_others_the_words(text, english):
    heard, meant = (RulesPlanner().plan(Brief(request=each), Composer().info) for each in (text, english))
    assert Preferences.read(heard.draft.prompt).name == Preferences.read(meant.draft.prompt).name != "piece"
    assert heard.warnings[0].startswith("Read ")
    assert RulesPlanner().plan(Brief(request=text), AUDIO).draft.prompt.startswith(text)


def test_a_note_is_read_too():
    brief, planner = Brief(request="piano and drums, 100 BPM"), RulesPlanner()
    plan = planner.amend(brief, planner.plan(brief, AUDIO), "más lento, sin batería", AUDIO)
    assert NO_DRUMS in plan.rubric.checks()
    assert next(check.bpm for check in plan.rubric.checks() if isinstance(check, Tempo)) < 100


@pytest.mark.parametrize("code", languages.CODES)
def test_each_template_uses_the_slots_of_its_pattern(code):
    table = languages.language(code)
    for source, english in {**table.values, **table.phrases}.items():
        assert set(re.findall(r"\{[a-z]+\}", english)) == set(re.findall(r"\{[a-z]+\}", source))


PIECES = [
    "sin ",
    "piano ",
    "ohne ",
    "Bass",
    "不要",
    "鼓",
    "なし",
    "ドラム",
    "없이",
    "드럼",
    "30",
    "秒",
    "，",
    '"',
    "\n",
    "İ",
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join))
@settings(max_examples=150, deadline=None, derandomize=True)
def test_no_text_is_changed_silently(text):
    reading = in_english(text)
    assert reading.text == text or reading.warnings
