"""Measure how well the `tags` verifier tells prompts apart, and how many of MuRA-Bench's items it reaches.

python -m tests.verifiers.tags.accuracy CACHE

CACHE is a folder that keeps what the tagger heard. docs/results.md gives the figures.
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path
from statistics import fmean

import numpy as np

from mira.audio import read
from mira.audio.analysis.recording import Recording
from mira.core.rubric import Rubric
from mira.planning.implied import implied_items
from mira.planning.parser import read_request
from mira.research.bench.mura import data
from mira.search.ranking import rank_key
from mira.verifiers.signal.verifier import SignalVerifier
from mira.verifiers.tags.verifier import TagsVerifier, judge_from_tags
from tests.research.bench.hearing.public_sets import SHARED
from tests.verifiers.tags.cached import hear


def covered(items):
    verifier = TagsVerifier()
    return [item for item in items if verifier.covers(item, {"audio"})]


def auc(own, others):
    return fmean((mine > other) + (mine == other) / 2 for mine in own for other in others)


def print_auc(takes):
    """Each prompt, less its tempo, ranks all the takes as a run would. Only `tags` judges."""
    aucs, close = [], []
    for group, prompt in {take["group"]: take["prompt"] for take in takes}.items():
        request = re.sub(r",? *\d+ bpm", "", prompt, flags=re.IGNORECASE)
        stated = read_request(request)
        items = covered(Rubric(items=(*stated, *implied_items(request, stated))).items)
        keys = [
            rank_key(Rubric(items=items), judge_from_tags(items, take["recording"], take["heard"])) for take in takes
        ]
        ranked = list(zip((take["group"] for take in takes), keys, strict=True))
        own, others = [key for name, key in ranked if name == group], [pair for pair in ranked if pair[0] != group]
        aucs.append(auc(own, [key for _, key in others]))
        close.append(auc(own, [key for name, key in others if name.split("-")[1] == group.split("-")[1]]))
        print(f"{group:22} AUC {aucs[-1]:.2f}, and {close[-1]:.2f} within its genre")
    means = np.random.default_rng(0).choice(aucs, (10_000, len(aucs))).mean(axis=1)
    low, high = np.quantile(means, [0.025, 0.975])
    print(f"Mean AUC {fmean(aucs):.2f} (95% over prompts: {low:.2f} to {high:.2f}), {fmean(close):.2f} within a genre")


def print_reach(name, rubrics, takes):
    """Each item is judged on every take, and counts by the share of takes on which it got each outcome."""
    outcomes = Counter()
    for rubric in rubrics:
        items = covered(rubric)
        outcomes["for signal"] += len(takes) * sum(SignalVerifier().covers(item, {"audio"}) for item in rubric)
        for take in takes:
            for verdict in judge_from_tags(items, take["recording"], take["heard"]).values():
                outcomes["verdicts"] += verdict.score is not None
                outcomes["hints"] += verdict.hint is not None
    total = sum(map(len, rubrics))
    shares = ", ".join(f"{outcome} {number / total / len(takes):.1%}" for outcome, number in outcomes.items())
    print(f"{name} ({total} items): {shares}")


def main(cache):
    takes = json.loads((SHARED / "generated/manifest.json").read_text(encoding="utf-8"))["takes"]
    for take in takes:
        clip = SHARED / "generated" / take["file"]
        take.update(recording=Recording(read(clip)), heard=hear(clip, cache))
    print_auc(takes)
    benchmark = data.load(str(SHARED / "mura-bench.json"))
    gold = [[item.as_item() for item in items if item.source == "base"] for items in benchmark.gold.values()]
    print_reach("The benchmark's stated items", gold, takes)
    own = [Rubric(items=read_request(request.prompt)).items for request in benchmark.requests]
    print_reach("Items that mira reads from its requests", own, takes)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
