"""The craft items: a recording is free of each fault that the request does not ask for."""

from collections.abc import Mapping, Sequence
from typing import get_args

from mira.core.checks import Sound
from mira.core.rubric import Item, items_for
from mira.planning.parser.negation import asks_for

_STOPS = r"(?:end(?:s|ing)?|stop(?:s|ping)?|finish(?:es|ing)?|cut(?:s|ting)?(?:[- ]?off)?)"
_STARTS = r"(?:(?:start|open)(?:s|ing)?|begin(?:s|ning)?|lead(?:s|ing)?[- ]in)"
_SHORT_FORM = (
    r"sting(?:er)?s?|jingles?(?! bell)|sound[- ]effects?|sfx|one[- ]shots?|idents?|bumpers?"
    r"|(?:audio|sonic|sound) logos?"
    r"|notification|(?:alert|ui|button|menu) (?:sound|tone|click)s?|(?:short|brief|quick|tiny) (?:\w+ )?fanfare"
)
_WANTED_BY: Mapping[str, str] = {
    "silence": r"(?:only|just|pure|nothing but) silence|silent (?:track|file|audio|piece)|\Asilence\Z",
    "fragment": _SHORT_FORM,
    "dropouts": r"silences?|(?:go(?:es)?|falls?) silent|silent (?:bar|beat|break|moment|passage|section)s?"
    r"|pauses?|gaps?|drop[- ]?outs?|(?:an?|long|full|with|bars?'?|beats?'?|seconds?'?|of) rests?"
    r"|breaks? in the (?:music|sound)|stop[- ](?:time|start)|dead stops?"
    r"|start[- ]stop|stutter\w*|glitch\w*|gated|choppy|chopped|false ending|(?:cuts?|drops?|cutting|dropping) out",
    "silent tail": rf"(?:{_STOPS}|clos(?:es|ing)|followed|trailing) (?:[\w.]+ ){{0,5}}silence"
    r"|silent (?:tail|end\w*|outro)|silence (?:at the end|after)",
    "silent start": rf"(?:{_STARTS}|preceded) (?:[\w.]+ ){{0,5}}(?:silence|pause|rest|nothing)"
    r"|silent (?:start|intro\w*|opening|beginning|lead[- ]in|count[- ]in)|(?:opening|initial|leading) silence"
    r"|silence,? (?:at the (?:very )?(?:start|beginning)|first|up front|(?:and )?then|followed|before(?! the drop))"
    r"|first (?:[\w.]+ ){0,4}(?:silent|silence)|(?:from|out of) (?:\w+ )?silence|pre[- ]?roll"
    r"|\A(?:after )?[\w. ]{1,20} (?:seconds?|s|bars?) of silence\Z",
    "noise": r"nois(?:es?|y)|hiss\w*|static|crackl\w*|rain(?:s|fall|storms?|drops?|ing|forest)?|drizzle|downpour"
    r"|thunder(?:storms?)?|(?:snow|sand)?storms?|blizzard|breeze|gusts?|(?<!wood )wind(?! (?:[\w-]+ )?(?:instrument"
    r"|ensemble|band|section|quintet|quartet|trio|orchestra|chime|down)s?\b|-)|ocean|sea(?! shant)|seashore"
    r"|surf(?! rock)"
    r"|(?<!sine )(?<!square )(?<!synth )waves|water(?:fall)?s?|rivers?|(?:mountain|forest|flowing|babbling) streams?"
    r"|creek|brook|(?:camp)?fire(?:place)?"
    r"|applause|crowd|traffic|engines?|fans?|room tone|ambi[ea]nce|field recordings?|nature sounds?|soundscapes?"
    r"|asmr|glitch\w*|whoosh\w*|risers?|sweeps?|(?:cymbal|snare|drum) (?:wash|swell|roll)\w*|shakers?"
    r"|sound[- ]effects?|sfx",
    "stuck sound": r"dron(?:es?|ing)|hum(?:s|ming)?|buzz\w*|(?:test|pure|sine|reference|tuning|dial|pedal) (?:tone"
    r"|note)s?"
    r"|(?:sine|square|sawtooth|triangle)[- ]?waves?|[\d.]+ ?k?hz|binaural|isochronic|tanpura|shruti|beeps?|alarms?"
    r"|sirens?"
    r"|(?:held|sustained|single|one|constant|steady|continuous|unchanging|fixed) (?:[\w#-]+ ){0,3}(?:tone|note|chord"
    r"|pitch)s?"
    r"|glitch\w*|stutter\w*|skipping|stuck|frozen|beat[- ]repeat|locked groove|metronome|click track",
    "clipping": r"clipp(?:ing|ed)|distort\w*|saturat\w*|overdriv\w*|fuzz\w*|bit[- ]?crush\w*|blown[- ]out|harsh noise"
    r"|square[- ]waves?|chiptune|8[- ]?bit",
    "abrupt end": rf"(?:abrupt|sudden|hard|cold|dead|sharp)(?:ly)? {_STOPS}|{_STOPS} (?:\w+ )?(?:abrupt(?:ly)?"
    r"|sudden(?:ly)?|cold|dead|mid[- ]\w+)|cuts? (?:off|to (?:silence|black))",
}
"""By fault, the words that ask for it, or for something that measures the same."""
_EXCUSED_BY_CHECK = {"fragment": {"duration", "length", "structure"}, "abrupt end": {"loop"}}

_MAY_FILL_THE_TAKE = ("noise", "stuck sound")
_MUSIC = (
    r"(?<!noise )(?<!drone )(?<!sleep )(?<!meditation )(?<!ambient )music|songs?|tunes?|melod\w+|beats|groove|riffs?"
    r"|chords|ballad|lo-?fi|trailer|soundtrack|jingle|piano|guitars?|drums|glitch\w*|stutter\w*|final|ends on"
)
_TEXTURES = r"nois[ey](?! rock| pop)|drone|ambient|soundscape|field recording|experimental|meditat\w+|sleep|synth\w*"


def craft_items(stated: Sequence[Item]) -> list[Item]:
    """An item against each fault, except those that a stated item asks for, excuses or already checks."""
    asked = [item.whole_check for item in stated if item.whole_check]
    kinds = {check.kind for check in asked}
    checks = []
    for fault in get_args(Sound.model_fields["fault"].annotation):
        if fault not in _WANTED_BY:  # A fade-out is a fault only to someone who says so.
            continue
        if kinds & _EXCUSED_BY_CHECK.get(fault, set()) or Sound(fault=fault) in asked:
            continue
        if not any(asks_for(item, _WANTED_BY[fault]) for item in stated):
            checks.append(Sound(fault=fault))
        elif fault in _MAY_FILL_THE_TAKE and any(_asks_for_more_than(fault, item) for item in stated):
            checks.append(Sound(fault=fault, passages_allowed=True))
    return items_for(checks, "craft")


def _asks_for_more_than(fault: str, item: Item) -> bool:
    """Whether an item asks for music that the noise or the fixed sound, though wanted too, cannot be alone."""
    if item.source != "stated" or item.type == "negative":
        return False
    if asks_for(item, _MUSIC):
        return True
    # An organ or a voice can hold a drone, but neither can be rain.
    plays = item.type == "style" or (fault == "noise" and item.type in ("instrumentation", "vocal", "harmony"))
    return plays and not asks_for(item, _TEXTURES)
