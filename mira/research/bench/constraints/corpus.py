"""What a backend's tunes are set beside: human tunes from the installed music21, and a random walk."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import distribution
from pathlib import Path
from random import Random

from mira.core.pitch import Tonality
from mira.score.abc import AbcError
from mira.score.abc.book import tunes
from mira.score.abc.reader import read_tune
from mira.score.model import Voice

COLLECTIONS = {"O'Neill": "oneills1850", "Ryan": "ryansMammoth"}
SAMPLE = 400

_WALK_MOVES = (-3, -2, -1, 0, 1, 2, 3)
_WALK_WEIGHTS = (6, 14, 26, 8, 26, 14, 6)


def human_tunes(collection: str, size: int = SAMPLE) -> Iterator[Voice]:
    """The readable melodies among a fixed random sample of a collection. Repeats stay as they are written.

    The collection is one of `COLLECTIONS`, or the name of another folder of ABC files in the corpus.
    """
    folder = Path(str(distribution("music21").locate_file("music21/corpus")), COLLECTIONS.get(collection, collection))
    books = (path.read_text(encoding="utf-8", errors="replace") for path in sorted(folder.glob("*.abc")))
    found = [tune for book in books for tune in tunes(book)]
    for tune in Random(0).sample(found, min(size, len(found))):
        with suppress(AbcError):
            yield read_tune(tune).melody


def random_walk(voice: Voice, random: Random) -> Voice:
    """A tune's rhythm, with pitches that wander over two octaves of its scale by steps and leaps of human sizes."""
    key = voice.bars[0].key or Tonality()
    ladder = [key.spell(midi) for midi in range(60, 85) if midi % 12 in key.scale]
    rung = random.randrange(len(ladder))
    bars = []
    for bar in voice.bars:
        notes = []
        for note in bar.notes:
            move = random.choices(_WALK_MOVES, _WALK_WEIGHTS)[0]
            rung += move if 0 <= rung + move < len(ladder) else -move
            notes.append(replace(note, pitches=(ladder[rung],), tied=()) if note.pitches else note)
        bars.append(replace(bar, notes=tuple(notes)))
    return replace(voice, bars=tuple(bars))
