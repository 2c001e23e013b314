"""Write the `tags` verifier's calibration.toml from tables of clips, wishes and answers.

python -m tests.verifiers.tags.calibrate CACHE TABLE... > calibration.toml

CACHE is a folder that keeps what the tagger heard.

The tagger's outputs are not probabilities, so each quality gets a scale of its own. Its centre lies midway between the
medians of the yes and the no clips or, without enough labels, where a fifth of all clips score higher. Only a voice or
a genre that is told apart reliably gets a band, outside which it can pass or fail.

The kept table was written from the tuning tables of tests.research.bench.hearing.public_sets, without raising soft
passages. A slightly different cut or level can move its last digits.
"""

import csv
import sys
from collections import defaultdict
from math import log
from pathlib import Path

import numpy as np

from mira.core.rubric import Item
from mira.verifiers.tags.reading import read_item
from mira.verifiers.tags.scores import patches_with, take_score
from mira.verifiers.tags.vocabulary import qualities
from tests.research.bench.hearing.public_sets import SHARED
from tests.verifiers.tags.cached import hear

FEW, ENOUGH = 5, 10
"""How many clips of each answer it takes to fit a quality, and to let it pass."""
USEFUL_AUC, RELIABLE_AUC = 0.75, 0.93
VOICE_BAND = log(1.5)
CHOIR = {"centre": log(0.1), "slope": 1.0, "absent_below": log(0.002), "present_above": log(0.35)}
"""No table has labels for a choir, so these are set by judgement, and wide apart."""


def read_answers(tables):
    """Every clip, each quality's answers by clip, and the qualities that some wish names exactly."""
    clips, answers, named = set(), defaultdict(dict), set()
    for table in tables:
        with table.open(encoding="utf-8") as file:
            rows = [row for row in csv.DictReader(file) if SHARED.resolve() not in Path(row["clip"]).parents]
        for row in rows:
            clips.add(row["clip"])
            for (clause,) in read_item(Item(text=row["wish"])).choices:
                for claim in clause.claims:
                    # A piece with no violin may still have strings.
                    if claim.sufficient or not claim.necessary:
                        answers[claim.quality.name][row["clip"]] = row["answer"] == "yes"
                    if claim.sufficient:
                        named.add(claim.quality.name)
    return sorted(clips), answers, named


def calibrate(quality, scores, answers, *, named):
    """The fields of a Calibration, and a note of what they rest on."""
    every = np.array(list(scores.values()))
    yes, no = (np.array([scores[clip] for clip in answers if answers[clip] == side]) for side in (True, False))
    auc = np.mean(yes[:, None] > no) if min(len(yes), len(no)) >= FEW else 0
    if auc < USEFUL_AUC:
        return {"centre": np.quantile(every, 0.8), "slope": 1.5 / every.std()}, "from the spread of all clips"
    centre, variance = (np.median(yes) + np.median(no)) / 2, (yes.var() + no.var()) / 2
    fields = {"centre": centre, "slope": min((yes.mean() - no.mean()) / variance, 3 / every.std())}
    if named and auc >= RELIABLE_AUC and quality.kind == "voice":
        fields |= {"absent_below": centre - VOICE_BAND, "present_above": centre + VOICE_BAND}
    elif named and auc >= RELIABLE_AUC and quality.kind == "genre":
        fields |= genre_band(centre, yes, no, [score for clip, score in scores.items() if not answers.get(clip)])
    return fields, f"{len(yes)} yes, {len(no)} no, AUC {auc:.2f}"


def genre_band(centre, yes, no, others):
    """`others` includes the neighbouring genres, of which the tables say nothing."""
    if len(yes) < ENOUGH:
        return {"absent_below": np.median(no)}
    return {
        "absent_below": min(np.quantile(yes, 0.05) - 0.5, (centre + np.median(no)) / 2),
        "present_above": max(np.quantile(others, 0.98), np.quantile(yes, 0.25)),
    }


def main(cache, *tables):
    clips, answers, named = read_answers(tables)
    heard = {clip: hear(clip, cache) for clip in clips}
    print(
        f"# Written by tests/verifiers/tags/calibrate.py from {len(clips)} clips. The fields are those of Calibration."
    )
    centres = {}
    for name, quality in qualities().items():
        if not quality.tags:
            continue
        parts = heard
        if broader := quality.within:
            parts = {clip: patches_with(qualities()[broader], heard[clip], centres[broader]) for clip in clips}
        scores = {clip: take_score(quality, part) for clip, part in parts.items()}
        fields, note = calibrate(quality, scores, answers[name], named=name in named)
        if name == "choir":
            fields, note = CHOIR, "set by judgement"
        centres[name] = fields["centre"]
        print(f'"{name}" = {{ {", ".join(f"{key} = {value:.2f}" for key, value in fields.items())} }}  # {note}')


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
