"""The user's own material in a rubric: a theme, and words to set under the tune."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import get_args

from mira.core.backend import BackendInfo
from mira.core.checks import Lyrics, Mode
from mira.core.checks.material import Tune, Underlay
from mira.core.errors import InputError
from mira.core.pitch import Tonality
from mira.core.planner import Brief
from mira.core.rubric import Item, items_for
from mira.core.wording import count
from mira.lexicon.syllables import lines_of
from mira.score.files import SCORE_KINDS, read_score
from mira.score.key_analysis import pitch_class_weights, share_in_key
from mira.score.model import Score
from mira.score.signatures import inferred_key, with_opening_key
from mira.score.tunes import melody_of, top_line, tune_of

_FEWEST_NOTES = 4
_MOST_NOTES = 2000
_MOST_ACCIDENTALS = 7
_BENEFIT_OF_DOUBT = 0.05
"""Another mode has to hold this much more of a theme than the written one does."""
_SETTLED_BY = {
    "tune": {"structure", "length", "range", "final", "rhythm", "leap"},
    "chords": {"key"},
    "underlay": {"structure", "rhythm"},
}
"""The kinds of check that a style may no longer imply, once there is such material."""


def with_material(items: Sequence[Item], brief: Brief, backend: BackendInfo) -> list[Item]:
    """The items with the brief's theme, and with their lyrics as words in the score if the backend writes those.

    Raises:
        InputError: the theme is no tune, or the backend cannot take one.
    """
    checks: list[Tune | Underlay] = []
    if brief.theme:
        require_themes(backend)
        checks.append(read_theme(brief.theme))
    if "underlay" in backend.controls and not brief.rubric:
        sung = (item.check.text for item in items if isinstance(item.check, Lyrics))
        checks += [Underlay(text=text) for text in sung if lines_of(text)]
    kept = [item for item in items if not (brief.theme and isinstance(item.check, Tune))]
    return [*kept, *items_for(checks)]


def left_open(implied: Iterable[Item], stated: Sequence[Item]) -> list[Item]:
    """The implied items that the user's own material has not settled."""
    settled = {kind for item in stated if item.check for kind in _SETTLED_BY.get(item.check.kind, ())}
    return [item for item in implied if not (item.check and item.check.kind in settled)]


def require_themes(backend: BackendInfo) -> None:
    if "tune" not in backend.controls:
        raise InputError(
            f"The {backend.name} backend cannot build on a given theme. "
            "Leave the theme out, or use a backend that writes a score, such as composer."
        )


def read_theme(path: Path) -> Tune:
    """The melody of a score file, and of a tunebook its first.

    Raises:
        InputError: the file is no score, or has too few or too many notes for a theme.
    """
    if (kind := SCORE_KINDS.get(path.suffix.lower())) is None:
        raise InputError(f"The theme must be an ABC, MIDI or MusicXML file or a run's folder, and {path.name} is not.")
    score = read_score(path, kind)
    melody = melody_of(score)
    notes = len(top_line(melody)) if melody else 0
    if melody is None or not _FEWEST_NOTES <= notes <= _MOST_NOTES:
        raise InputError(
            f"The melody of {path.name} has {count(notes, 'note')}. "
            f"Give a theme of {_FEWEST_NOTES} to {_MOST_NOTES:,} notes in the first part."
        )
    alone = Score((melody,), score.title, score.order)
    if (key := melody.bars[0].key) and kind == "abc":
        alone = with_opening_key(alone, _real_key(score, key))
    return tune_of(alone, name=f'"{score.title[:80]}"' if score.title else "")


def _real_key(score: Score, written: Tonality) -> Tonality:
    """A change of mode has to know it. People write K:G over a tune in E minor, or make G minor with accidentals."""
    heard = inferred_key(score, written.sharps) if written.mode == "major" else None
    key, weights = heard if heard and heard.mode == "minor" else written, pitch_class_weights(score)
    others = (Tonality(key.tonic, mode) for mode in get_args(Mode))
    playable = [each for each in others if abs(each.sharps) <= _MOST_ACCIDENTALS]
    return max(
        [key, *playable], key=lambda each: share_in_key(weights, each) + (_BENEFIT_OF_DOUBT if each == key else 0)
    )
