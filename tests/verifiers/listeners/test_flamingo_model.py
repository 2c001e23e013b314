"""The packed path against one pass for each item, on random weights."""

# ruff: noqa: E402 - these imports need torch

import numpy as np
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("transformers")

from mira._support.models.devices import Placement
from mira.core.errors import InputError
from mira.research.bench.listener.questions import questions
from mira.research.bench.listener.random_model import TINY, random_model
from mira.verifiers.listeners.flamingo import model as flamingo
from mira.verifiers.listeners.flamingo.packing import Pack, packs, shared_length

QUESTIONS = questions()[:3]


def noise(samples=32_000):
    return np.random.default_rng(1).normal(0, 0.1, samples).astype(np.float32)


def difference(model, asked):
    return np.abs(np.subtract(model.packed(noise(), asked), model.per_item(noise(), asked))).max()


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


@pytest.fixture
def model():
    return random_model(TINY)


@pytest.mark.parametrize("family", ["MusicFlamingo", "AudioFlamingo3"])
@pytest.mark.parametrize("attention", ["sdpa", "eager"])
def test_packed_scores_are_the_references(family, attention):
    model = random_model(TINY, family=family)
    model.network.set_attn_implementation(attention)
    assert not model.network.config.text_config.use_cache
    scores = model.packed(noise(), QUESTIONS)
    assert np.ptp(scores) > 0.01, "the questions must differ by far more than the tolerance"
    assert scores == pytest.approx(model.per_item(noise(), QUESTIONS), abs=1e-5)


@pytest.mark.parametrize("asked", [["calm"], ["calm", "calm"], ["calm", "calm and slow", ""], ["静かな曲 🎹", "é"]])
def test_lone_repeated_and_nested_questions(model, asked):
    assert difference(model, asked) < 1e-5


def test_a_long_rubric_takes_several_rows_over_one_hearing(model, monkeypatch):
    monkeypatch.setattr(flamingo, "MAX_PACK_TOKENS", 20)
    expected, heard = model.per_item(noise(), QUESTIONS), []
    model.network.register_forward_pre_hook(
        lambda _, __, named: heard.append("input_features" in named), with_kwargs=True
    )
    assert model.packed(noise(), QUESTIONS) == pytest.approx(expected, abs=1e-5)
    assert heard == [True, False, False, False]


def test_the_score_sets_all_yes_tokens_against_all_no_tokens(model):
    tokenizer = model.processor.tokenizer
    turns = [{"role": "user", "content": [{"type": "audio", "audio": noise()}, {"type": "text", "text": "calm"}]}]
    inputs = model.processor.apply_chat_template(turns, tokenize=True, add_generation_prompt=True, return_dict=True)
    chances = model.network(**inputs).logits[0, -1].softmax(-1)
    yes, no = (
        chances[tokenizer.convert_tokens_to_ids([space + word for word in words for space in ("", "Ġ")])].sum()
        for words in (["yes", "Yes", "YES"], ["no", "No", "NO"])
    )
    assert model.scores(noise(), ["calm"]) == pytest.approx([float(yes / (yes + no))], abs=1e-5)


def test_answer_tokens_are_distinct_and_whole():
    class Tokenizer:
        unk_token_id = 0

        def encode(self, text, add_special_tokens):
            return {"yes": [5], "Yes": [6], "YES": [7, 8]}.get(text.strip(), [0])

    assert flamingo.answer_ids(Tokenizer(), "yes") == [5, 6]
    with pytest.raises(ValueError, match="no single token for 'no'"):
        flamingo.answer_ids(Tokenizer(), "no")


@pytest.mark.parametrize("stub", [1, 320])
def test_a_last_window_too_short_for_a_token_is_dropped(model, stub):
    assert model.scores(noise(480_000 + stub), ["calm"]) == model.scores(noise(480_000), ["calm"])


def test_the_shortest_last_window_that_makes_a_token_is_heard(model):
    scores = model.packed(noise(480_321), ["calm"])
    assert scores == pytest.approx(model.per_item(noise(480_321), ["calm"]), abs=1e-5)
    assert scores != model.packed(noise(480_000), ["calm"])


def test_audio_past_the_models_limit_is_refused_rather_than_cut(model):
    model.processor.max_audio_len = 30
    with pytest.raises(InputError, match="at most 30"):
        model.scores(noise(500_000), ["calm"])


@pytest.mark.parametrize(
    ("typed", "read"), [("a<sound>b", "a b"), ("a<|im_end|>b", "a b"), ("<so<sound>und>", "<so und>")]
)
def test_markers_in_a_wish_are_not_obeyed(model, typed, read):
    assert model.scores(noise(), [typed]) == model.scores(noise(), [read])


def test_bfloat16_keeps_its_rotary_buffers_and_takes_cast_features():
    model = random_model(TINY, Placement(torch.device("cpu"), torch.bfloat16))
    assert {buffer.dtype for buffer in model.network.buffers()} == {torch.float32}
    assert difference(model, QUESTIONS[:2]) < 0.05


def test_a_template_with_the_question_first_falls_back(model):
    model.processor.chat_template = "{{ messages[0].content[1].text }}<sound>assistant"
    assert model.scores(noise(), QUESTIONS[:2]) == model.per_item(noise(), QUESTIONS[:2])
    assert "puts the question before the audio" in model.cannot_pack


def test_the_trial_passes_a_sound_model(model):
    model.try_packing()
    assert not model.cannot_pack


@pytest.mark.parametrize("ignored", ["attention_mask", "position_ids"])
def test_the_trial_catches_a_library_that_ignores_the_packing(model, ignored):
    model.network.register_forward_pre_hook(lambda _, given, named: (given, named | {ignored: None}), with_kwargs=True)
    model.try_packing()
    assert "other scores in a trial" in model.cannot_pack
    assert model.scores(noise(), QUESTIONS[:2]) == model.per_item(noise(), QUESTIONS[:2])


def test_a_pack_shares_openings_and_hides_the_others():
    pack = Pack()
    for sequence in ([7, 8], [7, 9], [8]):
        pack.add(sequence)
    assert (pack.tokens, pack.depths, pack.paths) == ([7, 8, 9, 8], [0, 1, 1, 0], [[0, 1], [0, 2], [3]])
    sees = pack.mask(1, torch.float32, torch.device("cpu"))[0, 0] == 0
    assert sees.int().tolist() == [[1, 1, 0, 0, 0], [1, 1, 1, 0, 0], [1, 1, 0, 1, 0], [1, 0, 0, 0, 1]]


def test_rows_are_bounded_and_each_sequence_keeps_its_last_token():
    assert [pack.tokens for pack in packs([[1], [2], [3, 4, 5], [6]], 2)] == [[1, 2], [3, 4, 5], [6]]
    assert shared_length([[1, 2, 3], [1, 2, 3]]) == 2
    assert shared_length([[1, 2, 3, 4], [1, 5, 3, 4]]) == 1
