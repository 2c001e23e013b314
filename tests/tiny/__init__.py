"""Tiny checkpoints with random weights, saved as the real ones are. They make noise, and test only the wiring."""

import pytest

_WORDS = "# Instruction Fill the audio semantic mask based on given conditions:\n\n# Caption Metas\n- bpm: N/A"
_MORE_WORDS = "- timesignature: keyscale: duration: seconds major minor a calm piano tune"


def tokenizer():
    """Byte-level BPE that knows ACE-Step's template. Any other text costs up to a token a byte."""
    from tokenizers import ByteLevelBPETokenizer
    from transformers import PreTrainedTokenizerFast

    trained = ByteLevelBPETokenizer()
    trained.train_from_iterator(
        [_WORDS, _MORE_WORDS], min_frequency=1, show_progress=False, special_tokens=["<|endoftext|>"]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=trained._tokenizer, pad_token="<|endoftext|>", eos_token="<|endoftext|>"
    )


def save_ace_step(folder, *, turbo=True):
    """A folder for MIRA_ACE_STEP_LOCAL_MODEL. Skips the test without the `models` extra."""
    torch = pytest.importorskip("torch")
    diffusers = pytest.importorskip("diffusers")
    from transformers import Qwen3Config, Qwen3Model

    torch.manual_seed(0)
    words = tokenizer()
    size = {
        "hidden_size": 16,
        "intermediate_size": 32,
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "head_dim": 8,
    }
    diffusers.AceStepPipeline(
        transformer=diffusers.AceStepTransformer1DModel(
            **size,
            sliding_window=16,
            num_hidden_layers=1,
            in_channels=12,
            audio_acoustic_hidden_dim=4,
            patch_size=2,
            is_turbo=turbo,
        ),
        condition_encoder=diffusers.AceStepConditionEncoder(
            **size,
            sliding_window=16,
            text_hidden_dim=16,
            timbre_hidden_dim=4,
            num_lyric_encoder_hidden_layers=1,
            num_timbre_encoder_hidden_layers=1,
        ),
        # A sixth of the real rate, at the real 25 frames a second, since decoding is most of a tiny take's time.
        vae=diffusers.AutoencoderOobleck(
            encoder_hidden_size=8,
            downsampling_ratios=[4, 8, 10],
            channel_multiples=[1, 1, 1],
            decoder_channels=4,
            decoder_input_channels=4,
            audio_channels=2,
            sampling_rate=8000,
        ),
        text_encoder=Qwen3Model(Qwen3Config(**size, vocab_size=len(words), num_hidden_layers=1)),
        tokenizer=words,
        scheduler=diffusers.FlowMatchEulerDiscreteScheduler(num_train_timesteps=1, shift=1.0),
    ).save_pretrained(folder)
    return folder


def save_musicgen(folder, *, channels=1):
    """A folder for MIRA_MUSICGEN_MODEL. Skips the test without the `models` extra."""
    torch = pytest.importorskip("torch")
    transformers = pytest.importorskip("transformers")

    torch.manual_seed(0)
    words = tokenizer()
    codes = 512  # More than are sampled from, so that the cut to the likeliest is exercised.
    config = transformers.MusicgenConfig(
        text_encoder=transformers.T5Config(
            vocab_size=len(words), d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2
        ).to_dict(),
        audio_encoder=transformers.EncodecConfig(
            sampling_rate=32000,
            upsampling_ratios=[8, 5, 4, 4],
            hidden_size=8,
            num_filters=2,
            codebook_size=codes,
            codebook_dim=8,
            num_lstm_layers=1,
            target_bandwidths=[1.8],
        ).to_dict(),
        decoder=transformers.MusicgenDecoderConfig(
            vocab_size=codes,
            hidden_size=16,
            ffn_dim=32,
            num_hidden_layers=1,
            num_attention_heads=2,
            num_codebooks=4 * channels,
            audio_channels=channels,
            pad_token_id=codes,
            bos_token_id=codes,
        ).to_dict(),
    )
    model = transformers.MusicgenForConditionalGeneration(config)
    model.generation_config.update(
        pad_token_id=codes, bos_token_id=codes, decoder_start_token_id=codes, do_sample=True, max_length=1500
    )
    for layer in model.audio_encoder.quantizer.layers:
        layer.codebook.embed.normal_()  # They start at zero, where every token sounds the same.
    model.save_pretrained(folder)
    features = transformers.EncodecFeatureExtractor(sampling_rate=32000)
    transformers.MusicgenProcessor(features, words).save_pretrained(folder)
    return folder
