"""Write the tables that `mira bench hearing` reads, from public sets of real and of generated music.

python -m tests.research.bench.hearing.public_sets SETS OUT

SETS holds the folders that docs/results.md lists. OUT gets real-tune.csv, real-held.csv, generated-tune.csv and
generated-held.csv. Every rule here was fixed before any verifier heard a clip.
"""

import csv
import hashlib
import json
import re
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

SHARED = Path(__file__).parents[5] / "shared" / "data"

GENRES = {
    "blues": r"(?<!and )blues",
    "classical": r"classic opera|sonata|symphony",
    "country": r"country|bluegrass",
    "disco": r"\bdisco\b",
    "electronic": r"electro(?!nic drum)|techno|trance|house|dubstep|\bedm\b|drum (&|and) bass|chiptune|synthpop"
    r"|future bass|chillwave",
    "folk": r"folk\b",
    "funk": r"(?<!g-)\bfunk",
    "hip-hop": r"hip.hop|\brap\b|\btrap\b|phonk",
    "jazz": r"\bjazz",
    "metal": r"metal\b",
    "pop": r"pop\b",
    "reggae": r"\breggae\b",
    "rock": r"\brock\b|punk arrangement",
}
"""Each genre, and the words of a prompt that ask for it."""
NEIGHBOURS = {
    "blues": {"country", "folk", "funk", "jazz", "rock"},
    "classical": set(),
    "country": {"folk", "pop", "rock"},
    "disco": {"electronic", "funk", "pop"},
    "electronic": {"hip-hop", "pop"},
    "folk": {"pop", "rock"},
    "funk": {"hip-hop", "jazz", "pop", "reggae", "rock"},
    "hip-hop": {"pop", "reggae"},
    "metal": {"rock"},
    "pop": {"reggae", "rock"},
}
"""A clip is a "no" for a genre only if it is neither that genre nor a neighbour, in either direction."""
INSTRUMENTS = {
    "acoustic guitar": r"acoustic guitar|guitarra clásica",
    "drums": r"\bdrums\b|drum kit|drum beat|drum machine",
    "electric guitar": r"electric,? guitar|distorted guitars",
    "flute": r"\bflute",
    "guitar": r"(?<!bass )guitar",
    "piano": r"\bpiano",
    "saxophone": r"saxo?phone",
    "strings": r"(?<!keyscale, )\bstrings\b|string arrangements|vi?olin|cello|erhu",
    "synthesizer": r"\bsynth",
    "violin": r"vi?olin",
}
MOODS = {
    "calm": "calmness",
    "joyful": "joyful_activation",
    "nostalgic": "nostalgia",
    "powerful": "power",
    "sad": "sadness",
    "tender": "tenderness",
    "tense": "tension",
}
"""Each wish, and the column of Emotify's votes that answers it."""
UNCLEAR_VOICE = {"acid_house", "bbox", "drum_bass", "inst", "vocal_chopped"}
"""Demos with beatboxing, chopped samples or stage directions in place of lyrics."""
DUETS = {"ja_pop", "rap_battle", "zh_jazz"}


def is_held_out(clip):
    return hashlib.sha256(clip.name.encode()).digest()[0] % 2 == 1


def genre_answers(genres):
    """Nothing is said of a genre that borders on one of the clip's."""
    for wish in GENRES if genres else ():
        if wish in genres:
            yield wish, True
        elif not any(wish in NEIGHBOURS.get(own, ()) or own in NEIGHBOURS.get(wish, ()) for own in genres):
            yield wish, False


def gtzan(sets):
    for clip in sorted((sets / "gtzan_mini/genres").glob("*/*.wav")):
        genre = clip.parent.name.replace("hiphop", "hip-hop")
        yield clip, [("vocals", genre not in ("classical", "jazz")), *genre_answers({genre})]


def jamendo(sets):
    with (sets / "jamendolyrics/JamendoLyrics.csv").open(encoding="utf-8") as file:
        for song in csv.DictReader(file):
            if (clip := sets / "jamendolyrics/mp3" / song["Filepath"]).exists():
                yield clip, [("vocals", True), *genre_answers({song["Genre"].lower()})]


def emotify(sets):
    """A mood is a "yes" in the top quarter of clips by its share of votes, and a "no" in the bottom half."""
    folder, ballots = sets / "ProjectMusicInformatics/data", defaultdict(list)
    with (folder / "data.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, skipinitialspace=True):
            clip = folder / "emotifymusic" / row["genre"] / f"{(int(row['track id']) - 1) % 100 + 1}.mp3"
            ballots[clip].append([int(row[column]) for column in MOODS.values()])
    shares = np.array([np.mean(votes, axis=0) for votes in ballots.values()])
    lows, highs = np.quantile(shares, [0.5, 0.75], axis=0)
    for clip, own in zip(ballots, shares, strict=True):
        votes = zip(MOODS, own, lows, highs, strict=True)
        moods = [(mood, share > high) for mood, share, low, high in votes if not low < share <= high]
        yield clip, [*genre_answers({clip.parent.name}), *moods]


def real(sets):
    yield from gtzan(sets)
    yield from jamendo(sets)
    yield from emotify(sets)
    for clip in sorted(path for path in (sets / "fretsonfire").glob("*") if path.suffix in (".flac", ".ogg", ".wav")):
        yield clip, [("vocals", False), *genre_answers({"metal"})]
    yield SHARED / "audio/fishin.ogg", [("vocals", True), ("female vocals", True), *genre_answers({"folk"})]
    yield SHARED / "audio/nutcracker.ogg", [("vocals", False), *genre_answers({"classical"})]
    yield SHARED / "audio/trumpet.ogg", [("vocals", False)]


def demos(sets):
    """Each ACE-Step demo with its prompt and lyrics. Retakes, repaints and edits repeat a song, and are left out."""
    for clip in sorted(sets.glob("ace-step*.github.io/*/samples/*/*")):
        texts = clip.parents[3] / "raw/samples" / clip.parent.name
        prompt, lyrics = texts / f"{clip.stem}_prompt.txt", texts / f"{clip.stem}.txt"
        if clip.suffix in (".mp3", ".opus") and prompt.exists() and not clip.parent.name.startswith("Controlability"):
            yield clip, prompt.read_text(encoding="utf-8").lower(), lyrics.read_text(encoding="utf-8")


def takes():
    for take in json.loads((SHARED / "generated/manifest.json").read_text(encoding="utf-8"))["takes"]:
        yield SHARED / "generated" / take["file"], take["prompt"], ""


def voice_answers(clip, prompt, lyrics):
    if clip.stem in UNCLEAR_VOICE:
        return
    sung = bool(re.sub(r"\[.*?]", "", lyrics).strip())
    yield "vocals", sung
    female, male = bool(re.search(r"\bfemal", prompt)), bool(re.search(r"\bmale\b", prompt))
    if sung and female != male and clip.stem not in DUETS:
        yield "female vocals", female
        yield "male vocals", male


def instrument_answers(clip, prompt):
    """An instrument is a "no" only where the prompt asks for one sound alone, or lists the whole band."""
    named = {wish for wish, words in INSTRUMENTS.items() if re.search(words, prompt)}
    whole = clip.parent.name in ("Application-Lyric2Vocal", "Text2Sample", "generated")
    for wish in INSTRUMENTS:
        kind_unsaid = "guitar" in wish and named == {"guitar"}
        if wish in named or (whole and not kind_unsaid):
            yield wish, wish in named


def generated(sets):
    for clip, prompt, lyrics in (*demos(sets), *takes()):
        a_sample = clip.parent.name == "Text2Sample"
        genres = {genre for genre, words in GENRES.items() if re.search(words, prompt) and not a_sample}
        yield clip, [*voice_answers(clip, prompt, lyrics), *genre_answers(genres), *instrument_answers(clip, prompt)]


def write_table(path, clips):
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(clip.resolve(), wish, "yes" if met else "no") for clip, answers in clips for wish, met in answers]
        csv.writer(file).writerows([("clip", "wish", "answer"), *rows])
    print(f"{path}: {len(clips)} clips, {len(rows)} rows")


def main(sets, out):
    out.mkdir(parents=True, exist_ok=True)
    for source in (real, generated):
        clips = [(clip, answers) for clip, answers in source(sets) if answers]
        write_table(out / f"{source.__name__}-tune.csv", [each for each in clips if not is_held_out(each[0])])
        write_table(out / f"{source.__name__}-held.csv", [each for each in clips if is_held_out(each[0])])


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
