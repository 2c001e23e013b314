"""What only a note can say: to keep or drop the piece, and to change one part or some bars of it.

A clause is boiled down to its gist. Its bars, its parts and its size are taken out, and so are the words that only
make it a sentence, so that "could you turn the strings down a bit" leaves "turn § down".
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from mira.core.checks import Check, Instrument
from mira.core.checks.relative import ACCOMPANIMENT, MELODY, Density, Handover, Level, Register
from mira.core.errors import InputError
from mira.lexicon import instruments
from mira.planning.notes.heard import Heard
from mira.planning.parser.findings import pattern
from mira.planning.parser.numbers import NUMBER, number
from mira.planning.relative_changes import CLAUSE_END, LITTLE, MUCH
from mira.score import parts
from mira.score.model import Score

_LEVEL_STEPS_DB = (3, 6, 10)
_SEMITONE_STEPS = (2, 3, 7)
"""For "a bit", for the bare word and for "much"."""
_RECORDED_SEMITONE_STEPS = (1, 2, 3)

_PIECE = r"(?:tune|melody|theme|piece|music|song|track|thing|one|take|version|idea|notes)"
_AS_IT_IS = r"(?: (?:exactly|just))?(?: (?:the same|as it is|as is|unchanged|intact|alone))?"
_KEEP = (
    rf"(?:(?:but|and|please|just|i|really|otherwise) )*(?:(?:keep(?:ing)?|leave|love|like|don't (?:change"
    rf"|touch)|without changing)"
    rf" (?:(?:the|this|that)(?: same)? (?:{_PIECE}|chords|harmony|rest|tempo|key)|it(?! (?:\w+er|at|in|to|under"
    rf"|short|simple)\b)|everything else|all else)"
    rf"|(?:exactly )?(?:the )?same(?: (?:{_PIECE}|chords|tempo|key|again))?(?! as)|don't want (?:another"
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

_PART_WORDS = {
    MELODY: r"melody|tune|lead(?: line)?|top line",
    ACCOMPANIMENT: r"accompaniment|backing|chords|background",
}
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_BARS = (
    rf"\b(?:(?:bars?|measures?) (?P<first>{NUMBER})(?:(?: ?[-–] ?| (?:to|through|&) )(?P<last>{NUMBER}))?"
    rf"|(?P<end>first|opening|last|final)(?: (?P<count>{NUMBER}))? (?:bars?|measures?)"
    rf"|(?:(?P<word>{'|'.join(_ORDINALS)})|(?P<place>\d+)(?:st|nd|rd|th)) (?:bar|measure))\b"
)
_AMOUNT = rf"\b(?:(?P<db>{NUMBER}) ?db|(?P<octaves>an|{NUMBER}) octaves?)\b"
_FILLERS = (
    r"(?<![\w'])(?:the|an?|some|that|that's|those|this|these|it|it's|is|are|be|being|feels?|sounds?|seems?"
    r"|please|just|only|now|also|again|then"
    r"|can|could|would|should|you|we|i|i'd|let's|want|needs?|(?<!\bdon't )like|make|maybe|try|part|parts|line"
    r"|section|in(?! place)|of|by|at"
    r"|mix|still|overall|whole|piece|thing|everything|entirely|altogether|completely|really|there|there's|has"
    r"|have)(?![\w'])"
)
_MOVE = r"(?:turn|bring|pull|push|take|move|put|shift|transpose|go|play|pitch|dial|tone)"
_GISTS = {
    "remove": r"(?:take|get|leave|cut|pull) (?:back )?(?:out|off|away)|lose|drop|remove|cut|ditch|kill|mute"
    r"|scrap|delete"
    r"|without|no|get rid|no more|to go|do without|don't(?: like| care for)?|enough",
    "add": r"(?:(?:bring|put|add|throw|get|include|with)(?: back)?|back)?(?: ?(?:too|as well|on top|to))?",
    "louder": rf"(?:{_MOVE} )?(?:up|forward)|louder|too (?:quiet|soft|faint)|boost|raise|more|(?:can't|cannot"
    rf"|barely|hardly) hear"
    r"|bring out|more prominent|stronger|buried",
    "quieter": rf"(?:{_MOVE} )?down|quieter|softer|too (?:loud|prominent|strong)|less(?: loud| prominent)?"
    rf"|reduce|soften|(?:pull|dial) back"
    r"|overpowering|not so loud",
    "higher": rf"(?:{_MOVE} )?(?:higher(?: key| pitch| register)?|up higher)|too low|(?:raise|up) (?:key|pitch)"
    rf"|(?:transpose|pitch|shift) up",
    "lower": rf"(?:{_MOVE} )?(?:lower|deeper)(?: key| pitch| register)?|too high|(?:drop|down) (?:key|pitch)"
    rf"|(?:transpose|pitch|shift) down",
    "busier": r"busier|more (?:notes|movement|going on|busy|elaborate|ornate|active|intricate|complex"
    r"|complicated)|add more notes"
    r"|too (?:plain|simple|sparse|empty|bare|static)|embellish|ornament|decorate|fill out",
    "simpler": r"simpler|simplify|sparser|plainer|thin out|(?:less|not so|not as) (?:busy|complicated|complex"
    r"|cluttered|fussy|going on)"
    r"|(?:fewer|less|too many) notes|too (?:busy|complicated|complex|fussy|cluttered|crowded|dense|much going on)",
}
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
    replaces: bool = False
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
        elif (match := pattern(_NEW).match(clause)) and not pattern(_REFUSES_NEW).search(match[0]):
            found.replaces, pieces[place] = True, f" {clause[match.end() :]}"
    for place in range(0, len(pieces), 2):
        if (words := _read(_Clause(pieces[place]), heard, found)) is not None:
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
    return pattern(r"\b((?:bars|measures) \d+) and (?=\d)").sub(r"\1 & ", note)


class _Clause:
    def __init__(self, text: str) -> None:
        self.text = " ".join(text.split())
        text = self.text.lower().strip("?")
        self.bars = pattern(_BARS).search(text)
        self.amount = pattern(_AMOUNT).search(text)
        self.size = (
            0
            if pattern(rf"\b(?:{LITTLE})\b").search(text)
            else 2
            if pattern(rf"(?<!too )\b(?:{MUCH})\b").search(text)
            else 1
        )
        text = pattern(rf"{_BARS}|{_AMOUNT}|(?<!too )\b(?:{LITTLE}|{MUCH})\b").sub(" ", text)
        named = [(each.start, each.end, each.entry.name) for each in instruments.find(text)]
        for part, words in _PART_WORDS.items():
            found = (match.span() for match in pattern(rf"\b(?:{words})\b").finditer(text))
            named += [
                (*span, part) for span in found if not any(start < span[1] and span[0] < end for start, end, _ in named)
            ]
        for start, end, _ in sorted(named, reverse=True):
            text = f"{text[:start]}§{text[end:]}"
        self.parts = [name for *_, name in sorted(named)]
        self.gist = " ".join(pattern(_FILLERS).sub(" ", text).split())

    @property
    def action(self) -> str | None:
        """What it wants of all its parts."""
        words = " ".join(self.gist.replace("§", " ").replace("&", " ").split())
        if self.gist.count("§") > 1 + self.gist.count("&"):
            return None
        return next((name for name, gist in _GISTS.items() if pattern(gist).fullmatch(words)), None)


def _read(clause: _Clause, heard: Heard, found: Clauses) -> str | None:
    """The plainer words to read in a clause's place, or None to leave it. Its checks go to `found`."""
    if not (clause.bars or clause.amount) and (words := _handover(clause, heard.score, found)) is not None:
        return words
    if heard.score and (
        mood := next((mode for mode, gist in _MOODS.items() if pattern(gist).fullmatch(clause.gist)), None)
    ):
        key = heard.source.now.key
        return mood if key and key.mode != mood else f"a bit {'faster' if mood == 'major' else 'slower'}"
    action, players = clause.action, [part for part in clause.parts if part not in _PART_WORDS]
    if action in ("remove", "add") and players == clause.parts != [] and not clause.bars:
        named = [name for name in players if action == "remove" and _is_one_of_its_family(heard.score, name)]
        found.checks += [Handover(part=name) for name in named]
        return ", ".join(str(Instrument(name=name, present=action == "add")) for name in players if name not in named)
    if clause.amount and clause.amount["octaves"]:
        action = {"louder": "higher", "quieter": "lower", "remove": "lower"}.get(action or "", action)
    elif action == "lower" and clause.parts and clause.gist.startswith("lower") and MELODY not in clause.parts:
        action = "quieter"
    if heard.is_recording and action in ("higher", "lower") and not (clause.parts or clause.bars or clause.amount):
        return f"{'up' if action == 'higher' else 'down'} {_RECORDED_SEMITONE_STEPS[clause.size]} semitones"
    if heard.score is None or action in (None, "remove", "add"):
        return None
    return _on_a_score(action, clause, heard.score, found)


def _on_a_score(action: str | None, clause: _Clause, score: Score, found: Clauses) -> str | None:
    """The level of the whole piece is left to `relative_changes`, and only a density can be asked of some bars."""
    if (action in ("louder", "quieter") and not clause.parts) or (clause.bars and action not in ("busier", "simpler")):
        return None
    words: list[str] = []
    named: list[str | None] = [*clause.parts] or [None]
    for part in named:
        if part and not parts.places_of(score, part):
            if action == "louder" and "more" in clause.gist:
                words.append(f"with {part}")
            else:
                found.impossible.append(f'"{clause.text}" changes nothing, since the piece has no {part}.')
        elif action in ("louder", "quieter") and len(parts.places_of(score, part)) == len(score.voices):
            words.append(str(action))
        else:
            found.checks += _measured(action, part, clause, score, keeps=found.keeps)
    return ", ".join(words)


def _is_one_of_its_family(score: Score | None, name: str) -> bool:
    """Whether an accompanying voice has this very name, as "strings" may beside a cello that a ban would take too."""
    if score is None or 0 in (places := parts.places_of(score, name)):
        return False
    return any(parts.plays(voice, name) for place, voice in enumerate(score.voices) if place not in places)


def _measured(action: str | None, part: str | None, clause: _Clause, score: Score, *, keeps: bool) -> Iterator[Check]:
    amount, sign = clause.amount, 1 if action in ("louder", "higher") else -1
    if action in ("louder", "quieter"):
        db = number(amount["db"]) if amount and amount["db"] else _LEVEL_STEPS_DB[clause.size]
        yield Level.checked(part=part, db=sign * db, volumes_before=tuple(parts.volumes(score).items()))
    elif action in ("higher", "lower"):
        octaves = amount and amount["octaves"] and (1 if amount["octaves"] == "an" else number(amount["octaves"]))
        if not octaves and part == MELODY:
            part = None  # Short of an octave, a tune cannot move without its chords.
        yield register(
            score, part, sign * round(12 * (octaves or 1) if octaves or part else _SEMITONE_STEPS[clause.size])
        )
    else:
        bars = _bars(clause.bars, score) if clause.bars else None
        if keeps and not (part or bars) and len(score.voices) > 1:
            part = ACCOMPANIMENT
        before = parts.notes_per_bar(score, parts.places_of(score, part), bars)
        yield Density.checked(part=part, bars=bars, direction=action, notes_before=round(before, 3))


def register(score: Score, part: str | None, semitones: int) -> Register:
    if (pitch := parts.mean_pitch(score, part)) is None:
        raise InputError(f"The {part or MELODY} has no pitches, so it cannot be moved up or down.")
    return Register.checked(part=part, semitones=semitones, pitch_before=round(pitch, 3))


def _bars(match: re.Match[str], score: Score) -> tuple[int, int]:
    total = score.bar_count - bool(score.pickup)
    if match["end"]:
        size = min(total, round(number(match["count"] or "1")))
        first, last = (1, size) if match["end"] in ("first", "opening") else (total - size + 1, total)
    else:
        first = _ORDINALS.index(match["word"]) + 1 if match["word"] else round(number(match["first"] or match["place"]))
        first, last = sorted((first, round(number(match["last"])) if match["last"] else first))
    if not 1 <= first <= last <= total:
        raise InputError(f'The note speaks of "{match[0]}", and the piece has bars 1 to {total}.')
    return first, last


def _handover(clause: _Clause, score: Score | None, found: Clauses) -> str | None:
    """The words for who comes and who goes. On a score, the newcomer also takes over the other's notes."""
    match = next(filter(None, (pattern(gist).fullmatch(clause.gist) for gist in _HANDOVERS)), None)
    if match is None:
        return None
    groups = match.groupdict()
    names = iter(clause.parts)
    slots = {slot: next(names) for slot in sorted(filter(groups.get, {"to", "part"} & groups.keys()), key=match.start)}
    to, part = slots.get("to", clause.parts[0]), slots.get("part", MELODY if groups.get("melody") else None)
    if to in _PART_WORDS:  # As in "a trumpet on the tune".
        to, part = part or to, to
    if (entry := instruments.lookup(to)) is None or (score is None and part in (None, *_PART_WORDS)):
        return None
    banned = part is not None and part not in _PART_WORDS and not instruments.covers(part, to)
    if score and entry.program is not None:
        places = [
            place
            for place in parts.places_of(score, part or _likeliest(score, entry))
            if not score.voices[place].percussion
        ]
        if places and (leaving := part if part in _PART_WORDS else parts.instrument_of(score.voices[places[0]])) != to:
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
