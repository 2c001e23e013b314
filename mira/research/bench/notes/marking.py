"""Whether a note was obeyed, and whether all else stayed, from the MIDI before and after it."""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from mira.research.bench.notes.cases import NEWCOMERS, TONICS
from mira.research.bench.notes.reader import Piece, Track

_LEAST_CHANGE = 1.03


@dataclass(frozen=True)
class Note:
    kind: str
    text: str
    new: str
    old: str
    bpm: int
    tonic: str
    bar: int


def is_obeyed(note: Note, before: Piece, after: Piece) -> bool:
    def level(piece: Piece) -> float:
        own = [track.volume for track in piece.tracks if track.name == note.old]
        return max(own, default=0) / piece.tracks[0].volume

    def struck(piece: Piece, bar: int | None = None) -> int:
        lines = (track.line for track in piece.tracks)
        return sum(bar in (None, piece.bar_of(onset)) for line in lines for onset, _ in line)

    rise, is_minor = after.tracks[0].line[0][1] - before.tracks[0].line[0][1], before.key.endswith("m")
    tests: dict[str, Callable[[], bool]] = {
        "faster": lambda: after.bpm > before.bpm * _LEAST_CHANGE,
        "slower": lambda: after.bpm < before.bpm / _LEAST_CHANGE,
        "tempo": lambda: abs(after.bpm - note.bpm) < 0.5,
        "higher": lambda: rise > 0,
        "lower": lambda: rise < 0,
        "key": lambda: TONICS.get(after.key.removesuffix("m")) == TONICS[note.tonic] and rise != 0,
        "mode": lambda: after.key.endswith("m") != is_minor and after.tracks != before.tracks,
        "longer": lambda: after.bars > before.bars,
        "shorter": lambda: after.bars < before.bars,
        "add": lambda: any(track.program == NEWCOMERS[note.new] and track.notes for track in after.tracks),
        "remove": lambda: all(track.name != note.old for track in after.tracks),
        "handover": lambda: after.tracks[0].program == NEWCOMERS[note.new],
        "down": lambda: 0 < level(after) < level(before) / _LEAST_CHANGE,
        "up": lambda: level(after) > level(before) * _LEAST_CHANGE,
        "bar": lambda: struck(after, note.bar) < struck(before, note.bar),
        "simpler": lambda: struck(after) < struck(before),
        "busier": lambda: struck(after) > struck(before),
    }
    return tests[note.kind]()


def keeps_tune(note: Note, before: Piece, after: Piece) -> bool | None:
    """None where the note asks for the whole tune to change."""
    return (
        None if note.kind in ("simpler", "busier") else _is_kept(note, before.tracks[0], after.tracks[0], before, after)
    )


def keeps_rest(note: Note, before: Piece, after: Piece) -> bool:
    """The tempo, key and bars, and each other player's notes and volume, as far as the note does not name them."""
    paced = note.kind in ("faster", "slower", "tempo")
    # A stated time is also a wish, so at another tempo it takes another number of bars.
    same_time = abs(after.quarters / after.bpm - before.quarters / before.bpm) <= 0.15 * before.quarters / before.bpm
    if not (paced or abs(after.bpm - before.bpm) < 0.01):
        return False
    if after.bars != before.bars and not (note.kind in ("longer", "shorter") or (paced and same_time)):
        return False
    if after.key != before.key and note.kind not in ("higher", "lower", "key", "mode"):
        return False
    stayed = [track for track in before.tracks if note.kind != "remove" or track.name != note.old]
    found = [track for track in after.tracks if note.kind != "add" or track.program != NEWCOMERS[note.new]]
    return len(stayed) == len(found) and all(
        (old.program == new.program or (note.kind == "handover" and old.name == before.tracks[0].name))
        and (old.volume == new.volume or note.kind in ("up", "down") or old.program != new.program)
        and (note.kind in ("simpler", "busier") or _is_kept(note, old, new, before, after))
        for old, new in zip(stayed, found, strict=True)
    )


def _is_kept(note: Note, old: Track, new: Track, before: Piece, after: Piece) -> bool:
    """The same onsets and keys, all moved alike if the note moves them. A cut spares the bars before the new last."""
    last = min(before.bars + 1, after.bars + (after.bars == before.bars))

    def compared(track: Track) -> list[tuple[Fraction, int]]:
        bars = ((before.bar_of(onset), (onset, key)) for onset, key in track.line if onset < before.quarters)
        return [each for bar, each in bars if bar < last and (note.kind, bar) != ("bar", note.bar)]

    was, now = compared(old), compared(new)
    if [onset for onset, _ in was] != [onset for onset, _ in now]:
        return False
    moves = {key - old_key for (_, old_key), (_, key) in zip(was, now, strict=True)}
    if note.kind == "mode":
        return moves <= {-1, 0, 1}
    if note.kind == "handover":
        return len(moves) <= 1 and all(move % 12 == 0 for move in moves)
    return len(moves) <= 1 if note.kind in ("higher", "lower", "key") else moves <= {0}
