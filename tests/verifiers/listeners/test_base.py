import shutil

import numpy as np
import pytest
import soundfile

from mira.core.checks import Instrument, Lyrics, Tempo
from mira.core.errors import ConfigError, InputError
from mira.core.rubric import Item, Rubric
from mira.core.settings import Settings
from mira.verifiers.listeners import base
from mira.verifiers.listeners.cache import Cache


class Scripted(base.Listener):
    """Reads each score from the item's text."""

    name = "scripted"
    max_seconds = 2
    model = None

    def __init__(self, model=None, **settings):
        super().__init__(Settings(**settings))
        self.model = model or object()
        self.asked, self.heard, self.told = [], [], []

    def score(self, samples, items):
        self.heard.append(samples)
        self.asked.append([item.text for item in items])
        return [None if item.text == "?" else float(item.text) for item in items]


class Talker(Scripted):
    def talk(self, samples, prompt, max_tokens):
        self.told.append(prompt)
        return " a slow\n waltz" * 100


def tone(path, seconds=1.0, hz=440, rate=44_100):
    wave = np.sin(2 * np.pi * hz * np.arange(round(seconds * rate)) / rate)
    soundfile.write(path, np.stack([0.8 * wave, 0 * wave], axis=1), rate)
    return path


def judge(listener, path, *texts):
    items = Rubric(items=[Item(text=text) for text in texts]).items
    return list(listener.judge({"audio": path}, items).values())


@pytest.fixture
def take(tmp_path):
    return tone(tmp_path / "take.wav")


def test_covers_all_but_lyrics_when_there_is_audio():
    listener = Scripted()
    assert listener.covers(Item(text="fast", check=Tempo(bpm=140)), {"audio"})
    assert not listener.covers(Item(text="calm"), {"abc"})
    assert not listener.covers(Item(text="words", check=Lyrics(text="la")), {"audio"})


def test_scores_become_estimates_and_no_score_is_unchecked(take):
    verdicts = judge(Scripted(), take, "0.6", "0.59", "?", "nan")
    assert [(each.score, each.passed) for each in verdicts] == [(0.6, True), (0.59, False), (None, None), (None, None)]
    assert "59%" in verdicts[1].evidence
    assert not verdicts[0].exact


@pytest.mark.parametrize("rate", [8_000, 16_000, 44_100])
def test_the_model_hears_mono_at_its_own_rate(tmp_path, rate):
    listener = Scripted()
    judge(listener, tone(tmp_path / "take.wav", rate=rate), "1")
    (samples,) = listener.heard
    assert (samples.shape, samples.dtype) == ((16_000,), np.float32)
    assert np.abs(np.fft.rfft(samples)).argmax() == 440
    assert samples[1000:-1000].max() == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(("seconds", "message"), [(2.5, "2.5 seconds.*at most 2"), (0.02, "at least 0.1")])
def test_audio_of_the_wrong_length_is_refused(tmp_path, seconds, message):
    with pytest.raises(InputError, match=message):
        judge(Scripted(), tone(tmp_path / "take.wav", seconds), "1")


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.wav cannot be read"):
        judge(Scripted(), tmp_path / "gone.wav", "1")


def test_answers_are_cached_by_content_question_and_model(take, tmp_path):
    first = Scripted()
    second, other = Scripted(first.model), Scripted()
    judge(first, take, "0.1", "0.1", "?")
    copy = shutil.copy(take, tmp_path / "copy.wav")
    assert [each.score for each in judge(second, copy, "0.2", "0.1", "?")] == [0.2, 0.1, None]
    judge(other, take, "0.1")
    judge(first, tone(take, hz=220), "0.1")
    assert (first.asked, second.asked, other.asked) == ([["0.1", "?"], ["0.1"]], [["0.2", "?"]], [["0.1"]])


def test_the_cache_drops_what_was_used_longest_ago():
    cache = Cache(2)
    cache.put("a", 1)
    cache.put("b", 2)
    cache.get("a")
    cache.put("c", 3)
    assert [cache.get(key) for key in "abc"] == [1, None, 3]


def test_a_file_is_decoded_once_and_not_at_all_when_cached(take, monkeypatch):
    reads, read = [], base.read
    monkeypatch.setattr(base, "read", lambda path: reads.append(path) or read(path))
    listener = Talker(listener_feedback=True)
    assert judge(listener, take, "0.1", "0.2") == judge(listener, take, "0.1", "0.2")
    assert (len(reads), len(listener.told)) == (1, 2)


def test_negative_items_ask_whether_the_thing_is_absent():
    question = Scripted().question
    assert question(Item(text="no drums", type="negative")).endswith("absent: no drums")
    assert question(Item(text="drumless", check=Instrument(name="drums", present=False))).endswith("absent: drumless")
    assert question(Item(text="{{ drums }}", check=Instrument(name="drums"))).endswith("Wish: {{ drums }}")


def test_a_users_template_is_used_and_a_broken_one_is_found_early(tmp_path):
    template = tmp_path / "listener_question.j2"
    template.write_text("Is it {{ text }}?")
    assert Scripted(prompts=tmp_path).question(Item(text="calm")) == "Is it calm?"
    template.write_text("{% if negative %}{{ wish }}{% endif %}")
    with pytest.raises(ConfigError, match="It gets: text, type, negative"):
        Scripted(prompts=tmp_path).check()


def test_only_the_lowest_failing_items_are_described_and_briefly(take):
    verdicts = judge(Talker(listener_feedback=True), take, "0.5", "0.1", "0.9", "0.3", "0.2")
    assert ["a slow waltz" in each.evidence for each in verdicts] == [False, True, False, True, True]
    assert len(verdicts[1].evidence.partition("hears: ")[2]) == base.MAX_DESCRIPTION_CHARACTERS
    assert "hears" not in judge(Talker(listener_feedback=True), take, "0.9")[0].evidence
    assert "hears" not in judge(Talker(), take, "0.1")[0].evidence


def test_a_model_that_cannot_talk_says_nothing(take):
    assert Scripted().say(take, "Describe it.", 10) is None
    assert "hears" not in judge(Scripted(listener_feedback=True), take, "0.1")[0].evidence
