"""Measure how well each trait of the signal tells apart clips whose labels owe nothing to that measurement.

python -m tests.research.bench.hearing.trait_trials SETS [tune]

SETS holds the folders that docs/results.md lists. The held-out half is measured, unless `tune` is given.
"""

import csv
import re
import sys
from functools import cache
from pathlib import Path

from scipy.stats import mannwhitneyu

from mira.audio import read
from mira.audio.analysis.recording import Recording
from mira.verifiers.tags.traits import TRAITS
from tests.research.bench.hearing.excerpts import middle
from tests.research.bench.hearing.public_sets import demos, emotify, is_held_out, takes

EXCERPT_S = 30


def contrasts(sets):
    """Each trait with a name for its labels, the clips that should have it, and the clips that should not."""
    with (sets / "gtzan-bind/dataset/rhythm/marchand2015swing/stats.csv").open(encoding="utf-8") as file:
        rhythms = {row["filename"]: row for row in csv.DictReader(file)}
    clips = sorted((sets / "gtzan_mini/genres").glob("*/*.wav"))
    votes = {clip: dict(answers) for clip, answers in emotify(sets)}
    prompts = {clip: prompt for clip, prompt, _ in (*demos(sets), *takes())}

    def tapped(low_bpm, high_bpm):
        return [clip for clip in clips if low_bpm <= float(rhythms[clip.name]["tempo mean"]) <= high_bpm]

    def swing(answer):
        return [clip for clip in clips if rhythms[clip.name]["swing ?"] == answer]

    def genres(among, names):
        return [clip for clip in among if clip.parent.name in names.split()]

    def felt(mood, unfelt):
        return [clip for clip, moods in votes.items() if moods.get(mood) and not moods.get(unfelt)]

    def asked(words, unasked="$^"):
        return [clip for clip, text in prompts.items() if re.search(words, text) and not re.search(unasked, text)]

    fast, slow = r"\bfast|driving|high-tempo|rapid", r"\bslow|serene|tender|wistful|lazy|laid-back|relaxed|gentle"
    low, light = r"808|sub.bass|(deep|heavy) bass|dubstep|synth bass", r"folk|acoustic|sonata|opera"
    bare = genres(prompts, "Text2Sample Application-Lyric2Vocal")
    return [
        ("fast", "GTZAN: tapped at 125 BPM or more, or 95 or less", tapped(125, 400), tapped(0, 95)),
        ("fast", "Emotify: felt as joyful, or as calm", felt("joyful", "calm"), felt("calm", "joyful")),
        ("fast", "Prompts: fast or slow words", asked(fast, slow), asked(slow, fast)),
        ("swung", "GTZAN: marked as swung, or not", swing("yes"), swing("no")),
        (
            "dense",
            "GTZAN: metal, rock, disco, or blues, jazz, classical",
            genres(clips, "metal rock disco"),
            genres(clips, "blues jazz classical"),
        ),
        ("dense", "Emotify: rock, or classical", genres(votes, "rock"), genres(votes, "classical")),
        ("dense", "Prompts: whole songs, or one voice or instrument", genres(prompts, "GeneralSongs"), bare),
        (
            "bright",
            "GTZAN: pop, disco, metal, or blues, jazz, classical",
            genres(clips, "pop disco metal"),
            genres(clips, "blues jazz classical"),
        ),
        ("bright", "Emotify: felt as joyful, or as sad", felt("joyful", "sad"), felt("sad", "joyful")),
        ("bright", "Prompts: 'bright' or 'dark'", asked(r"\bbright", r"\bdark"), asked(r"\bdark", r"\bbright")),
        (
            "deep bass",
            "GTZAN: hip-hop, reggae, or country, jazz, classical",
            genres(clips, "hiphop reggae"),
            genres(clips, "country jazz classical"),
        ),
        ("deep bass", "Emotify: electronic, or classical", genres(votes, "electronic"), genres(votes, "classical")),
        ("deep bass", "Prompts: 808, sub or synth bass, or acoustic styles", asked(low, light), asked(light, low)),
        (
            "percussive",
            "GTZAN: hip-hop, disco, reggae, or jazz, classical",
            genres(clips, "hiphop disco reggae"),
            genres(clips, "jazz classical"),
        ),
        ("percussive", "Emotify: electronic, or classical", genres(votes, "electronic"), genres(votes, "classical")),
    ]


def main(sets, half="held"):
    @cache
    def leanings(path):
        recording = Recording(middle(read(path), EXCERPT_S))
        return {name: trait(recording) for name, trait in TRAITS.items()}

    def values(trait, paths):
        """A clip that cannot be measured leans neither way."""
        found = (leanings(path)[trait] for path in paths if is_held_out(path) == (half == "held"))
        return [leaning.value if leaning else 0.5 for leaning in found]

    for trait, labels, having, lacking in contrasts(Path(sets)):
        yes, no = values(trait, having), values(trait, lacking)
        if not (yes and no):
            continue
        test = mannwhitneyu(yes, no, alternative="greater")
        auc = test.statistic / len(yes) / len(no)
        print(f"| {trait} | {labels} | {len(yes)} and {len(no)} | {auc:.2f} | {test.pvalue:.1g} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
