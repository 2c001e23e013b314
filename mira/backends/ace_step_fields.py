"""A job in ACE-Step's fields, none of which its server or its pipeline checks."""

import math
import re
from collections.abc import Sequence

from mira.backends.lyrics import sections, words
from mira.core.backend import Job
from mira.core.checks import Check
from mira.core.controls import Controls
from mira.lexicon.languages import sung

MAX_CAPTION_CHARACTERS = 512
MIN_SECONDS, MAX_SECONDS = 10, 600

_DEFAULT_SECONDS = 120
_MIN_BPM, _MAX_BPM = 30, 300
_METERS = {"2/4": "2", "3/4": "3", "4/4": "4", "6/8": "6"}
_FIELD_OF_KIND = {"tempo": "bpm", "key": "key_scale", "meter": "time_signature"}
_CAPTION_TOKENS = 195
"""The model reads 256 tokens: an instruction, the caption, and last the musical values. This leaves them room."""
_LYRICS_TOKENS = 2048


def fields(job: Job, *, thinking: bool = False) -> dict[str, object]:
    """One take, from a fixed seed, of exactly these words."""
    values, lyrics = musical_values(job.controls), words(job)
    if estimate_tokens(lyrics) > _LYRICS_TOKENS:
        job.warn(f"ACE-Step reads {_LYRICS_TOKENS} tokens of lyrics, and may miss the end of these. Shorten them.")
    return {
        "prompt": _caption(job, values),
        "lyrics": lyrics or "[Instrumental]",
        "vocal_language": language(job),
        "audio_duration": _DEFAULT_SECONDS,  # Left out, it makes this much but tells the model 30 s.
        **values,
        "inference_steps": 50,  # Left out, every model gets the 8 to which the server holds turbo anyway.
        "seed": job.seed,
        "use_random_seed": False,
        "batch_size": 1,
        "audio_format": "wav",  # The default, MP3, gives no file where the server lacks ffmpeg.
        "thinking": thinking,
        "use_cot_caption": False,
        "use_cot_language": False,
        "use_format": False,
    }


def musical_values(controls: Controls) -> dict[str, object]:
    """The controls for which the model has a value."""
    values: dict[str, object] = {}
    if duration := controls.duration:
        values["audio_duration"] = min(max(duration.seconds, MIN_SECONDS), MAX_SECONDS)
    if (tempo := controls.tempo) and _MIN_BPM <= tempo.bpm <= _MAX_BPM:
        values["bpm"] = round(tempo.bpm)  # The server drops a float without a word.
    if (key := controls.key) and key.tonic and key.mode in ("major", "minor"):
        values["key_scale"] = f"{key.tonic} {key.mode}"
    if (meter := controls.meter) and meter.signature in _METERS:
        values["time_signature"] = _METERS[meter.signature]
    return values


def estimate_tokens(text: str) -> int:
    """A guess that errs high, since the tokenizer is on the server."""
    pieces = re.findall(r"[A-Za-z]+|\S|\n", text)
    return math.ceil(sum(math.ceil(len(piece) / 6) if piece.isascii() else _tokens_of(piece) for piece in pieces))


def _tokens_of(character: str) -> float:
    return {2: 1, 3: 1.25}.get(len(character.encode(errors="replace")), 3)


def _caption(job: Job, values: dict[str, object]) -> str:
    controls = job.controls
    musical: Sequence[Check] = [check for check in (controls.tempo, controls.key, controls.meter) if check]
    if estimate_tokens(job.prompt) > _CAPTION_TOKENS:
        # The cut takes the fields first, and a shorter caption would lose a wish. So the values go where they last.
        job.warn(
            "The prompt may pass the 256 tokens that ACE-Step reads, so its end may go unheard. "
            "Shorten the request: symbols and other scripts take more tokens than English words."
        )
        captions = (", ".join([*map(str, musical[:count]), job.prompt]) for count in range(len(musical), 0, -1))
        return next((caption for caption in captions if len(caption) <= MAX_CAPTION_CHARACTERS), job.prompt)
    caption = job.prompt
    for check in musical:
        if _FIELD_OF_KIND[check.kind] in values or _is_said(check, caption):
            continue
        longer = f"{caption.rstrip(' .,')}, {check}"
        if len(longer) <= MAX_CAPTION_CHARACTERS and estimate_tokens(longer) <= _CAPTION_TOKENS:
            caption = longer
        else:
            job.warn(f'ACE-Step has no value for "{check}", and the prompt has no room to say it.')
    return caption


def _is_said(check: Check, caption: str) -> bool:
    core = re.sub(r"^(?:in a|in|about) | (?:time|key)$", "", str(check))
    return bool(re.search(rf"(?<!\w){re.escape(core)}(?!\w)", caption, re.IGNORECASE))


def language(job: Job) -> str:
    """The language that the prompt names for the singing, or else that of the lyrics. English is the default."""
    lines = "\n".join(line for section in sections(words(job)) for line in section.lines)
    if not lines:
        return "en"
    return sung.named_in(job.prompt) or sung.detected_in(lines) or ("en" if _is_unaccented(lines) else "unknown")


def _is_unaccented(text: str) -> bool:
    return all(sign.isascii() for sign in text if sign.isalpha())
