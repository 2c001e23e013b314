"""Scanners for the key, the range and the last note."""

import re
from collections.abc import Iterator

from mira.core.pitch import Pitch
from mira.lexicon import instruments, styles
from mira.planning.parser.findings import (
    ALLOWED,
    CLOSES,
    GOES_ON,
    IS,
    OPENS,
    PIECE,
    Finding,
    followed,
    pattern,
    preceded,
)
from mira.planning.parser.numbers import TO

_EDGE = r"(?<![\w#&'À-ž])"
_NOTE = r"[A-G](?:#|b|[- ]?(?:sharp|flat|natural)\b|♮)?"
_MODE = r"(?:major|minor|maj|min|ionian|dorian|phrygian|lydian|mixolydian|aeolian|locrian)"
_KEY_LABEL = rf"(?:(?:(?:home )?key(?: signature)?|tonality|tonal cent(?:re|er)|scale|mode){IS}(?:in )?\"?|(?-i:K): ?)"
_KEY = (
    rf"{_EDGE}(?P<label>{_KEY_LABEL})?(?P<note>{_NOTE})(?:[- ]?(?P<form>harmonic |melodic |pentatonic )?"
    rf"(?P<mode>{_MODE})|(?P<m>m))?(?![\w#&'À-ž])(?P<scale> (?:pentatonic|blues scale))?"
    r"(?P<noun>[- ](?:key|mode|scale|tonality)\b(?!:))?"
)
_MODE_ALONE = (
    rf"\b(?:(?:key|mode|tonality|scale) ?[:=] ?(?P<labelled>{_MODE})\b"
    rf"|(?P<named>{_MODE})(?: pentatonic)?(?P<gap>[- ])(?:key|mode|tonality|scale)\b|in (?P<bare>{_MODE})(?={GOES_ON}))"
)
_MODE_NEARBY = rf"[,;\n]? ?\(?(?:(?:mode|scale) ?[:=] ?|in (?:the )?)?({_MODE})(?: mode| scale|(?={CLOSES}))"
"""The mode in "in D, dorian mode" or "key: D, scale: minor"."""
_CHORD_WORD = (
    r"[- ]?(?:chords?|triads?|arpeggios?|third|second|sixth|seventh|ninth|\d(?:st|nd|rd|th)"
    r"|[679](?![\w/]| ?-?(?:bar|meas|sec|min)))\b"
)
_TRANSPOSING = r"\b(?:whistle|harmonica|recorder)s? in "

_PITCH = rf"(?:middle C(?: \(C4\))?|{_NOTE} ?\d)(?![\w#/])"
_RANGE_LABEL = rf"(?:(?:pitch |note |melodic |vocal )?(?:range|compass|ambitus|tessitura){IS}|rang(?:e|es|ing) )"
_RANGE = (
    rf"{_EDGE}(?P<label>{_RANGE_LABEL})?(?P<lead>(?:between|from|within|inside|spanning) )?(?P<low>{_PITCH})"
    rf"(?:{TO}| up to | ?\.\.\.? ?|(?(lead) and |(?!)))(?P<high>{_PITCH})(?!-[A-G])(?: range\b)?"
)
_FROM_A_PITCH = (
    rf"{_EDGE}(?:{_RANGE_LABEL})?(?:(?:(?:between|from) )?(?P<anchor>{_PITCH}) (?:(?:up |down )?to|and) (?:the |an )?"
    rf"(?:(?P<note>{_NOTE})|octave) (?P<side>above|below|higher|lower)(?: it| that| middle C)?"
    rf"|(?:the|one) octave (?P<octave_side>above|below) (?P<octave_anchor>{_PITCH}))"
)
_SCALE_NOTE = r"(?-i:[A-G])(?:#|b|[- ](?:sharp|flat))?(?![\w#'])"
_NOTE_LIST = rf"{_SCALE_NOTE}(?:(?:,? (?:and|or|&) |, ?|[ -]){_SCALE_NOTE}){{1,11}}"
_NOTE_SET = (
    rf"\b(?:(?:only|just) )?(?:the )?(?:notes|pitches):? {_NOTE_LIST}(?: only\b)?"
    rf"|\b(?:only|just)(?: us(?:e|es|ing))? {_NOTE_LIST}|{_EDGE}{_NOTE_LIST} only\b"
)
_NEVER = (
    r"\b(?:no|not|never|nothing|don't|avoid)"
    r"(?: (?:notes?|pitch(?:es)?|go(?:es|ing)?|drop|dip|fall|rise|climb|may|should|must|be))* "
)
_OUTER_NOTE = rf"(?: {ALLOWED})?(?: (?:note|pitch))?(?: {ALLOWED})?{IS}"
_LOWEST = (
    rf"(?:(?:{_NEVER}|\bn?or )(?:below|lower than|under) |\b(?:lowest|bottom|low|min|floor){_OUTER_NOTE}|\bdown to "
    r"|\b(?:keep it|stays?|and) above |\bat least )"
)
_HIGHEST = (
    rf"(?:(?:{_NEVER}|\bn?or )(?:above|higher than|over) |\b(?:highest|top|high|max|ceiling){_OUTER_NOTE}"
    r"|\bup to (?:(?:high|top) )?|\b(?:keep it|stays?|and) below |\bat most )"
)

_DEGREES = {
    r"tonic|root|key ?note|home note|first(?: scale)? degree|(?:scale )?degree 1": 1,
    r"supertonic": 2,
    r"mediant|third|3rd|(?:scale )?degree 3": 3,
    r"subdominant": 4,
    r"dominant|fifth|5th|(?:scale )?degree 5": 5,
    r"submediant": 6,
}
_LAST_NOTE = (
    r"(?:very )?(?:last|final|ending|end|closing|concluding) "
    r"(?:melody |sounding )?(?:note|pitch(?: class)?|tone)"
)
_FINAL = (
    r"\b(?P<also>(?:start|begin)\w* and )?"
    r"(?:(?:(?:end|finish|clos|conclud|terminat|land|resolv|cadenc|settl|stop)(?:e|s|es|ed|ing)?"
    r"|com(?:e|es|ing) to rest|wraps?)"
    r"(?: (?:it|up|back|home|the (?:tune|melody|piece)))? (?P<link>on|to|with)"
    r"(?: (?:the|an?(?= [A-G]\b| long| held| low| high)))?"
    r"(?: (?:long|held|low|high))?(?: (?:note|pitch))? "
    rf"|{_LAST_NOTE}(?: of the {PIECE}| (?:you|we|i) \w+| heard| played)?"
    rf"(?:{IS}| (?:has|needs) to be )(?:(?:the|an?) )?|(?:final|ending|end) ?[:=] ?)"
    rf"(?:(?P<degree>{'|'.join(_DEGREES)})(?: (?:scale )?degree| note)?(?: of the (?:scale|key))?"
    rf"|(?P<note>{_NOTE})\d?)(?![\w#'])"
)
_FINAL_FIRST = (
    rf"{_EDGE}(?:(?P<made>make )|let )?(?P<note>{_NOTE})\d? (?(made)|(?:as|is|for|(?:must |should )?be) )"
    rf"(?:the|its|your) {_LAST_NOTE}\b"
)


def keys(text: str) -> Iterator[Finding]:
    for match in pattern(_KEY).finditer(text):
        if not _is_key(match):
            continue
        # "CM" is C major, unless the whole request is in capitals.
        minor = match["m"] == "m" or (match["m"] and text.isupper())
        fields = {"tonic": _note(match["note"]), "mode": _mode(match["mode"] or ("minor" if minor else "major"))}
        weak = not (match["mode"] or match["m"]) and preceded(match, _TRANSPOSING)
        end = match.end()
        if not (match["mode"] or match["m"]) and (nearby := pattern(_MODE_NEARBY).match(text, end)):
            fields["mode"], end = _mode(nearby[1]), nearby.end()
        weak = weak or followed(match, r" (?:feel|vibe)\b")
        yield Finding(match.start(), end, "key", fields, weak=weak, says_more=bool(match["form"] or match["scale"]))


def modes(text: str) -> Iterator[Finding]:
    """Keys without a tonic. In "a minor-key bell melody" the words describe the melody, and stay with it."""
    for match in pattern(_MODE_ALONE).finditer(text):
        if not followed(match, r" (?:change|shift)") and not preceded(match, rf"{_MODE}(?: or (?:an? )?|/)"):
            adjective = match["gap"] == "-" and not followed(match, GOES_ON)
            fields = {"mode": _mode(match["labelled"] or match["named"] or match["bare"])}
            says_more = adjective or "pentatonic" in match[0].lower()
            yield Finding(*match.span(), "key", fields, weak=adjective, says_more=says_more)


def _is_key(match: re.Match[str]) -> bool:
    chord = rf"{_CHORD_WORD}| (?:and|to|or) {_NOTE}(?:m| {_MODE})? chords\b"
    if followed(match, chord) or preceded(match, r"\bchords?(?: of|:)? "):
        return False
    if match["mode"]:
        return match["note"].upper() != "A" or _is_the_note_a(match)
    if not followed(match, rf"\"|{GOES_ON}") and not match["noun"] and not match["scale"]:
        word_like = match["note"].upper() == "A" or match["note"].islower() or followed(match, r"[-.]| (?:radio|synth)")
        if word_like or (not match["m"] and not match["label"] and not _names_music(match)):
            return not word_like and len(match["note"]) > 1 and preceded(match, r"\bin ")
    if match["label"]:
        return not preceded(match, r"\b(?:low|large|small|grand|epic)[- ]")
    if match["m"]:
        return _is_short_minor(match)
    if match["note"].lower() in ("a flat", "a sharp", "a natural", "a") and match["note"][0] == "a":
        return preceded(match, r"\bin ") and followed(match, CLOSES)
    return preceded(match, r"\bin ") and not followed(match, r"\.\w")


def _is_short_minor(match: re.Match[str]) -> bool:
    """Whether "Am" is a key, as against a verb, a time of day or a radio band."""
    if preceded(match, r"\bin ") or "#" in match["note"]:
        return True
    return match["note"][0].isupper() and match["m"] == "m" and not preceded(match, r"\d ?|\bI |'")


def _is_the_note_a(match: re.Match[str]) -> bool:
    """Whether "a minor" names a key, or begins "a minor character" or "a minor key"."""
    if match["label"] or match["form"] or match[0][1] != " ":
        return True
    if match["noun"] and preceded(match, OPENS) and match["noun"].lower().endswith("key"):
        return False
    # Mid-sentence, only a note has a capital. A Title In Capitals tells nothing.
    if (
        match["note"] == "A"
        and preceded(match, r"(?-i:[a-z\d]),? |\x01,? |(?-i:\b(?:In|Of)) ")
        and match["mode"].islower()
    ):
        return True
    if match["noun"]:
        return match["note"] == "A" and not match.string.isupper() and not match["noun"].lower().endswith("key")
    if match["scale"]:
        return True
    if not preceded(match, rf"\bin |{OPENS}") and match["note"] == "a":
        return followed(match, rf"{CLOSES}| \d") and not preceded(match, r"\b(?:for|of|as|is|by|to|about|with) ")
    return followed(match, GOES_ON) or (match["mode"].lower() != "major" and _names_music(match))


def _names_music(match: re.Match[str]) -> bool:
    """Whether the next word is a kind of piece, a genre or an instrument."""
    ahead = match.string[match.end() : match.end() + 24]
    genres = [mention for mention in styles.find(ahead) if mention.entry.kind == "genre"]
    starts = {mention.start for mention in genres} | {mention.start for mention in instruments.find(ahead)}
    return 1 in starts or followed(match, rf" {PIECE}\b")


def note_sets(text: str) -> Iterator[Finding]:
    """No check holds "only the notes G, A and B", so it is kept in one piece."""
    return (Finding(*match.span()) for match in pattern(_NOTE_SET).finditer(text))


def ranges(text: str) -> Iterator[Finding]:
    for match in pattern(_FROM_A_PITCH).finditer(text):
        anchor = _pitch(match["anchor"] or match["octave_anchor"])
        note = _note(match["note"]) if match["note"] else anchor[:-1]
        sign = 1 if (match["side"] or match["octave_side"]).lower() in ("above", "higher") else -1
        octaves = (f"{note}{octave}" for octave in range(10)[::sign])
        beyond = (name for name in octaves if sign * (Pitch.parse(name).midi - Pitch.parse(anchor).midi) > 0)
        if other := next(beyond, None):
            yield Finding(*match.span(), "range", _ends(anchor, other))
    for match in pattern(_RANGE).finditer(text):
        # Unannounced, "C7-G7" is two chords.
        chords = match["low"][-1] in "79" or preceded(match, r"[A-G#\d]-|\bchords?:? ")
        if match["label"] or match["lead"] or not chords:
            yield Finding(*match.span(), "range", _ends(match["low"], match["high"]))
    lowest, highest = (
        pattern(
            rf"(?:{lead}|{_EDGE}(?={_PITCH} (?:as|is) the {word}))({_PITCH})(?: (?:as|is) the {word}(?: note)?)?"
        ).search(text)
        for lead, word in ((_LOWEST, "lowest"), (_HIGHEST, "highest"))
    )
    if lowest and highest:
        # Each half claims its own words, and the two equal checks become one item.
        for half in (lowest, highest):
            yield Finding(*half.span(), "range", {"low": _pitch(lowest[1]), "high": _pitch(highest[1])})


def _ends(first: str, second: str) -> dict[str, str]:
    low, high = sorted((_pitch(first), _pitch(second)), key=lambda name: Pitch.parse(name).midi)
    return {"low": low, "high": high}


def finals(text: str) -> Iterator[Finding]:
    """A degree such as "the tonic" is reported as a number, to be named once the key is known."""
    for match in pattern(_FINAL).finditer(text):
        if followed(match, rf"[- ]?{_MODE}\b|{_CHORD_WORD}|-\w"):
            continue
        says_more = bool(match["also"])
        if match["degree"] and followed(match, GOES_ON):
            degree = next(value for source, value in _DEGREES.items() if pattern(source).fullmatch(match["degree"]))
            yield Finding(*match.span(), "final", {"degree": degree}, says_more=says_more)
        elif match["note"] and _is_last_note(match):
            yield Finding(*match.span(), "final", {"note": _note(match["note"])}, says_more=says_more)
    for match in pattern(_FINAL_FIRST).finditer(text):
        yield Finding(*match.span(), "final", {"note": _note(match["note"])})


def _is_last_note(match: re.Match[str]) -> bool:
    """Whether the letter is a note, and not the start of "ends on a high" or "closes with a sharp hit"."""
    article = match["note"].split()[0].upper() == "A" and not match[0][-1].isdigit()
    capital = match["note"][0] == "A" and match[0][1].islower()
    return not article or capital or followed(match, GOES_ON)


def _note(words: str) -> str:
    sign = words[1:].lower().strip("- ")
    return words[0].upper() + {"sharp": "#", "flat": "b", "natural": "", "♮": ""}.get(sign, sign)


def _pitch(words: str) -> str:
    return "C4" if words.lower().startswith("middle") else _note(words[:-1]) + words[-1]


def _mode(word: str) -> str:
    return {"maj": "major", "min": "minor", "ionian": "major", "aeolian": "minor"}.get(word.lower(), word.lower())


NOTE_SCANNERS = (ranges, finals, note_sets)
KEY_SCANNERS = (keys, modes)
