"""The benchmark's takes, and its figures beside those of people's music."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import quantiles

from mido import KeySignatureError

from mira.backends.composer import Composer
from mira.composer.piece import compose
from mira.core.backend import Job
from mira.core.errors import InputError
from mira.core.planner import Brief
from mira.core.record import Record
from mira.planning.rules import RulesPlanner
from mira.research.bench.composer.genres import genre_aucs, genre_scores
from mira.research.bench.composer.measures import MEASURES, template
from mira.research.bench.composer.requests import Request, genre_requests, variety_requests
from mira.research.bench.composer.tunes import Tune, read_tune
from mira.research.bench.constraints.corpus import human_tunes
from mira.score.midi import to_midi
from mira.score.model import Score

_CORPORA = ("oneills1850", "ryansMammoth", "essenFolksong")
_TUNES_A_CORPUS = 200
_FEWEST_TO_COMPARE = 10


class Spread(Record):
    """The 10th, 50th and 90th percentiles."""

    low: float
    median: float
    high: float


class Variety(Record):
    """The figures of one set of tunes."""

    tunes: int
    commonest_template: str
    template_share: float
    measures: dict[str, Spread]


class Report(Record):
    variety: dict[str, Variety]
    genre_aucs: dict[str, float]
    """Empty if the genres were not heard."""


def report(folder: Path, *, arrangements: Path | None, genres: bool, on_start: Callable[[str], None]) -> Report:
    """Takes are kept in `folder`, each under its seed, and those that are there already are measured as they are."""
    played = _arrangements(arrangements) if arrangements else []
    made: dict[str, list[Tune | None]] = {"tunes": [], "bands": []}
    for request in variety_requests():
        on_start(request.text)
        made[request.group].append(read_tune(_take(request, folder, "take.mid").read_bytes(), first_part=True))
    on_start("Reading music21's corpus")
    corpus = [voice for name in _CORPORA for voice in human_tunes(name, _TUNES_A_CORPUS)]
    sets = {
        "all pieces": [*made["tunes"], *made["bands"]],
        "tunes": made["tunes"],
        "music21's corpus": [read_tune(to_midi(Score((voice,))), first_part=True) for voice in corpus],
        "bands": made["bands"],
        "arrangements": played,
    }
    requests = genre_requests() if genres else []
    recordings = []
    for request in requests:
        on_start(request.text)
        recordings.append(_take(request, folder, "take.wav"))
    on_start("Hearing the genres")
    return Report(
        variety={name: variety(filter(None, tunes)) for name, tunes in sets.items() if tunes},
        genre_aucs=genre_aucs([request.group for request in requests], genre_scores(recordings)) if genres else {},
    )


def variety(tunes: Iterable[Tune]) -> Variety:
    read = list(tunes)
    ((commonest, count),) = Counter(map(template, read)).most_common(1)
    return Variety(
        tunes=len(read),
        commonest_template=str(commonest),
        template_share=count / len(read),
        measures={name: _spread([measure(tune) for tune in read]) for name, measure in MEASURES.items()},
    )


def _spread(values: Sequence[float]) -> Spread:
    low, median, high = quantiles(values, n=10, method="inclusive")[::4]
    return Spread(low=low, median=median, high=high)


def _take(request: Request, folder: Path, file_name: str) -> Path:
    path = folder / str(request.seed) / file_name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = RulesPlanner().plan(Brief(request=request.text, tools=False), Composer.info).draft
        if path.suffix == ".mid":
            path.write_bytes(to_midi(compose(draft.prompt, draft.controls, request.seed)))
        else:
            Composer().generate(
                Job(prompt=draft.prompt, controls=draft.controls, seed=request.seed, folder=path.parent)
            )
    return path


def _arrangements(folder: Path) -> list[Tune | None]:
    """The tunes of the files that can be read."""
    tunes = []
    for path in sorted(folder.rglob("*.mid")):
        with suppress(OSError, EOFError, ValueError, KeySignatureError):
            tunes.append(read_tune(path.read_bytes(), first_part=False))
    if sum(tune is not None for tune in tunes) < _FEWEST_TO_COMPARE:
        raise InputError(f"{folder} needs at least {_FEWEST_TO_COMPARE} readable .mid files that have a tune.")
    return tunes
