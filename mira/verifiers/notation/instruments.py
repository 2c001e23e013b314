"""Whether a score has an instrument, as far as its programs, voice names and lyrics can show."""

import re

from mira.core.checks import Instrument
from mira.core.verdict import Verdict
from mira.lexicon import instruments as lexicon
from mira.score.model import Score, Voice

# The whole name, since a "tenor sax" does not sing and "Voice 2" is only a label.
_SINGER = re.compile(
    r"(?:(?:lead|backing|solo|male|female) )?"
    r"(?:voice|(?:vocals?|vocalist|singer|(?:mezzo[- ])?soprano|mezzo|(?:contr)?alto|(?:counter)?tenor|baritone)"
    r"s?(?: ?(?:[0-9]|i{1,3}))?)",
    re.IGNORECASE,
)


def judge_instrument(score: Score, check: Instrument) -> Verdict:
    voices = {
        f"voice {place} ({voice.name})" if voice.name else f"voice {place}": voice
        for place, voice in enumerate(score.voices, 1)
        if any(note.pitches for bar in voice.bars for note in bar.notes)
    }
    voices |= {f"{voice.name or 'playback directive'} {place}": voice for place, voice in enumerate(score.backing, 1)}
    if not any(map(_is_known, voices.values())):
        return Verdict.unchecked("the score names no instruments")
    answers = {label: _plays(voice, check.name) for label, voice in voices.items()}
    if found := next((label for label, answer in answers.items() if answer), None):
        return Verdict.measured(check.present, f"{check.name} in {found}")
    if doubtful := next((label for label, answer in answers.items() if answer is None), None):
        return Verdict.unchecked(f"the score cannot show whether {doubtful} is {check.name}")
    return Verdict.measured(not check.present, f"no voice is {check.name}")


def _plays(voice: Voice, name: str) -> bool | None:
    entry = lexicon.lookup(name)
    if entry and entry.name == "vocals" and _sings(voice):
        return True
    drum_keys = {pitch.midi for bar in voice.bars if voice.percussion for note in bar.notes for pitch in note.pitches}
    return lexicon.plays(
        name, program=voice.program, percussion=voice.percussion, drum_keys=drum_keys, voice_name=_real_name(voice)
    )


def _sings(voice: Voice) -> bool:
    return voice.has_lyrics or bool(_SINGER.fullmatch(voice.name))


def _is_known(voice: Voice) -> bool:
    return voice.program is not None or voice.percussion or _sings(voice) or bool(lexicon.find(_real_name(voice)))


def _real_name(voice: Voice) -> str:
    """The voice's name, unless it only counts the voices."""
    return "" if re.fullmatch(r"(?i)voice ?(?:[0-9]+|i{1,3}|iv)", voice.name) else voice.name
