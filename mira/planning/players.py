"""What a request means where it is for a player: who plays alone, and whether its notes are written or sounding."""

from collections.abc import Sequence

from mira.core.backend import BackendInfo
from mira.core.checks import Check, Final, Instrument, Key, Range
from mira.core.checks.playing import Grade, Solo, Transposition
from mira.core.checks.timeline import KeyChange
from mira.core.pitch import Pitch, Tonality
from mira.core.rubric import Item, items_for
from mira.lexicon import instruments, styles
from mira.lexicon.instruments import InstrumentEntry
from mira.planning.parser.findings import pattern
from mira.planning.parser.playing import CONCERT_PITCH, FOR_PLAYERS, TEACHING
from mira.score.transposition import Interval, transposed_key

_OTHERS = (
    r"\b(?:band|orchestra\w*|ensemble|backing|backed|(?<!no )(?<!without )accompani(?:ed|ment)|play-?along|over|section"
    r"|soprano|tenor|opera|(?:fe)?male|duet|duo|trio|quartet|quintet|concerto"
    r"|(?:two|three|four|[234]) (?:\w+ )?(?:\x02+|hands|parts|players))\b"
)
_SECTIONS = ("strings", "pizzicato strings", "brass", "woodwinds", "choir")
_BAND_GROOVES = ("rock", "metal", "pop", "funk", "dance", "hiphop", "reggae")
_NAMED = r"(?:[A-G](?:b|[- ]?flat)? )?\x02"
_ALONE = (
    rf"(?:\b(?:solo|unaccompanied|only|just) {_NAMED}"
    rf"|{_NAMED}(?: in [\w-]+(?: flat)?)? (?:alone|only|unaccompanied)\b)"
)
_FOR = r"\bfor (?:an? |the )?"
_BARE_WORDS = r"for|solo|unaccompanied|only|just|alone|an?|the|piece|music"
_LESSON_WORDS = r"study|exercise|tune|melody|my|student|pupil"
_WRITTEN = r"\bwritten (?:pitch|key|range|(?:in )?(?-i:[A-G]))|\(written\)|\bas written\b"


def for_players(request: str, items: Sequence[Item], backend: BackendInfo) -> list[Item]:
    """The items, with a solo made a check, and the notes that a transposing player reads turned into their sound.

    Only a backend that writes a score has players. For the others, "solo piano" stays a wish for a listener.
    """
    items = list(items)
    if "abc" not in backend.outputs:
        return items
    checks = [item.whole_check for item in items]
    shape = _with_instruments_covered(request)
    is_taught = bool(pattern(TEACHING).search(request)) or any(isinstance(check, Grade) for check in checks)
    is_read = is_taught or bool(pattern(FOR_PLAYERS).search(request))
    only = _only_instrument(request, items, is_taught=is_taught)
    stated = next((check for check in checks if isinstance(check, Transposition)), None)
    has_others = bool(pattern(_OTHERS).search(shape))

    if (
        only
        and not has_others
        and (is_taught or _plays_alone(request, shape, is_whole_alone=is_read or only.is_keyboard))
    ):
        items = _with_solo(items, only, is_taught=is_taught)
    if only and only.transposition and is_read and not stated:
        stated = Transposition(instrument=only.name, semitones=only.transposition)
        items.append(Item(text=str(stated), source="implied", type=stated.item_type, check=stated))
    reads_alone = only and (is_taught or not has_others) and not pattern(CONCERT_PITCH).search(request)
    if stated and stated.semitones and (reads_alone or pattern(_WRITTEN).search(request)):
        return _as_sounding(items, stated.semitones)
    return items


def as_on_the_page(note: str, items: Sequence[Item], earlier: Sequence[Check]) -> list[Item]:
    """A note's items, for a piece with these `earlier` checks. On a transposing solo part, they name written notes."""
    soloists = {check.instrument for check in earlier if isinstance(check, Solo)}
    parts = (check for check in earlier if isinstance(check, Transposition) and check.instrument in soloists)
    semitones = next((check.semitones for check in parts), 0)
    return (
        _as_sounding(list(items), semitones) if semitones and not pattern(CONCERT_PITCH).search(note) else list(items)
    )


def _only_instrument(request: str, items: Sequence[Item], *, is_taught: bool) -> InstrumentEntry | None:
    """The one instrument that is asked for throughout. A lesson "for my violin student" asks for that."""
    if any(item.span and item.check and item.check.kind in ("alone", "instrument") for item in items):
        return None
    checks = [item.check for item in items if isinstance(item.check, Instrument)]
    banned = [check.name for check in checks if not check.present]
    named = {mention.entry.name for mention in instruments.find(request)}.difference(banned)
    wanted = {check.name for check in checks if check.present} or (named if is_taught else set())
    only = instruments.lookup(next(iter(wanted))) if len(wanted) == 1 else None
    if only is None or only.program is None or only.name in _SECTIONS:
        return None
    return only if all(instruments.covers(name, only.name) for name in named) else None


def _plays_alone(request: str, shape: str, *, is_whole_alone: bool) -> bool:
    """`is_whole_alone` makes a piece "for" the instrument a solo. In a list of genres, "solo guitar" is a passage."""
    if pattern(rf"{_FOR}{_ALONE}|{_FOR}{_NAMED}" if is_whole_alone else f"{_FOR}{_ALONE}").search(shape):
        return True
    has_band = any(style.kind == "genre" and style.groove in _BAND_GROOVES for style in styles.wanted(request))
    return bool(pattern(_ALONE).search(shape)) and not has_band


def _with_instruments_covered(text: str) -> str:
    for mention in reversed(instruments.find(text)):
        text = f"{text[: mention.start]}\x02{text[mention.end :]}"
    return text


def _with_solo(items: list[Item], instrument: InstrumentEntry, *, is_taught: bool) -> list[Item]:
    """The checks take the place of a wish that says no more than they do."""
    bare = pattern(rf"(?:\W|\x02|\b(?:{_BARE_WORDS}{f'|{_LESSON_WORDS}' if is_taught else ''})\b)*")
    kept = [item for item in items if item.check or not bare.fullmatch(_with_instruments_covered(item.text))]
    checks: list[Check] = [Instrument(name=instrument.name), Solo(instrument=instrument.name)]
    new = (check for check in checks if all(item.check != check for item in kept))
    return [*kept, *items_for(new)]


def _as_sounding(items: list[Item], semitones: int) -> list[Item]:
    keys = (item.check for item in items if isinstance(item.check, Key))
    key = next((Tonality(check.tonic, check.mode) for check in keys if check.tonic), None)
    interval = Interval.of(-semitones, key)
    sounding = ((item, item.check and _moved(item.check, interval)) for item in items)
    return [
        item if check == item.check else item.model_copy(update={"text": f"{item.text} as written", "check": check})
        for item, check in sounding
    ]


def _moved(check: Check, interval: Interval) -> Check:
    def moved(name: str) -> Pitch:
        """Checks name no double flats."""
        pitch = interval.pitch(Pitch.parse(name))
        return pitch if abs(pitch.alter) < 2 else Tonality().spell(pitch.midi)

    match check:
        case Key(tonic=str(tonic)):
            return Key(tonic=transposed_key(Tonality(tonic, check.mode), interval.semitones).tonic, mode=check.mode)
        case KeyChange():
            ends = {name: _moved(key, interval) for name, key in (("start", check.start), ("to", check.to)) if key}
            return check.model_copy(update=ends)
        case Range():
            return Range.checked(low=str(moved(check.low)), high=str(moved(check.high)))
        case Final():
            return Final(note=moved(check.note).name)
    return check
