"""The tags of a delivered file. They hold only what is written in its score, or was asked for and found."""

import textwrap
from collections.abc import Mapping

from mira.audio.tagging import Tags
from mira.core.checks import Key
from mira.core.controls import Controls
from mira.core.planner import Brief
from mira.core.rubric import Rubric
from mira.core.verdict import Verdict
from mira.score.model import Score

_TITLE_CHARACTERS = 80


def tags_for(brief: Brief, rubric: Rubric, verdicts: Mapping[str, Verdict], score: Score | None) -> Tags:
    title = brief.source.stem if brief.source else textwrap.shorten(brief.request, _TITLE_CHARACTERS, placeholder="…")
    met = {item.whole_check.kind: item for item in rubric.items if item.whole_check and verdicts[item.id].passed}
    key = Controls.of(item.whole_check for item in met.values() if item.whole_check).key
    bpm = verdicts[met["tempo"].id].observed if "tempo" in met else None
    if score and score.melody.bars:
        first = score.melody.bars[0]
        title, bpm = score.title or title, first.felt_bpm
        key = Key.model_validate({"tonic": first.key.tonic, "mode": first.key.mode}) if first.key else key
    return Tags(title=title, request=brief.request, bpm=bpm, key=key)
