"""Turning what no check covers into short wishes that a listener can be asked about."""

import re

from mira.core.rubric import ItemType
from mira.lexicon import instruments, styles
from mira.planning.reading.findings import pattern

_GLUE = frozenset(
    """a an the this it its it's that which is are be being been must should shall can could will would need needs has have
    having to of in at on by with and or but also plus as so some any i i'd i'm me my we us you want wants please thanks thank
    hi hello hey create compose write make generate produce give use uses using used include includes including
    featuring features feature add play plays played playing keep let set written just exactly strictly absolutely about
    around approximately roughly there employ employs incorporate incorporating maintain ensure for from too""".split()  # noqa: SIM905
)
# These say nothing alone, but belong to a wish that has other words: "sad song", "piano only".
_EMPTY = frozenset(
    """music piece track song tune melody composition something one thing like long length duration total tempo time key
    meter metre signature form structure range note notes pitch every each all lie lies stay stays remain fall within
    between instrument instruments instrumentation style genre mood only throughout whole entire overall sure lasting
    last lasts looking scored arranged bars bpm yes true steady constant new original get forget don't do not without
    nothing loudness rhythm consisting made go goes run runs""".split()  # noqa: SIM905
)
_WORD = r"[^\s,.;:!?()\[\]\"/=*#>•-]+"
_EDGE_SIGNS = " \t,.;:!?/-–—=*#>•`、。，"
_OPENING = r"(?:(?:i|we)(?:'d| would) (?:like|love)|(?:i'm |i am )?looking for|make sure|make it(?= (?:sound|feel)))\b"
_KEPT_IN_FRONT = ("for", "about", "too")

_TYPE_WORDS: dict[ItemType, str] = {
    "vocal": r"vocal\w*|voices?|sing\w+|lyric\w*|rap|chant\w*|humming|falsetto|a cappella|duet|choirs?",
    "production": r"production|produced|mix\w*|master\w*|reverb\w*|delay|saturation|distortion|stereo|tape|vinyl|filter\w*"
    r"|compress\w+|side-?chain\w*|autotune|textures?|timbres?|loud\w*",
    "rhythm": r"tempo|bpm|rhythm\w*|groove|swing|shuffle|syncopat\w+|pulse|slow\w*|fast\w*|\d+/\d+|allegr\w+|andant\w+"
    r"|adagio|largo|lento|presto|vivace|moderato|rubato",
    "harmony": r"chords?|harmon\w+|melod\w+|key|modulat\w+|major|minor|pentatonic|scale|cadences?|arpeggios?|dissonan\w+",
    "structure": r"intro|outro|verses?|chorus\w*|bridge|sections?|build\w*|drops?|climax|ending|fade\w*|bars?|form"
    r"|seconds?|minutes?|transitions?",
    "mood": r"mood|feel\w*|atmospher\w+|vibes?|energy|emotion\w*",
    "style": r"style|inspired|reference|reminiscent|aesthetic",
}


def has_content(text: str) -> bool:
    """Whether any word says something about the music."""
    return any(word not in _GLUE and word not in _EMPTY for word in re.findall(_WORD, text.lower()))


def trim(text: str) -> str:
    """`text` without the little words that tied it to its neighbours."""
    text = text.strip(_EDGE_SIGNS)
    if opening := pattern(_OPENING).match(text):
        text = text[opening.end() :]
    words = text.split()
    first = next((place for place in range(len(words)) if not _is_loose(words, place)), len(words))
    while len(words) > first and words[-1].lower() in _GLUE and not _is_note(words[-1]):
        words.pop()
    text = " ".join(words[first:]).strip(_EDGE_SIGNS.replace("#", ""))
    return text.strip('"') if text.count('"') == 1 else text


def _is_loose(words: list[str], place: int) -> bool:
    word = words[place].lower()
    if word in _KEPT_IN_FRONT:
        return False
    scale = words[place] == "A" and " ".join(words[place + 2 : place + 3]).lower() in ("pentatonic", "minor", "chord")
    return (word in _GLUE and not scale) or bool(re.fullmatch(r"\d[.)]", word))


def _is_note(word: str) -> bool:
    return word == "A"


def wish_type(text: str) -> ItemType:
    """The part of the music that a wish is about."""
    if pattern(rf"\b(?:{_TYPE_WORDS['vocal']})\b").search(text):
        return "vocal"
    kinds = {mention.entry.kind for mention in styles.find(text)}
    if instruments.find(text) and "genre" not in kinds:
        return "instrumentation"
    named = (name for name, words in _TYPE_WORDS.items() if pattern(rf"\b(?:{words})\b").search(text))
    return next(named, "style" if "genre" in kinds else "mood" if kinds else "other")
