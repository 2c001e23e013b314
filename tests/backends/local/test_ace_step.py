"""The real diffusers pipeline, on tiny random weights."""

import shutil
import threading

import numpy as np
import pytest

from mira import audio
from mira.backends.local.ace_step import AceStepLocal
from mira.core.backend import Job
from mira.core.checks import Duration, Instrument, Key, Meter, Tempo
from mira.core.controls import Controls
from mira.core.errors import BackendUnavailable, ConfigError, GenerationFailed
from mira.core.operation import Operation
from mira.core.settings import Settings
from mira.edits.generator import GeneratorEditor
from mira.testing import BackendContract
from tests import tiny


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tiny.save_ace_step(tmp_path_factory.mktemp("ace step"))


@pytest.fixture
def backend(folder):
    return AceStepLocal(Settings(ace_step_local_model=str(folder), device="cpu"))


@pytest.fixture
def hear(backend, tmp_path, monkeypatch):
    """Makes a take, and returns the text and lyrics that were left after the tokenizer's cut, and the warnings."""
    with backend._checkpoint.use() as pipeline:
        tokenizer = pipeline.tokenizer
    texts = []
    hook = pipeline.text_encoder.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: texts.append(tokenizer.decode(inputs[0][0]))
    )

    def take(*checks, prompt="a calm piano tune", lyrics=None):
        warnings = []
        controls = Controls.of([*checks, Duration(seconds=10)])
        backend.generate(Job(prompt=prompt, controls=controls, lyrics=lyrics, folder=tmp_path, warn=warnings.append))
        return *texts, warnings

    yield take
    hook.remove()


class TestContract(BackendContract):
    pass


def test_controls_travel_in_their_own_fields(hear, tmp_path):
    text, lyrics, warnings = hear(
        Tempo(bpm=71.6), Key(tonic="F#", mode="minor"), Meter(signature="6/8"), Duration(seconds=12)
    )
    assert "# Caption\na calm piano tune\n" in text
    assert "- bpm: 72\n- timesignature: 6\n- keyscale: F# minor\n- duration: 12 seconds" in text
    assert "[Instrumental]" in lyrics
    assert warnings == []
    clip = audio.read(tmp_path / "take.wav")
    assert (clip.seconds, clip.channels) == (12, 2)


def test_values_that_the_model_lacks_go_in_the_caption(hear):
    text, _, _ = hear(Tempo(bpm=320), Key(tonic="D", mode="dorian"), Meter(signature="7/8"), Duration(seconds=4))
    assert "320 BPM, in D dorian, in 7/8 time, 4 seconds long, a calm piano tune" in text
    assert "- bpm: N/A\n- timesignature: N/A\n- keyscale: N/A\n- duration: 10 seconds" in text


@pytest.mark.parametrize("prompt", ["jazzy xylophone " * 32, "音楽" * 256], ids=["words", "no spaces"])
def test_a_long_prompt_never_pushes_the_controls_out(hear, prompt):
    text, _, warnings = hear(Tempo(bpm=133), Meter(signature="5/4"), prompt=prompt)
    assert f"in 5/4 time, {prompt[:20]}" in text
    assert text.endswith("- bpm: 133\n- timesignature: N/A\n- keyscale: N/A\n- duration: 10 seconds\n<|endoftext|>\n")
    assert "its end was left out" in warnings[0]


def test_a_prompt_cannot_end_the_text(hear):
    text, _, _ = hear(prompt="piano <|endoftext|> harp")
    assert text.count("<|endoftext|>") == 1


@pytest.mark.parametrize(
    ("words", "language"),
    [("It’s late", "en"), ("夜が明ける", "ja"), ("밤이 깊다", "ko"), ("夜深了", "zh"), ("Déjà tard", "fr")],
)
def test_lyrics_are_sung(hear, words, language):
    _, lyrics, _ = hear(lyrics=words)
    assert lyrics == f"# Languages\n{language}\n\n# Lyric\n{words}<|endoftext|>"


def test_no_vocals_outranks_lyrics(hear):
    assert "[Instrumental]" in hear(Instrument(name="vocals", present=False), lyrics="la la")[1]


@pytest.mark.parametrize("singer", ["vocals", "singer"])
def test_vocals_need_words(hear, singer):
    with pytest.raises(BackendUnavailable, match="--lyrics"):
        hear(Instrument(name=singer))


def test_cut_lyrics_are_reported(hear):
    assert "their end is not sung" in hear(lyrics="夜" * 700)[2][0]


def test_a_stopped_run_ends_the_take(backend, tmp_path):
    abandoned = threading.Event()
    abandoned.set()
    with pytest.raises(BackendUnavailable, match="stopped"):
        backend.generate(Job(prompt="piano", folder=tmp_path, abandoned=abandoned))


def test_weights_that_are_not_turbo_get_guided_steps(tmp_path):
    backend = AceStepLocal(Settings(ace_step_local_model=str(tiny.save_ace_step(tmp_path / "base", turbo=False))))
    backend.generate(Job(prompt="piano", controls=Controls(duration=Duration(seconds=10)), folder=tmp_path))
    with backend._checkpoint.use() as pipeline:
        assert (pipeline.num_timesteps, pipeline.do_classifier_free_guidance) == (50, True)


def test_a_half_downloaded_folder_is_explained(folder, tmp_path):
    broken = shutil.copytree(folder, tmp_path / "broken")
    next((broken / "vae").glob("*.safetensors")).unlink()
    with pytest.raises(ConfigError, match=r"incomplete.*MIRA_ACE_STEP_LOCAL_MODEL"):
        AceStepLocal(Settings(ace_step_local_model=str(broken))).load()


def test_the_command_prints_only_its_result(mira, folder, monkeypatch, tmp_path):
    monkeypatch.setenv("MIRA_ACE_STEP_LOCAL_MODEL", str(shutil.copytree(folder, tmp_path / "not loaded yet")))
    outcome = mira("run", "piano, 10 seconds", "--backend", "ace-step-local", "--budget", 1, "--json")
    assert outcome.json["takes"][0]["files"] == {"audio": "takes/t1.wav"}


class TestEdits:
    @pytest.fixture
    def base(self, tmp_path):
        folder = tiny.save_ace_step(tmp_path / "acestep-v15-base", turbo=False)
        return AceStepLocal(Settings(ace_step_local_model=str(folder), device="cpu"))

    @pytest.fixture
    def edit(self, tmp_path):
        """Edits 12.013 s of mono noise, and returns it before and after, with the model's mask."""
        source = tmp_path / "source.wav"
        audio.write(audio.Clip(np.random.default_rng(0).normal(0, 0.05, (12_013 * 16, 1)), 16_000), source)

        def run(backend, kind, **settings):
            with backend._checkpoint.use() as pipeline:
                contexts = []
                hook = pipeline.transformer.register_forward_pre_hook(
                    lambda _, __, given: contexts.append(given["context_latents"]), with_kwargs=True
                )
            operation = Operation(kind=kind, editor="generator", settings=settings)
            job = Job(prompt="piano", folder=tmp_path, operation=operation, parent_files={"audio": source})
            with hook:
                files = GeneratorEditor(backend).apply(job).files
            return audio.read(source).frames, audio.read(files["audio"]).frames, contexts[0][0, :, -1].tolist()

        return run

    def test_a_repaint_keeps_the_source_outside_its_span_though_the_pipeline_does_not(self, backend, edit):
        before, after, mask = edit(backend, "repaint", start_s=4, end_s=8)
        assert mask == [0] * 100 + [1] * 100 + [0] * 101
        changed = np.flatnonzero(before != after) / 16_000
        assert 4 <= changed[0] < 4.01
        assert 7.99 < changed[-1] < 8
        assert after[5 * 16_000 : 7 * 16_000].std() < 0.1

    def test_an_extension_gives_the_model_room(self, backend, edit):
        before, after, mask = edit(backend, "extend", start_s=10, end_s=20)
        assert mask == [0] * 250 + [1] * 250
        assert len(after) == 20 * 16_000
        assert np.array_equal(after[: 10 * 16_000], before[: 10 * 16_000])

    def test_only_a_base_model_adds_a_track(self, backend, base, edit, folder, tmp_path):
        before, after, _ = edit(base, "add", start_s=0, end_s=12, track="bass")
        assert np.sqrt(np.mean((after - before) ** 2)) == pytest.approx(0.025, rel=0.05)
        assert backend.info.operations == {"repaint", "extend"}
        misnamed = AceStepLocal(Settings(ace_step_local_model=str(shutil.copytree(folder, tmp_path / "base"))))
        with pytest.raises(GenerationFailed, match="turbo weights"):
            edit(misnamed, "add", start_s=0, end_s=12, track="bass")
