"""From a note to a new rubric, and to what becomes of the take that the note speaks of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Instrument, Key, Shift, Tempo, Tune
from mira.core.checks.material import Arrangement
from mira.core.checks.relative import Register
from mira.core.errors import InputError
from mira.core.pitch import Pitch, Tonality
from mira.core.planner import Brief
from mira.core.rubric import MAX_REQUEST_CHARACTERS, Item, Rubric, items_for
from mira.lexicon import instruments, styles
from mira.planning.arranging import without_arranging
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
from mira.score import parts
from mira.score.signatures import key_of
from mira.score.tunes import written_out

_NOTE_NAME = r"\b(?-i:[A-G])[#b]?\d?\b"
_EXAMPLES = '"a bit slower", "add a harp", "turn the strings down" or "another tune"'
_VOCALS = Instrument(name="vocals")
_PAID_EDITS = {
    "repaint": "repaint that span",
    "extend": "extend the recording",
    "add": "add a track",
    "cover": "make a cover of the recording",
}


@dataclass(frozen=True, slots=True)
class Amended:
    rubric: Rubric
    piece: Literal["keep", "replace"] | None
    remakes: tuple[str, ...]
    """Ids of the items for which the generator is to edit a kept recording."""
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class _Fate:
    """What becomes of the take."""

    piece: Literal["keep", "replace"] | None
    paid: Sequence[Item]
    warnings: Sequence[str]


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
    if heard.score and not backend.sings and any(item.check == _VOCALS for item in stated):
        stated = [item for item in stated if item.check != _VOCALS]
        clauses.impossible.append(f"The {backend.name} backend cannot sing. `mira doctor` shows which can.")
    refuse_contradictions(stated)
    fate = _fate(brief, rubric, stated, clauses, heard, backend, told=[*english.warnings, *clauses.impossible])
    keeps = fate.piece == "keep"

    stated += _pinned(clauses, heard, stated)
    # "Speed up" asks for no accelerando, and "make it a waltz" is a wish whose implications overrule earlier items too.
    words = relative_changes(clauses.rest, heard.source.now)[1]
    new = [*stated, *(implied_items(words, stated) if brief.tools else [])]
    earlier = keeping.carried_over(rubric)
    amendment = overruled_by(
        earlier,
        [_made_exact(item, heard) for item in new] if keeps else new,
        clauses.rest,
        words,
        used=rubric.items,
        fixed=keeping.fixed_checks(heard, stated) if keeps else (),
        outdated=keeping.outdated(earlier, stated, heard),
    )
    items = list(amendment.rubric.items)
    if heard.score and fate.piece != "replace":
        items += keeping.guards(heard.score, amendment.rubric, stated, edited=keeps, asked=clauses.keeps)
    paid = {(item.text, item.span) for item in fate.paid}
    remakes = tuple(item.id for item in items if (item.text, item.span) in paid)
    return Amended(Rubric.checked(items=items), fate.piece, remakes, (*fate.warnings, *amendment.warnings))


def _fate(
    brief: Brief,
    rubric: Rubric,
    stated: Sequence[Item],
    clauses: Clauses,
    heard: Heard,
    backend: BackendInfo,
    *,
    told: list[str],
) -> _Fate:
    """Raises `InputError` if nothing is left to do."""
    wishes = [item for item in stated if not _is_playing(item, heard)]
    unread = [
        item for item in wishes if not (_is_understood(item, heard) or keeping.generator_edit(item, heard, backend))
    ]
    holds_tune = heard.score is not None and "tune" in backend.controls
    costly = [
        item
        for item in wishes
        if item not in unread and not _only_describes(item, wishes)
        if not keeping.can_edit(item, heard)
    ]
    paid = {item: kind for item in costly if (kind := keeping.generator_edit(item, heard, backend))}
    beyond = [item for item in costly if item not in paid]
    if len(unread) == len(wishes) and backend.reads_any_words:
        unread, beyond = [], unread
    can_keep = brief.preset.edits and (heard.score is not None or heard.is_recording)
    bound = brief.source is not None or (clauses.keeps and not holds_tune)
    replaces = clauses.replaces and brief.source is None
    keeps = can_keep and not replaces and (bound or not beyond)

    if unread and (keeps or not backend.reads_any_words):
        told.append(f"Not understood, so nothing was changed for it: {_listed(unread)}.")
    if not (replaces or len(wishes) > len(unread)):
        idle = f"The piece meets {_listed(stated)} already." if stated else "The note asks for no change."
        raise InputError(" ".join([*(told or [idle]), f"Nothing was spent. Try {_EXAMPLES}."]))
    if not keeps:
        if brief.heard and not replaces:
            told.append(_why_not_kept(beyond if can_keep else [], holds_tune=holds_tune))
        return _Fate("replace" if replaces else None, (), told)
    if beyond and not brief.source:
        told.append(
            f'No edit gives {_listed(beyond)}, and the piece is to be kept. Say "start over" to have new takes.'
        )
    if heard.score and (timed := keeping.mistimed(rubric, stated)):
        told.append(f"The new tempo moves {_listed(timed)} with the music. Ask for that again to have it in place.")
    if paid:
        edits = " and ".join(dict.fromkeys(_PAID_EDITS[kind] for kind in paid.values()))
        told.append(f"For {_listed(list(paid))}, {backend.name} is asked to {edits}. Each such edit costs one take.")
    return _Fate("keep", list(paid), told)


def _stated(clauses: Clauses, heard: Heard, rubric: Rubric) -> list[Item]:
    source, asked = heard.source, rubric.asked("stated")
    if heard.score:
        # A score grows by bars, unless its length has been spoken of as a time, or repeats make bars a poor measure.
        is_timed = asked.duration or written_out(heard.score) is not heard.score
        unused = ["length"] if pattern(SECONDS).search(clauses.rest) else [] if is_timed else ["duration"]
        source = replace(source, now=source.now.model_copy(update=dict.fromkeys(unused)))
    words = pattern(BARE_INSTEAD).sub("", clauses.rest)
    says_more = has_content(words) or relative_changes(words, source.now)[0]
    items = read_edit(words, source, "note") if says_more else []
    if not without_arranging(words)[1]:  # New chords are for the players that the piece has.
        items = [item for item in items if not isinstance(item.check, Arrangement | Tune)]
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
    return items + items_for(checks) + [Item(text=f"other music {span.when}", span=span) for span in clauses.redone]


def _pinned(clauses: Clauses, heard: Heard, stated: Sequence[Item]) -> list[Item]:
    """A note such as "keep the tempo" asks for the one that was measured, which a new style could move."""
    named = {item.whole_check.kind for item in stated if item.whole_check}
    return items_for([check for kind, check in heard.source.now if check and kind in clauses.pinned - named])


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


def _is_playing(item: Item, heard: Heard) -> bool:
    """Whether it asks for an instrument that the score has, as any mention of one does."""
    check = item.whole_check
    return isinstance(check, Instrument) and check.present and _has(heard, check.name)


def _has(heard: Heard, name: str) -> bool:
    return heard.score is not None and bool(parts.places_of(heard.score, name))


def _is_understood(item: Item, heard: Heard) -> bool:
    """To know the flute in "swap the flute" is not to know what is wanted of it."""
    newcomers = [mention for mention in instruments.find(item.text) if not _has(heard, mention.entry.name)]
    return bool(item.check or item.span or styles.find(item.text) or newcomers)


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
