"""From a note to a new rubric, and to what becomes of the take that the note speaks of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Instrument, Key, Shift, Tempo
from mira.core.checks.relative import Register
from mira.core.errors import InputError
from mira.core.pitch import Pitch, Tonality
from mira.core.planner import Brief
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Item, Rubric
from mira.lexicon import instruments, styles
from mira.planning.editing import against, read_edit
from mira.planning.implied import implied_items
from mira.planning.notes import keeping
from mira.planning.notes.clauses import Clauses, read_clauses, register
from mira.planning.notes.heard import Heard
from mira.planning.notes.overruling import BARE_INSTEAD, overruled_by
from mira.planning.parser.findings import pattern
from mira.planning.parser.translating import in_english
from mira.planning.parser.wishes import has_content
from mira.planning.players import as_on_the_page
from mira.planning.relative_changes import SECONDS, relative_changes
from mira.planning.rubrics import read_wishes, refuse_contradictions
from mira.score.signatures import key_of

_NOTE_NAME = r"\b(?-i:[A-G])[#b]?\d?\b"
_EXAMPLES = '"a bit slower", "add a harp", "turn the strings down" or "another tune"'


@dataclass(frozen=True, slots=True)
class Amended:
    rubric: Rubric
    piece: Literal["keep", "replace"] | None
    warnings: tuple[str, ...]


def amended(brief: Brief, rubric: Rubric, note: str, backend: BackendInfo) -> Amended:
    """`rubric` with a note's wishes, and without the earlier items that they overrule.

    Raises:
        InputError: the note is empty, contradicts itself, or has nothing that mira or the backend can use.
    """
    if len(note) > MAX_REQUEST_CHARACTERS or not any(map(str.isalnum, note)):
        read_wishes(note, "note")  # It words the refusal.
    english, heard = in_english(note), Heard.measure(brief, rubric, backend)
    clauses = read_clauses(english.text, heard)
    stated = _stated(clauses, heard, rubric)
    if (
        heard.score
        and not backend.sings
        and (unsung := [item for item in stated if item.check == Instrument(name="vocals")])
    ):
        stated = [item for item in stated if item not in unsung]
        clauses.impossible.append(f"The {backend.name} backend cannot sing. `mira doctor` shows which can.")
    refuse_contradictions(stated)
    # "Speed up" asks for no accelerando, and "make it a waltz" is a wish whose implications overrule earlier items too.
    words = relative_changes(clauses.rest, heard.source.now)[1]
    implied = implied_items(words, stated) if brief.tools else []

    unread = [item for item in stated if not (item.check or _is_known(item.text))]
    judged = [item for item in stated if item not in unread and not _only_describes(item, stated)]
    beyond = [item for item in judged if not keeping.can_edit(item, heard, backend)]
    if len(unread) == len(stated) and backend.reads_any_words:
        unread, beyond = [], unread
    can_keep = brief.preset.edits and (heard.score is not None or heard.is_recording)
    holds_tune = heard.score is not None and "tune" in backend.controls
    bound = brief.source is not None or (clauses.keeps and not holds_tune)
    replaces = clauses.replaces and brief.source is None
    keeps = can_keep and not replaces and (bound or not beyond)

    told = [*english.warnings, *clauses.impossible]
    if unread and (keeps or not backend.reads_any_words):
        told.append(f"Not understood, so nothing was changed for it: {_listed(unread)}.")
    if keeps and beyond and not brief.source:
        told.append(
            f'No edit gives {_listed(beyond)}, and the piece is to be kept. Say "start over" to have new takes.'
        )
    if not (replaces or len(stated) > len(unread)):
        raise InputError(
            " ".join([*(told or ["The note asks for no change."]), f"Nothing was spent. Try {_EXAMPLES}."])
        )
    if brief.heard and not (keeps or replaces):
        told.append(_why_not_kept(beyond if can_keep else [], holds_tune=holds_tune))

    earlier = keeping.carried_over(rubric)
    new = [*stated, *implied]
    if keeps:
        new = [_made_exact(item, heard) for item in new]
    amendment = overruled_by(
        earlier,
        new,
        clauses.rest,
        words,
        used=rubric.items,
        fixed=keeping.fixed_checks(heard, stated) if keeps else (),
        outdated=keeping.outdated(earlier, stated, heard),
    )
    guards = []
    if heard.score and not replaces:
        guards = keeping.guards(heard.score, amendment.rubric, stated, edited=keeps, asked=clauses.keeps)
    piece: Literal["keep", "replace"] | None = "replace" if replaces else "keep" if keeps else None
    items = [*amendment.rubric.items, *guards]
    return Amended(Rubric.checked(items=items), piece, (*told, *amendment.warnings))


def _stated(clauses: Clauses, heard: Heard, rubric: Rubric) -> list[Item]:
    source, asked = heard.source, rubric.asked("stated")
    if heard.score:
        # A score grows by bars, unless its length has been spoken of as a time.
        in_seconds = pattern(SECONDS).search(clauses.rest)
        unused = ["length"] if in_seconds else [] if asked.duration else ["duration"]
        source = replace(source, now=source.now.model_copy(update=dict.fromkeys(unused)))
    words = pattern(BARE_INSTEAD).sub("", clauses.rest)
    says_more = has_content(words) or relative_changes(words, source.now)[0]
    items = read_edit(words, source, "note") if says_more else []
    if pattern(_NOTE_NAME).search(words):  # "Make it minor" starts from the sounding key, and names no written note.
        items = as_on_the_page(words, items, rubric.checks())
    checks = list(clauses.checks)
    if heard.score:
        shifts = [item for item in items if isinstance(item.whole_check, Shift) and item.whole_check.semitones % 1 == 0]
        checks += [
            register(heard.score, None, int(item.check.semitones)) for item in shifts if isinstance(item.check, Shift)
        ]
        items = [item for item in items if item not in shifts]
        items = _with_key_moved(items, checks, source.now.key)
    return items + [Item(text=str(check), type=check.item_type, check=check) for check in checks]


def _with_key_moved(items: list[Item], checks: list[Check], now: Key | None) -> list[Item]:
    """A piece that moves up or down is in another key. If the note names that key, it says how far."""
    move = next((check for check in checks if isinstance(check, Register) and check.part is None), None)
    if not (move and now and now.tonic):
        return items
    named = next((item for item in items if isinstance(item.whole_check, Key)), None)
    key = named.check if named and isinstance(named.check, Key) else now
    home = Pitch.parse(now.tonic).pitch_class
    if key.tonic and (rise := (Pitch.parse(key.tonic).pitch_class - home) % 12):
        checks[checks.index(move)] = move.model_copy(update={"semitones": rise if move.semitones > 0 else rise - 12})
        return items
    if move.semitones % 12 == 0:
        return items
    sharps = (Tonality(now.tonic, key.mode).sharps + 7 * move.semitones + 5) % 12 - 5
    checks.append(Key.checked(tonic=key_of(sharps, key.mode).tonic, mode=key.mode))
    return [item for item in items if item is not named]


def _made_exact(item: Item, heard: Heard) -> Item:
    """A take that is only near the value that a note asks for has yet to be edited."""
    if heard.is_recording:
        return against(heard.source, item)
    now = heard.source.now.tempo
    tempo = item.whole_check
    if not (isinstance(tempo, Tempo) and now and tempo.tolerance is None):
        return item
    change = abs(tempo.bpm - now.bpm)
    narrower = tempo.model_copy(update={"tolerance": round(change / 4, 2)})
    return item.model_copy(update={"check": narrower}) if 0 < change <= tempo.slack else item


def _is_known(words: str) -> bool:
    return bool(styles.find(words) or instruments.find(words))


def _only_describes(wish: Item, stated: Sequence[Item]) -> bool:
    """Whether it is "a soft harp" beside "with harp", which is no reason to give up the piece."""
    named = [Instrument(name=mention.entry.name) for mention in instruments.find(wish.text)]
    is_genre = any(style.kind == "genre" for style in styles.wanted(wish.text))
    checks = [item.whole_check for item in stated]
    return not (wish.check or is_genre) and bool(named) and all(check in checks for check in named)


def _listed(items: Sequence[Item]) -> str:
    return ", ".join(dict.fromkeys(f'"{item.text}"' for item in items))


def _why_not_kept(beyond: Sequence[Item], *, holds_tune: bool) -> str:
    reason = f"No edit gives {_listed(beyond)}" if beyond else "This take cannot be edited"
    outcome = (
        "so new takes are asked for on the same tune"
        if holds_tune
        else "so the piece cannot be kept, and new takes are made"
    )
    return f'{reason}, {outcome}. "Undo that" brings it back.'
