"""Scanners for tempo, duration, meter, length, loudness and looping."""

import re
from collections.abc import Iterator

from mira.core.checks import MAX_SECONDS
from mira.lexicon import instruments, styles
from mira.planning.parser.findings import (
    CLOSES,
    GOES_ON,
    IS,
    OPENS,
    PIECE,
    Finding,
    all_of,
    followed,
    pattern,
    preceded,
)
from mira.planning.parser.numbers import ABOUT, NUMBER, START, TO, number

_AT_MOST = (
    r"(?:at most|up to|under|below|within|max(?:imum|\.)?(?: (?:length|duration))?(?: of|:)?"
    r"|(?:less|shorter|fewer) than"
    r"|(?:no|not|never|nothing)(?: be)? (?:(?:more|longer|faster|louder) than|over|above)"
    r"|(?:not|never|don't)(?: to)? exceed(?:ing)?|slower than|<=?|≤)"
)
_AT_LEAST = (
    r"(?:at least|above|min(?:imum)?(?: (?:length|duration))?(?: of|:)?|(?:more|longer|faster) than"
    r"|(?:no|not)(?: be)? (?:(?:less|shorter|slower|fewer) than|under|below)|>=?|≥)"
)
_BOUND = rf"(?:(?P<most>{_AT_MOST}) ?|(?P<least>{_AT_LEAST}) ?)?"
_BOUND_AFTER = (
    r"(?:(?P<or_less> (?:or (?:less|shorter|under|fewer|slower)|max(?:imum)?|at (?:the )?most|tops)\b(?! ?[\w:]))"
    r"|(?P<or_more> (?:or (?:more|longer|faster)|minimum|at least)\b(?! ?[\w:]))|(?: or so\b|-?ish\b))?"
)
_PLUS_MINUS = r" ?\(?(?:±|\+/?-|plus or minus|give or take) ?"

_OPEN_TEMPO_RATIO = 1.4
_OPEN_DURATION_RATIO = 2

_BPM = (
    r"(?:bpm|b\.p\.m|beats?[- ](?:per|a)[- ]min(?:ute)?|beats?/min(?:ute)?"
    r"|to the (?:dotted )?(?:quarter|crotchet)(?: note)?)"
)
_HALF_TIME = r"(?:half|double)[- ]?time(?: feel)?"
_TEMPO_MARK = (
    r"(?:(?:[♩♪]|\U0001d15f|\U0001d158\U0001d165)\ufe0f?\.?|(?:dotted[- ])?(?:quarter|crotchet|half|minim)(?:[- ]note)?"
    r"|q|m\.?m\.?|Q: ?\d/\d) ?(?:=|equals) ?"
)
_TEMPO = (
    rf"{START}(?P<label>(?:tempo(?: range| marking)?(?: \(bpm\))?|bpm|metronome(?: mark(?:ing)?)?){IS}|{_TEMPO_MARK})?"
    rf"{_BOUND}(?P<at>at |@ ?)?{ABOUT}?(?P<between>between )?(?P<minus>(?:(?<=at )|(?<=: )|(?<==))-)?(?P<low>{NUMBER})"
    rf"(?:(?: ?{_BPM})?(?:{TO}|(?(between) and |(?!)))(?P<high>{NUMBER})(?! ?(?:/|-?bars?\b|sec))"
    rf"| or (?P<other>{NUMBER})(?= ?{_BPM}))?"
    rf"(?:{_PLUS_MINUS}(?P<slack>{NUMBER}))?(?P<plus>\+)?(?:-?ish)?"
    rf"(?P<unit> tempo(?={CLOSES})(?!:)|[- ]?{_BPM}\b(?! ?[:=] ?\d))?"
    rf"(?:{_PLUS_MINUS}(?P<slack_after>{NUMBER})(?P<percent> ?%)?(?: ?bpm)?\)?)?{_BOUND_AFTER}(?(unit)(?: tempo\b)?)"
)

_UNIT = r"(?:hours?|hrs?|h|minutes?|mins?|m|seconds?|secs?|s)(?![a-z'])"
_UNIT_SECONDS = {"h": 3600, "m": 60, "s": 1}
_HALF = r"[- ]and[- ]a[- ]half"
CLOCK = r"\d{1,3}(?::[0-5]\d){1,2}(?!:?\d)"
_SECONDS = rf"{NUMBER}[- ]?s(?:ec(?:ond)?s?)?(?![a-z'])"
AMOUNT_OF_TIME = (
    rf"(?:{CLOCK}(?: ?min(?:ute)?s?\b)?|\d{{1,2}}'[0-5]\d(?:\"|'')?|\d{{1,3}}(?:\"|''|″)(?= long| in length)"
    rf"|half[- ](?:an?[- ])?(?:minute|hour)\b|{_SECONDS}"
    rf"|(?:{NUMBER}(?:{_HALF}| 1/2)?[- ]?|an? (?=minute|hour)){_UNIT}"
    rf"(?:{_HALF}|(?:,? and |,? |-)?{_SECONDS}|(?<=\dm)[0-5]\d\b| ?(?:[0-5]\d|thirty)(?={CLOSES}| long))?)"
)
_DURATION = (
    rf"{START}(?P<label>(?:duration|length|run ?time|running time){IS}|seconds: "
    rf"|(?:lasts|lasting|(?:should|must|to|will) last) (?:for )?)?{_BOUND}{ABOUT}?"
    rf"(?P<between>between )?(?:(?P<low>{AMOUNT_OF_TIME}|{NUMBER})(?:{TO}|(?(between) and |(?!))|(?P<either> or )"
    rf"|(?(least),? (?:and|but) {_AT_MOST} |(?!))))?"
    rf"(?P<high>{AMOUNT_OF_TIME}|(?:(?<=duration: )|(?<=duration=)|(?<=seconds: ))\d{{1,9}}(?={CLOSES}))"
    rf"(?!{TO}\d+ ?{_UNIT}|{TO}{CLOCK})"
    rf"(?:{_PLUS_MINUS}(?P<slack>{NUMBER})(?: ?s(?:ec(?:ond)?s?)?\b)?\)?)?"
    rf"(?P<long>[- ]long\b| in (?:length|duration|total)\b| total\b| duration\b(?!:))?{_BOUND_AFTER}"
)
_EXACTLY = r"(?:exactly|precisely)"
_A_PART = (
    r"\b(?:every|each|per|first|final|(?:the|its) last|opening|closing|after|before|until|till|by|into|next|another"
    r"|extra|(?:repeat|hold|held|sustain|vamp)\w* for) (?:the )?|\x04,? for "
    r"|\b(?:fad\w+|build\w*|swell\w*)(?:[- ](?:in|out|up))? (?:over|of|for|in) "
)
_THE_SOURCE = (
    r"\b(?:(?:cut-?down|cut|edit|version|excerpt|part|clip|loop)s? (?:of|from)|down from) (?:the|my|our|this|an?) "
)
_AN_EFFECT = (
    r"(?:reverb|delay|decay|tail|fade|pause|silence|gap|rest|attack|release|crossfade|count|pickup|build"
    r"|instrumental (?:intro|outro|break))"
)

_TIME_WORD = r"(?:time signature|time sig|meter|metre|time)"
_COUNTS = r"(?:two|three|four|five|six|seven|nine|eleven|twelve)"
_METER = (
    rf"{START}(?P<label>{_TIME_WORD}{IS}|(?-i:M): ?)?"
    r"(?:(?P<top>\d{1,3}) ?(?P<sign>[/:-]|(?<= )) ?(?P<bottom>\d{1,3})"
    rf"|(?P<top_word>{_COUNTS})[-/ ](?P<bottom_word>two|four|eight))(?:(?=time)|(?![\w/%]|\.\d))"
    rf"(?P<unit>[- ]?{_TIME_WORD}\b(?!:))?"
)
_SEVERAL_METERS = r"\b(?:signatures|meters|metres):? (?:like |such as |\()?(?:\d+/\d+(?:,? (?:and|or)|,) )*"
_NAMED_METERS = {
    r"common[- ]time": "4/4",
    r"cut[- ](?:common[- ])?time|alla breve": "2/2",
    r"waltz[- ](?:time|meter|metre)|three[- ]quarter[- ]time": "3/4",
}
_BEATS = (
    rf"{START}({NUMBER}) (?:quarter[- ]note |crotchet )?beats (?:per|to (?:the|a)|in (?:a|each|every)|a) "
    r"(?:bar|measure)\b"
)

_BARS = r"(?:bars?|measures?)\b"
# The piece itself stops, as against "the drums stop after 8 bars".
_STOPS_AFTER = (
    r"(?:(?<!\w )|(?<=\bit )|(?<=\bit must )|(?<=\bit should ))"
    r"(?:stop|end|finish)(?:s|es)? after "
)
_LENGTH = (
    rf"{START}(?:(?:(?:number of |total )?(?:bars|measures)|(?:bar|measure) count) ?[:=] ?(?P<labelled>{NUMBER})"
    rf"|(?:number of {_BARS}|(?:bar|measure) count){IS}{ABOUT}?(?P<counted>{NUMBER})"
    rf"|(?:(?:length|duration){IS}|{_STOPS_AFTER})?{_BOUND}{ABOUT}?"
    rf"(?P<low>(?:between {NUMBER} and |{NUMBER}(?:{TO}| or | ?x ?)))??"
    rf"(?P<bars>{NUMBER})[- ]?(?:full |complete |whole )?{_BARS}"
    rf"(?:[- ]long\b| in (?:length|total|all)\b| total\b)?{_BOUND_AFTER})"
)
_LUFS = r"(?:db ?)?(?:lufs|lkfs)\b"
_MINUS = r"(?:- ?|minus |negative )"
_LOUDNESS = (
    rf"{START}(?:(?:master(?:ed)?|normali[sz]ed?)(?: it)? (?:to|at) |(?:(?:target|integrated) )?loudness{IS})?"
    rf"{_BOUND}{ABOUT}?(?:(?P<span>{_MINUS}{NUMBER} (?:to|and) )?(?P<minus>{_MINUS}|\+)?(?P<level>{NUMBER})[- ]?{_LUFS}"
    rf"|{_LUFS} ?[:=]? ?{_MINUS}(?P<labelled>{NUMBER}))(?: integrated)?"
)
_SMOOTHLY = r"(?:seamless|perfect|clean|smooth|endless|infinite|continuous|gapless)"
_FIGURE = r"(?:riff|lick|motif|figure|pattern|phrase|hook|ostinato|arpeggio|sample|progression|chord|line)s?"
_LOOP = (
    rf"\b(?:(?:{_SMOOTHLY}(?:ly)?[- ]){{1,2}}loop(?:s|ed|ing|able)?|loop-?able|loop[- ](?:friendly|ready)"
    rf"|(?:loop(?:s|ed|ing)?|repeat(?:s|ing)?) (?:{_SMOOTHLY}ly|forever|without (?:a |any )?(?:gap|seam|click|break)s?)"
    r"|loop(?:ing)? ?[:=] ?(?:yes|true|on)|(?:on|in) a loop|on loop"
    r"|(?:(?:that|which|must|should|can|will|to|it)(?: be)? )loop(?:s|ed)?"
    rf"(?: well| {_SMOOTHLY}ly| without (?:a |any )?(?:gap|seam|click|break)s?| back(?: to the (?:start|beginning))?)?"
    r"|(?P<bare>loop(?:s|ing|ed)?))\b"
)


def tempos(text: str) -> Iterator[Finding]:
    for match in pattern(rf"{START}(\d{{2,3}}) ?/ ?(\d{{2,3}}) ?{_BPM}\b").finditer(text):
        slower, faster = sorted(map(int, match.groups()))
        if faster == 2 * slower:  # One tempo, and its half or double.
            yield Finding(*match.span(), "tempo", {"bpm": int(match[1])}, says_more=True)
    matches = [match for match in pattern(_TEMPO).finditer(text) if _is_tempo(match)]
    bounds = [match for match in matches if _is_bounded(match) or match["plus"]]
    allowed = _tempo_range(bounds)
    felt = [match for match in matches if _is_only_felt(match)]
    for match in matches:
        if match in felt and len(felt) < len(matches):
            yield Finding(*match.span())
            continue
        if match["other"] or _is_bounded(match) or match["plus"]:
            yield Finding(*match.span(), "tempo" if allowed and not match["other"] else None, allowed, weak=True)
            continue
        low = number(match["low"]) * (-1 if match["minus"] else 1)
        fields = _interval("bpm", low, number(match["high"]) if match["high"] else low)
        if slack := match["slack"] or match["slack_after"]:
            fields["tolerance"] = number(slack) * (low / 100 if match["percent"] else 1)
        elif not match["high"] and _is_exact(match):
            fields["tolerance"] = 0
        yield Finding(*match.span(), "tempo", fields)


def _is_only_felt(match: re.Match[str]) -> bool:
    """Whether this is how another tempo is to feel, as in "144 BPM (72 BPM feel)"."""
    if preceded(match, rf"(?:\b(?:feel(?:s|ing)?|felt)|[(,] ?{_HALF_TIME})(?: (?:like|as|at|of|is))?:? "):
        return True
    in_brackets = preceded(match, r"\( ?(?:or )?")
    return followed(match, rf" (?:{_HALF_TIME} )?feel\b") or (
        in_brackets and followed(match, rf" (?:in )?{_HALF_TIME}")
    )


def _tempo_range(bounds: list[re.Match[str]]) -> dict[str, float]:
    """What "no faster than 70 BPM" and its like allow together. An end that is left open is set generously."""
    floors, ceilings = [], []
    for match in bounds:
        if match["most"] or match["or_less"]:
            ceilings.append(number(match["high"] or match["low"]))
        else:
            floors.append(number(match["low"]))
    if not bounds:
        return {}
    low = max(floors) if floors else round(min(ceilings) / _OPEN_TEMPO_RATIO)
    high = min(ceilings) if ceilings else round(low * _OPEN_TEMPO_RATIO)
    return _interval("bpm", low, high) if 10 <= low <= high <= 500 else {}


def _is_tempo(match: re.Match[str]) -> bool:
    if match["unit"]:
        return True
    if (
        match["label"]
        and not preceded(match, r"\b(?:mid|up|down)[- ]")
        and not re.fullmatch(r"(?:19|20)\d\d", match["low"])
    ):
        return not followed(match, rf"[/%\w]|:\d|[- ](?:{_UNIT}|{_BARS}|bit\b)")
    if not match["at"] and not match["high"] and _follows_a_genre(match):
        return followed(match, rf"(?!:\d){CLOSES}| (?:in\b|(?-i:[A-G][#b]?m?)(?!\w))")
    # "A jig at 110" gives a tempo, and "retiring at 65" an age.
    if not match["at"] or preceded(match, r"\b(?!swing)\w+(?:ing|ed) "):
        return False
    return 50 <= number(match["low"]) <= 220 and followed(match, rf"(?!:\d){CLOSES}| (?:in|with)\b")


def _follows_a_genre(match: re.Match[str]) -> bool:
    """Producers leave out the unit: "dnb 174", "trap beat 140". Below 100 the number may be a year."""
    if not match[0].isdecimal() or not 102 <= int(match[0]) <= 200:
        return False
    before = match.string[max(0, match.start() - 32) : match.start()].rstrip().removesuffix(" beat")
    return any(mention.entry.kind == "genre" and mention.end == len(before) for mention in styles.find(before))


def durations(text: str) -> Iterator[Finding]:
    # Broadcasters write a thirty-second spot as ":30".
    for match in pattern(r"(?<!\S):(0[1-9]|[1-9]\d)(?![\w:/])(?! ?(?:bpm|bars|sec|min))").finditer(text):
        if not preceded(match, r"\b(?:at|by|from|until) "):
            yield Finding(*match.span(), "duration", {"seconds": int(match[1])})
    for match in pattern(_DURATION).finditer(text):
        if not _is_duration(match):
            continue
        high = seconds(match["high"])
        low = seconds(match["low"], unit_of=match["high"]) if match["low"] else high
        # "For a 3 hour drive" says what the music is for, and no take could last that long.
        occasion = high > MAX_SECONDS and not match["long"] and _describes_an_occasion(match)
        moment = not match["long"] and preceded(match, r"(?<!it )(?<!in )(?<!set )\bat (?:the )?")
        if (
            match["either"]
            or occasion
            or moment
            or preceded(match, _A_PART)
            or (preceded(match, _THE_SOURCE) and not followed(match, GOES_ON))
            or followed(match, rf" (?:of )?{_AN_EFFECT}")
        ):
            yield Finding(*match.span())
        elif match["low"] or not _is_bounded(match):
            slack = {"tolerance": number(match["slack"])} if match["slack"] else {}
            if not slack and low == high and _is_exact(match):
                slack = {"tolerance": 0}
            yield Finding(*match.span(), "duration", _interval("seconds", low, high) | slack)
        elif (match["most"] or match["or_less"]) and high <= MAX_SECONDS:
            yield Finding(
                *match.span(), "duration", _interval("seconds", 0, high), label=f"at most {high:g} seconds long"
            )
        elif 0 < high <= MAX_SECONDS:
            longest = min(high * _OPEN_DURATION_RATIO, MAX_SECONDS)
            yield Finding(*match.span(), "duration", _interval("seconds", high, longest), weak=True)
        else:
            yield Finding(*match.span())


def _is_exact(match: re.Match[str]) -> bool:
    return (
        bool(pattern(_EXACTLY).search(match[0]))
        or preceded(match, rf"\b{_EXACTLY} (?:at )?|\b(?:exact|precise) ")
        or followed(match, rf",? \(?(?:{_EXACTLY}|exact|sharp|on the dot){CLOSES}")
    )


def _describes_an_occasion(match: re.Match[str]) -> bool:
    if preceded(match, r"\b(?:for|during|on|through) (?:an?|my|our|the) "):
        return True
    return not (preceded(match, r"\ban? ") or followed(match, rf"{GOES_ON}| of\b| (?:[\w-]+ ){{0,3}}{PIECE}"))


def _is_duration(match: re.Match[str]) -> bool:
    time = match["high"].lower()
    if match["label"] or match["long"]:
        return True
    if re.fullmatch(r"\d{4}s?", match["low"] or ""):
        return False
    if ":" in time:
        return not preceded(match, r"\b(?:at|past|since) |@ ?|(?-i:[a-z] [A-Z][a-z]+) ") and not followed(
            match, r" ?[ap]\.?m\b"
        )
    if time == "a minute":
        return followed(match, rf"{GOES_ON}| of\b") and not preceded(match, r"\b(?:wait|beats|in) ")
    if re.fullmatch(r"\d+ ?[mh]", time):
        return False
    if time.endswith(" second") and followed(match, r" (?:chance|thought|hand|violin)s?\b"):
        return False
    if re.fullmatch(r"\d+s|[5-9]0 s", time):
        return _counts_seconds(match, int(time[:-1]))
    return not followed(match, r" (?:ago|late|later|away)\b")


def _counts_seconds(match: re.Match[str], count: int) -> bool:
    """Whether "30s" is half a minute, as against a decade, an age or several drum machines."""
    if count > 300 or preceded(match, r"'|\b(?:the|their|my|his|her|early|mid|late|roaring)[- ]"):
        return False
    if count % 10 or not 20 <= count <= 90:
        return count > 0
    if match["most"] or match["or_less"] or (match["low"] and not match["low"].endswith("0s") and count <= 60):
        return True
    if followed(match, r" (?:clip|spot|ad|advert|commercial|sting|bumper|snippet|loop|of)\b"):
        return count <= 60
    if count <= 40:
        return followed(match, rf"{GOES_ON}| (?:\w+ )?(?:{PIECE}|ad|intro|outro|video)\b")
    approximate = bool(pattern(ABOUT).match(match[0]))
    return followed(match, CLOSES) and (approximate or (count == 60 and preceded(match, OPENS) and _is_last(match)))


def _is_last(match: re.Match[str]) -> bool:
    """Whether only other values follow. Among descriptions, "60s" is more likely one of them."""
    return followed(match, r"\.?\Z|, ?(?!\d{4}|\d0s)[\d\x01]")


def seconds(time: str, *, unit_of: str = "") -> float:
    """`unit_of` lends its unit to a bare number, as in "2-3 minutes"."""
    time = time.lower()
    if clock := re.match(r"\d+(?:[:']\d+)+", time):
        return sum(int(part) * 60**place for place, part in enumerate(reversed(re.split("[:']", clock[0]))))
    if time.startswith("half"):
        return 1800 if time.endswith("hour") else 30
    parts = pattern(rf"({NUMBER}|\ban?\b)(?:{_HALF}| 1/2)?[- ]?({_UNIT})?(?:{_HALF})?")
    lent = parts.search(unit_of)
    default = lent[2] if lent and lent[2] else "s"
    total = 0.0
    for part in parts.finditer(time):
        count = 1 if part[1] in ("a", "an") else number(part[1])
        count += 0.5 * ("half" in part[0] or "1/2" in part[0])
        total += count * _UNIT_SECONDS[(part[2] or default)[0].lower()]
    return total


def meters(text: str) -> Iterator[Finding]:
    for match in pattern(_METER).finditer(text):
        top, bottom = (int(number(match[part] or match[f"{part}_word"])) for part in ("top", "bottom"))
        if _is_meter(match, top, bottom):
            kind = None if preceded(match, _SEVERAL_METERS) else "meter"
            yield Finding(*match.span(), kind, {"signature": f"{top}/{bottom}"})
    for source, signature in _NAMED_METERS.items():
        for match in pattern(rf"\b(?:{_TIME_WORD}{IS})?(?:{source})\b").finditer(text):
            yield Finding(*match.span(), "meter", {"signature": signature})
    for match in pattern(_BEATS).finditer(text):
        beats = int(number(match[1]))
        # Six beats may be 6/8 or 6/4.
        kind = "meter" if beats in (2, 3, 4, 5, 7) else None
        yield Finding(*match.span(), kind, {"signature": f"{beats}/4"}, weak=True)


def _is_meter(match: re.Match[str], top: int, bottom: int) -> bool:
    named = bool(match["label"] or match["unit"])
    usual = 2 <= top <= 21 and bottom in (2, 4, 8, 16)
    if match["sign"] == "/":
        fraction = followed(match, r"[- ](?:of (?:the|a)|size|inch|speed|notes?|cup|length)\b")
        return (named and (top, bottom) not in ((24, 7), (1, 2))) or (usual and not fraction)
    return usual and (
        named or (match["top_word"] is not None and preceded(match, r"\bin ") and followed(match, GOES_ON))
    )


def lengths(text: str) -> Iterator[Finding]:
    for match in all_of(_LENGTH, text, needs="bar|measure"):
        # A twelve-bar blues is a form, and goes round as often as it likes.
        part = followed(
            match,
            rf"[- ](?:blues|patterns?|phrases?|units?|sections?|each|(?:chord )?progression|(?:of )?{_AN_EFFECT})",
        )
        if part or match["low"] or _is_bounded(match) or preceded(match, _A_PART):
            yield Finding(*match.span())
        else:
            yield Finding(
                *match.span(), "length", {"bars": number(match["labelled"] or match["counted"] or match["bars"])}
            )


def loudnesses(text: str) -> Iterator[Finding]:
    for match in all_of(_LOUDNESS, text, needs=_LUFS):
        # Loudness is never above zero, so people leave the minus out.
        level = number(match["level"] or match["labelled"]) * (1 if match["minus"] == "+" else -1)
        exact = not (match["span"] or match["most"] or match["least"])
        yield Finding(*match.span(), "loudness" if exact else None, {"lufs": level or 0})


def loops(text: str) -> Iterator[Finding]:
    for match in pattern(_LOOP).finditer(text):
        if _names_the_piece(match) if match["bare"] else not _is_said_of_a_part(match):
            yield Finding(*match.span(), "loop")


def _is_said_of_a_part(match: re.Match[str]) -> bool:
    """Whether something within the piece goes round, as in "funk with a riff that loops"."""
    clause = re.split(r"[,.;:\n]", match.string[max(0, match.start() - 80) : match.start()])[-1]
    subject = pattern(r"(?: (?:that|which|should|must|is|plays|playing))* \Z").sub("", clause)
    is_a_part = pattern(rf"\b{_FIGURE}\Z").search(subject) or any(
        mention.end == len(subject) for mention in instruments.find(subject)
    )
    is_a_verb = pattern(r"(?:that|which|must|should|can|will|to|on|in|loop\w*|repeat\w*) ").match(match[0])
    if not (is_a_part and is_a_verb):
        return False
    # "A piano riff that loops seamlessly" is the whole piece.
    return not pattern(_SMOOTHLY).search(match[0]) or bool(pattern(r"\b(?:with|over|featuring)\b").search(subject))


def _names_the_piece(match: re.Match[str]) -> bool:
    """Whether "loop" is what is asked for, as in "a menu loop", and not an ingredient, as in "over a piano loop"."""
    if followed(match, r"[- ](?:pedal|station|based)| ?[:=]") or preceded(match, r"\b(?:tape|feedback|time|non)[- ]"):
        return False
    if preceded(match, OPENS) and followed(match, GOES_ON):
        return True
    if match["bare"].lower() == "looping" and followed(match, rf" (?:[\w-]+ ){{0,2}}{PIECE}"):
        return True
    opening = match.start() < 80 and not pattern(r"[,.;\n]|\b(?:with|over|featuring|and|on|of|about)\b").search(
        match.string, 0, match.start()
    )
    return match["bare"].lower() != "loops" and (opening or preceded(match, r"\x01 |\b(?:as a|background|menu|game) "))


def _is_bounded(match: re.Match[str]) -> bool:
    return any(match[group] for group in ("most", "least", "or_less", "or_more"))


def _interval(name: str, low: float, high: float) -> dict[str, float]:
    return {name: low} if low == high else {name: (low + high) / 2, "tolerance": abs(high - low) / 2}


SCANNERS = (loudnesses, tempos, meters, lengths, durations)
