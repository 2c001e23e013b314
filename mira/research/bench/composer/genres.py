"""Whether the `tags` verifier's tagger tells the pieces of each genre from the others."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from mira import audio
from mira.core.settings import Settings
from mira.research.bench.composer.requests import GENRES
from mira.verifiers.tags.musicnn import Tagger, fetch_weights
from mira.verifiers.tags.scores import take_score
from mira.verifiers.tags.vocabulary import qualities


def genre_scores(recordings: Sequence[Path]) -> list[dict[str, float]]:
    """For each recording, the verifier's score on every genre."""
    tagger = Tagger.load(fetch_weights(Settings.load()))
    heard = (tagger.hear(audio.read(path)) for path in recordings)
    return [{genre: take_score(qualities()[name], tags) for genre, name in GENRES.items()} for tags in heard]


def genre_aucs(asked: Sequence[str], scores: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """For each genre, the chance that a piece asked in it outranks, on that genre, a piece asked in another."""
    aucs = {}
    for genre in dict.fromkeys(asked):
        own = [score[genre] for name, score in zip(asked, scores, strict=True) if name == genre]
        others = [score[genre] for name, score in zip(asked, scores, strict=True) if name != genre]
        aucs[genre] = fmean((one > other) + (one == other) / 2 for one in own for other in others)
    return aucs
