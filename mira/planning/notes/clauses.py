"""What only a note can say: to keep or drop the piece, and to change one part or some bars of it."""

from dataclasses import dataclass, field
from itertools import pairwise

from mira.core.checks import Check, Instrument
from mira.core.checks.relative import ACCOMPANIMENT, MELODY, BarLevel, Bars, Density, Handover, Level, Register, Rewrite
from mira.core.errors import InputError
from mira.core.span import Span
from mira.lexicon import instruments
from mira.planning.notes.gist import PART_WORDS, Clause
from mira.planning.notes.heard import Heard
from mira.planning.parser.findings import pattern
from mira.planning.parser.numbers import number
from mira.planning.relative_changes import CLAUSE_END
from mira.score import parts
from mira.score.model import Score

_LEVEL_STEPS_DB = (3, 6, 10)
_SEMITONE_STEPS = (2, 3, 7)
"""For "a bit", for the bare word and for "much"."""
_RECORDED_SEMITONE_STEPS = (1, 2, 3)
_DB_PER_MARK = 3
_PINS = {"tempo": "tempo|speed|pace", "key": "key", "duration": "length|duration", "chords": "chords|harmony"}
"""What a note may ask by name to have kept."""
_PINNED = "|".join(_PINS.values())

_PIECE = r"(?:tune|melody|theme|piece|music|song|track|thing|one|take|version|idea|notes)"
_AS_IT_IS = r"(?: (?:exactly|just))?(?: (?:the same|as it is|as is|unchanged|intact|alone))?"
_KEEP = (
    rf"(?:(?:but|and|please|just|i|really|otherwise) )*(?:(?:keep(?:ing)?|leave|love|like|don't (?:change"
    rf"|touch)|without changing)"
    rf" (?:(?:the|this|that)(?: same)? (?:{_PIECE}|{_PINNED}|rest)|it(?! (?:\w+er|at|in|to|under"
    rf"|short|simple)\b)|everything else|all else)"
    rf"|(?:exactly )?(?:the )?same(?: (?:{_PIECE}|{_PINNED}|again))?(?! as)|don't want (?:another"
    rf"|a different|a new) {_PIECE}|nothing else|change nothing else"
    rf"|(?:the )?{_PIECE} is (?:great|good|perfect|lovely|fine)){_AS_IT_IS}(?:\Z| (?=(?:on|in|at|with|without"
    rf"|for|only|just|a|\w+er)\b))"
)
_NEW = (
    rf"(?:[\w']+ ){{0,4}}(?:(?:another|(?:completely |totally |whole |brand )?(?:different|new|fresh)) {_PIECE}"
    r"|start (?:over|again|afresh|from scratch)|from scratch|try again|something (?:completely "
    r"|totally )?(?:else|different|new)"
    rf"|(?:change|rewrite|redo|scrap|hate|(?:don't|do not) like) (?:the|this|that) (?:tune|melody|theme|piece|music))"
    r"(?: please| instead| altogether| entirely| from scratch)*(?:\Z| (?=(?:on|in|at|with|without|for)\b))"
)
_REFUSES_NEW = r"\b(?:not|no|never|don't(?! like)|without)\b(?! like)"
_OPENER = r"\A(?:(?:now|actually|ok(?:ay)?|(?:let's )?try(?: it)?(?= (?:at|in|on|with))) )+"
_PRAISE = (
    r"(?:(?:that's|that is|it's|this is|sounds|very|really|so|much|almost|nearly) )*"
    r"(?:good|great|nice|perfect|lovely|better|beautiful|close|fine|ok(?:ay)?|thanks|thank you|yes|no|hmm+|now"
    r"|actually|then|also)"
)

_BAR_LIST = (
    r"\b(?:(?:bars|measures) \d+(?:(?:,? and |, |-| to )\d+\b(?! ?(?:bpm|db|%|s\b|sec|bars)))+"
    r"|bar \d+(?: and bar \d+\b(?= are\b|[,;.]|\Z))+)"
)
_MOODS = {"minor": r"sadder|darker|gloomier", "major": r"happier|brighter|cheerier"}
"""What the same tune gets from another mode or, if it is in that mode, from a little change of pace."""
_HANDOVERS = (
    r"(?:(?:use|with|play|put) )?(?:on )?(?P<to>§) (?:instead|in place|rather than) (?:on )?(?P<part>§)",
    r"(?:replace|swap|switch|change|trade|turn|give|hand|move|put|play)?(?: out)? ?(?P<part>§)(?: out| over"
    r"| played)? (?:with|for|to|into|on) (?P<to>§)(?: instead)?",
    r"(?:let )?(?P<to>§) (?:to )?(?:plays?|takes?|carry|carries)(?: over)? (?P<part>§)(?: instead)?",
    r"(?:(?:play|played|put|do|hear) )?(?P<melody>on) (?P<to>§)(?: instead)?",
    r"(?:(?:use|with) )?(?P<to>§) instead|(?:switch|change) to §",
)


@dataclass
class Clauses:
    """What was taken out of a note."""

    rest: str = ""
    """The words that are left for the request parser."""
    checks: list[Check] = field(default_factory=list)
    keeps: bool = False
    """It says in so many words that the piece is to stay."""
    pinned: set[str] = field(default_factory=set)
    """The kinds of check that it says are to stay as they are."""
    replaces: bool = False
    redone: list[Span] = field(default_factory=list)
    """The stretches of time that are to have other music."""
    impossible: list[str] = field(default_factory=list)
    """A sentence for each clause that speaks of a part which the take does not have."""


def read_clauses(note: str, heard: Heard) -> Clauses:
    """Raises `InputError` for a bar that the take does not have."""
    found = Clauses()
    pieces = pattern(CLAUSE_END).split(_with_lists_joined(note.replace("’", "'")))
    for place in range(0, len(pieces), 2):
        clause = pattern(_OPENER).sub("", " ".join(pieces[place].split()))
        pieces[place] = f" {clause} "
        if pattern(_PRAISE).fullmatch(clause):
            pieces[place] = ""
        elif match := pattern(_KEEP).match(clause):
            found.keeps, pieces[place] = True, f" {clause[match.end() :]}"
            found.pinned |= {kind for kind, words in _PINS.items() if pattern(rf"\b(?:{words})\b").search(match[0])}
        elif (match := pattern(_NEW).match(clause)) and not (
            pattern(_REFUSES_NEW).search(match[0]) or Clause(clause).action == "rewrite"
        ):
            found.replaces, pieces[place] = True, f" {clause[match.end() :]}"
    if found.replaces and heard.score and "chords" in found.pinned:
        found.replaces = False
        found.checks.append(_rewrite(heard.score, (1, parts.numbered_bars(heard.score))))
    for place in range(0, len(pieces), 2):
        if (words := _read(Clause(pieces[place]), heard, found)) is not None:
            pieces[place] = f" {words} "
    found.rest = " ".join("".join(pieces).replace(" & ", " and ").split())
    return found


def _with_lists_joined(note: str) -> str:
    """The "and" of "drums and bass" or "bars 3 and 4" does not end a clause, unless more is said of the second."""
    mentions = instruments.find(note)
    for one, other in reversed(list(pairwise(mentions))):
        ends = pattern(r"(?: (?:up|down|out|back|are)\b[^,;.]*)?(?:[,;.!]| and | but |\Z)").match(note, other.end)
        opens = not pattern(r"\b(?:of|for|with|to|on) (?:the |an? )?\Z").search(note[: one.start]) or "rid of" in note
        if ends and opens and pattern(r" and (?:the )?").fullmatch(note[one.end : other.start]):
            note = f"{note[: one.end]} & {note[other.start :]}"
    return pattern(_BAR_LIST).sub(lambda bars: pattern(r",? and |, ").sub(" & ", bars[0]), note)


def _read(clause: Clause, heard: Heard, found: Clauses) -> str | None:
    """The plainer words to read in a clause's place, or None to leave it. Its checks go to `found`."""
    if clause.times and clause.action == "rewrite":
        found.redone.append(clause.span())
        return ""
    if not (clause.bars or clause.amount) and (words := _handover(clause, heard.score, found)) is not None:
        return words
    if heard.score and (
        mood := next((mode for mode, gist in _MOODS.items() if pattern(gist).fullmatch(clause.gist)), None)
    ):
        key = heard.source.now.key
        return mood if key and key.mode != mood else f"a bit {'faster' if mood == 'major' else 'slower'}"
    action, players = clause.action, [part for part in clause.parts if part not in PART_WORDS]
    if players == clause.parts != [] and not clause.bars and (words := _line_up(clause, heard, found)) is not None:
        return words
    if clause.amount and clause.amount["octaves"]:
        action = {"louder": "higher", "quieter": "lower", "remove": "lower"}.get(action or "", action)
    elif action == "lower" and clause.parts and clause.gist.startswith("lower") and MELODY not in clause.parts:
        action = "quieter"
    if heard.is_recording and action in ("higher", "lower") and not (clause.parts or clause.bars or clause.amount):
        return f"{'up' if action == 'higher' else 'down'} {_RECORDED_SEMITONE_STEPS[clause.size]} semitones"
    if heard.score is None or action is None or action in ("keep", "remove", "add"):
        return None
    return _on_a_score(action, clause, heard.score, found)


def _line_up(clause: Clause, heard: Heard, found: Clauses) -> str | None:
    """The words for the instruments that come, stay and go."""
    score, action = heard.score, clause.action
    if score and clause.is_alone:
        staying = {place for name in clause.parts for place in parts.places_of(score, name)}
        others = (parts.instrument_of(voice) for place, voice in enumerate(score.voices) if place not in staying)
        coming, going = clause.parts, list(dict.fromkeys(filter(None, others)))
    elif action == "keep" and heard.is_recording:
        found.keeps = True
        return ""
    elif action in ("keep", "add", "remove"):
        coming, going = ([], clause.parts) if action == "remove" else (clause.parts, [])
    else:
        return None
    named = [name for name in going if _is_one_of_its_family(score, name)]
    found.checks += [Handover(part=name) for name in named]
    bans = [Instrument(name=name, present=False) for name in going if name not in named]
    return ", ".join(map(str, [*bans, *(Instrument(name=name) for name in coming)]))


def _on_a_score(action: str, clause: Clause, score: Score, found: Clauses) -> str | None:
    """The level of the whole piece is left to `relative_changes`, and no register can be asked of some bars."""
    is_level = action in ("louder", "quieter") and not clause.bars
    if (is_level and not clause.parts) or (clause.bars and action in ("higher", "lower")):
        return None
    words: list[str] = []
    named: list[str | None] = [*clause.parts] or [None]
    for part in named:
        if part and not parts.places_of(score, part):
            if is_level and action == "louder" and "more" in clause.gist:
                words.append(f"with {part}")
            else:
                found.impossible.append(f'"{clause.text}" changes nothing, since the piece has no {part}.')
        elif is_level and len(parts.places_of(score, part)) == len(score.voices):
            words.append(action)
        elif clause.bars:
            ranges = clause.bar_ranges(parts.numbered_bars(score))
            found.checks += [_of_bars(action, part, bars, clause, score) for bars in ranges]
        else:
            found.checks.append(_of_a_part(action, part, clause, score, keeps=found.keeps))
    return ", ".join(words)


def _is_one_of_its_family(score: Score | None, name: str) -> bool:
    """Whether an accompanying voice has this very name, as "strings" may beside a cello that a ban would take too."""
    if score is None or 0 in (places := parts.places_of(score, name)):
        return False
    return any(parts.plays(voice, name) for place, voice in enumerate(score.voices) if place not in places)


def _of_a_part(action: str, part: str | None, clause: Clause, score: Score, *, keeps: bool) -> Check:
    if action in ("louder", "quieter"):
        return Level.checked(
            part=part, db=_decibels(action, clause), volumes_before=tuple(parts.volumes(score).items())
        )
    if action in ("higher", "lower"):
        amount = clause.amount
        octaves = amount and amount["octaves"] and (1 if amount["octaves"] == "an" else number(amount["octaves"]))
        if not octaves and part == MELODY:
            part = None  # Short of an octave, a tune cannot move without its chords.
        semitones = round(12 * (octaves or 1)) if octaves or part else _SEMITONE_STEPS[clause.size]
        return register(score, part, semitones if action == "higher" else -semitones)
    return _density(action, ACCOMPANIMENT if keeps and not part and len(score.voices) > 1 else part, None, score)


def _of_bars(action: str, part: str | None, bars: Bars, clause: Clause, score: Score) -> Check:
    if action == "rewrite":
        return _rewrite(score, bars)
    if action in ("busier", "simpler"):
        return _density(action, part, bars, score)
    if (mark := parts.mean_mark(score, part, bars)) is None:
        raise InputError(f'"{clause.text}" changes nothing, since no such note starts there.')
    steps = round(_decibels(action, clause) / _DB_PER_MARK) or (1 if action == "louder" else -1)
    return BarLevel.checked(part=part, bars=bars, steps=steps, mark_before=round(mark, 3))


def _decibels(action: str, clause: Clause) -> float:
    db = number(clause.amount["db"]) if clause.amount and clause.amount["db"] else _LEVEL_STEPS_DB[clause.size]
    return db if action == "louder" else -db


def _density(direction: str, part: str | None, bars: Bars | None, score: Score) -> Density:
    before = parts.notes_per_bar(score, parts.places_of(score, part), bars)
    return Density.checked(part=part, bars=bars, direction=direction, notes_before=round(before, 3))


def _rewrite(score: Score, bars: Bars) -> Rewrite:
    if score.melody.percussion or not (pitches := parts.tune_pitches(score, bars)):
        raise InputError("No note of the tune starts in the bars that are to be rewritten.")
    return Rewrite.checked(bars=bars, pitches_before=pitches)


def register(score: Score, part: str | None, semitones: int) -> Register:
    if (pitch := parts.mean_pitch(score, part)) is None:
        raise InputError(f"The {part or MELODY} has no pitches, so it cannot be moved up or down.")
    return Register.checked(part=part, semitones=semitones, pitch_before=round(pitch, 3))


def _handover(clause: Clause, score: Score | None, found: Clauses) -> str | None:
    """The words for who comes and who goes. On a score, the newcomer also takes over the other's notes."""
    match = next(filter(None, (pattern(gist).fullmatch(clause.gist) for gist in _HANDOVERS)), None)
    if match is None:
        return None
    groups = match.groupdict()
    names = iter(clause.parts)
    slots = {slot: next(names) for slot in sorted(filter(groups.get, {"to", "part"} & groups.keys()), key=match.start)}
    to, part = slots.get("to", clause.parts[0]), slots.get("part", MELODY if groups.get("melody") else None)
    if to in PART_WORDS:  # As in "a trumpet on the tune".
        to, part = part or to, to
    if (entry := instruments.lookup(to)) is None or (score is None and part in (None, *PART_WORDS)):
        return None
    banned = part is not None and part not in PART_WORDS and not instruments.covers(part, to)
    if score and entry.program is not None:
        places = [
            place
            for place in parts.places_of(score, part or _likeliest(score, entry))
            if not score.voices[place].percussion
        ]
        if places and (leaving := part if part in PART_WORDS else parts.instrument_of(score.voices[places[0]])) != to:
            found.checks.append(Handover.checked(part=part or leaving or MELODY, to=to))
            # Cellos that replace the "brass" voice leave a trumpet where it is.
            others = (voice for place, voice in enumerate(score.voices) if place not in places)
            banned = banned and not any(parts.plays(voice, part or "") for voice in others)
    return f"no {part}, with {to}" if banned else f"with {to}"


def _likeliest(score: Score, newcomer: instruments.InstrumentEntry) -> str:
    """Whom "cello instead" replaces: a bass replaces the bass, and any other instrument whoever has the tune."""
    playing = [entry for voice in score.voices if (entry := instruments.lookup(parts.instrument_of(voice) or ""))]
    basses = [entry.name for entry in playing if entry.role == "bass" and instruments.covers("bass", newcomer.name)]
    return basses[0] if basses else parts.instrument_of(score.melody) or MELODY
