"""How many bars of a score make a length of time."""

from math import floor

from mira.core.checks import MAX_BARS, Duration, Length, Tempo
from mira.score.model import Score
from mira.score.timeline import played_bars, playing_seconds

RING_S = 2.0
"""How long a last chord can ring on after its bar."""
RELEASE_S = 0.4
"""The last chord is let go this long before the time is up, so that it can die away."""


def is_exact(duration: Duration | None) -> bool:
    """Whether the audio has to have this very length, which whole bars seldom give."""
    return duration is not None and duration.tolerance == 0


def bars_lasting(score: Score, duration: Duration, tempo: Tempo | None = None) -> Length | None:
    """The bars that come nearest to `duration`, at `tempo` or else its own. None if it has no tempo or is right."""
    seconds, bpm = playing_seconds(score), score.melody.bars[0].felt_bpm
    if not (seconds and bpm):
        return None
    seconds *= bpm / tempo.bpm if tempo else 1
    if abs(seconds - duration.seconds) <= duration.slack:
        return None
    played = sum(bar.quarters for bar in played_bars(score.melody, score.order))
    meter = score.melody.bars[0].meter
    bar = meter.quarters if meter else score.melody.bars[0].quarters
    bars = (duration.seconds / seconds * played - score.pickup) / bar
    # An exact length is filled by the last chord as it rings on, or else ends within the last bar.
    whole = floor(bars) + (bars % 1 * bar / played * seconds > RING_S) if is_exact(duration) else round(bars)
    return Length(bars=min(max(1, whole), MAX_BARS))
