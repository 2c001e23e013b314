"""Checks of the whole piece: key, meter and length (MusicRLVR, appendix C.1), tempo and duration."""

from collections import defaultdict
from fractions import Fraction
from itertools import takewhile

from mira.core.checks import Duration, Key, Length, Meter, Tempo
from mira.core.pitch import Pitch
from mira.core.verdict import Verdict
from mira.core.wording import and_more, count
from mira.score.key_analysis import bass_bears_out, why_not_in_key
from mira.score.model import Metronome, Score, TimeSignature
from mira.score.timeline import playing_seconds
from mira.score.upbeats import Barring

# Keeps a value that is exactly on the edge of its window from failing through floating-point rounding.
_EPSILON = 1e-9


def judge_key(score: Score, check: Key) -> Verdict:
    """The written key must be the one asked for, and the notes must bear it out, since a header alone is cheap."""
    written = next((voice.bars[0].key for voice in score.voices if voice.bars and not voice.percussion), None)
    if written is None:
        return Verdict.measured(False, "no key is written")
    same_tonic = Pitch.parse(check.tonic or written.tonic).pitch_class == Pitch.parse(written.tonic).pitch_class
    verb = "taken to be" if score.key_is_inferred else "sounds" if score.melody.transposition % 12 else "written"
    found = f"{verb} in {written}"
    if not same_tonic or written.mode != check.mode:
        return Verdict.measured(False, f"{found}, not {check}")
    if (doubt := why_not_in_key(score, written)) and not bass_bears_out(score, written):
        return Verdict.measured(False, f"{found}, but {doubt}")
    return Verdict.measured(
        True, f"the notes are in {written}" if score.key_is_inferred else f"{found}, and the notes agree"
    )


def judge_meter(score: Score, check: Meter) -> Verdict:
    wanted, barring = TimeSignature.parse(check.signature), Barring.of_score(score, pickup=check.pickup)
    faults = []
    for place, voice in enumerate(score.voices, 1):
        of_voice = f" of {voice.name or f'voice {place}'}" if place > 1 else ""
        for index, bar in enumerate(voice.bars):
            where = f"bar {index + 1}{of_voice}"
            if bar.meter != wanted:
                return Verdict.measured(False, f"{where} is in {bar.meter or 'free time'}, not {wanted}")
            if (span := barring.span(index, bar)) and bar.quarters != span:
                faults.append(f"{where} holds {_fill(bar.quarters, wanted)}, not {_fill(span, wanted)}")
    if faults:
        return Verdict.measured(False, faults[0] + and_more(faults))
    bars = count(barring.count, "bar" if barring.short - barring.upbeats else "full bar")
    return Verdict.measured(True, f"{bars} of {wanted}{_after_pickup(barring)}")


def judge_length(score: Score, check: Length) -> Verdict:
    barring = Barring.of_score(score, pickup=check.pickup)
    found, bars = count(barring.count, "bar"), barring.bars
    if any(bar.repeats for bar in score.melody.bars):
        found += " as written"
    found += _after_pickup(barring)
    for index, bar in ((0, bars[0]), (len(bars) - 1, bars[-1])) if bars else ():
        if bar.meter and bar.quarters != barring.span(index, bar):
            fault = f"bar {index + 1} holds {_fill(bar.quarters, bar.meter)}, not {bar.meter}"
            return Verdict.measured(False, f"{found}, and {fault}")
    if barring.count != check.bars:
        return Verdict.measured(False, f"{found}, not {check.bars}")
    return Verdict.measured(True, found)


def judge_tempo(score: Score, check: Tempo) -> Verdict:
    """The tempo that holds for the most bars is judged, so that a slow introduction or close does not decide."""
    spans: defaultdict[tuple[Metronome, float], int] = defaultdict(int)
    for bar in score.melody.bars:
        if bar.tempo and (bpm := bar.felt_bpm):
            spans[bar.tempo, bpm] += 1
    if not spans:
        return Verdict.unchecked("the score has no metronome mark")
    mark, felt_bpm = max(spans, key=spans.__getitem__)
    evidence = f"marked {mark.bpm:g} BPM"
    if abs(felt_bpm - mark.bpm) > _EPSILON:
        evidence = f"marked {mark.beat / 4}={mark.bpm:g}, felt as {felt_bpm:.4g} BPM"
    if len(spans) > 1:
        evidence += f" for {spans[mark, felt_bpm]} of {len(score.melody.bars)} bars"
    passed = any(abs(bpm - check.bpm) <= check.slack + _EPSILON for bpm in (felt_bpm, mark.bpm))
    return _observed(felt_bpm, passed, evidence if passed else f"{evidence}, not {check}")


def judge_duration(score: Score, check: Duration) -> Verdict:
    seconds = playing_seconds(score)
    if seconds is None and score.melody.bars[0].tempo is None:
        return Verdict.unchecked("the score does not open with a metronome mark")
    if seconds is None:
        return Verdict.unchecked("a da capo or dal segno leaves the length open")
    if abs(seconds - check.seconds) > check.slack:
        # Nobody hears where in its closing rests a piece ends.
        seconds = min(seconds, max(check.seconds, seconds - _closing_rest_s(score)))
    evidence = f"plays for {round(seconds, 1):g} s"
    passed = abs(seconds - check.seconds) <= check.slack + _EPSILON
    return _observed(seconds, passed, evidence if passed else f"{evidence}, not {check.seconds:g}")


def _closing_rest_s(score: Score) -> float:
    """How much of the last bar is left when every voice has fallen silent."""
    closes = [voice.bars[-1] for voice in score.voices if len(voice.bars) == score.bar_count]
    if score.order or closes[0].tempo is None:
        return 0.0
    rests = (sum(note.quarters for note in takewhile(lambda note: not note.pitches, bar.notes[::-1])) for bar in closes)
    return 60 * float(min(rests)) / closes[0].tempo.quarters_per_minute


def _observed(value: float, passed: bool, evidence: str) -> Verdict:
    return Verdict.measured(passed, evidence).model_copy(update={"observed": value})


def _fill(quarters: Fraction, meter: TimeSignature) -> str:
    """A length in the meter's own units, such as "5/8"."""
    units = quarters * Fraction(meter.unit, 4)
    return f"{units.numerator}/{units.denominator * meter.unit}"


def _after_pickup(barring: Barring) -> str:
    if 0 in barring.upbeats and (meter := barring.bars[0].meter):
        return f" after a pickup of {_fill(barring.bars[0].quarters, meter)}"
    return ""
