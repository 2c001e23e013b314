"""Turning what no check covers into short wishes that a listener can be asked about."""

import re

from mira.core.checks import ItemType
from mira.lexicon import instruments, styles
from mira.planning.parser.findings import pattern

_FUNCTION_WORDS = frozenset(
    """
    a an the this it its it's that which is are be being been must should shall can could will would need needs has
    have having to of in at on by with and or but also plus as so some any i i'd i'm me my we us you want wants please
    thanks thank hi hello hey create creates compose write make while yet generate produce give use uses using used
    include includes including featuring features feature add play plays played playing keep let follow following set
    written pls plz thx exactly strictly absolutely about around approximately roughly there employ employs
    incorporate incorporating maintain ensure for from too + &
    """.split()  # noqa: SIM905
)
# Any request is for these, so they need no item.
_ANY_MUSIC = frozenset(
    """
    music piece track song songs tracks tune composition something one thing new original looking get just sure made
    instrument instruments instrumentation style genre mood
    """.split()  # noqa: SIM905
)
# These say nothing alone, but belong to a wish that has other words: "sad song", "piano only".
_EMPTY = _ANY_MUSIC | frozenset(
    """
    melody like long length duration total tempo time key meter metre signature form structure range note notes pitch
    every each all lie lies stay stays remain fall within between only throughout whole entire overall lasting last
    lasts scored arranged bars bpm yes true steady constant forget don't do not without nothing feel designed loudness
    rhythm consisting go goes run runs
    """.split()  # noqa: SIM905
)
_WORD = r"[^\s,.;:!?()\[\]\"/=*#>•-]+"
_EDGE_SIGNS = " \t,.;:!?/-–—=*#>•`、。，"
_OPENING = r"(?:(?:i|we)(?:'d| would) (?:like|love)|(?:i'm |i am )?looking for|make sure|make it(?= (?:sound|feel)))\b"
_BEFORE_ADJECTIVE = r"\b(?:an?|the|by|of|on|with|featuring|[a-z]{3,}ing|\w+,)(?: \w+ly)?"
ADJECTIVE = (
    r"(?:(?!music)[\w-]{2,}(?:ic|ive|ous|ful|less|ant|ed|eal|y)|dark|warm|soft|deep|raw|sharp|clean|bright|smooth"
    r"|cold|dense"
    r"|calm|fresh|slow|fast|light|loud|crisp|subtle|gentle|serene|modern|tense|rich|lush|thick|big|sweet|simple|sad|quiet)"
)
_DANGLING = _FUNCTION_WORDS - {"set", "play", "playing", "me", "you", "us", "it"}
_VERB_AND_PARTICLE = r"(?:com|kick|fad|join|drop|eas|creep|swell)(?:e|s|es|ing|ed)? in"
_KEPT_IN_FRONT = ("for", "about", "too")

_TYPE_WORDS: dict[ItemType, str] = {
    "vocal": r"vocal\w*|voices?|sing\w+|lyric\w*|rap|chant\w*|humming|falsetto|a cappella|duet|choirs?",
    "production": r"production|produced|mix\w*|master\w*|reverb\w*|delay|saturation|distortion|stereo|tape|vinyl"
    r"|filter\w*"
    r"|compress\w+|side-?chain\w*|autotune|textures?|timbres?|loud\w*",
    "rhythm": r"tempo|bpm|rhythm\w*|groove|swing|shuffle|syncopat\w+|pulse|slow\w*|fast\w*|\d+/\d+|allegr\w+|andant\w+"
    r"|adagio|largo|lento|presto|vivace|moderato|rubato",
    "harmony": r"chords?|harmon\w+|melod\w+|key|modulat\w+|major|minor|pentatonic|scale|cadences?|arpeggios?"
    r"|dissonan\w+",
    "structure": r"intro|outro|verses?|chorus\w*|bridge|sections?|build\w*|drops?|climax|ending|fade\w*|bars?|form"
    r"|seconds?|minutes?|transitions?",
    "mood": r"mood|feel\w*|atmospher\w+|vibes?|energy|emotion\w*",
    "style": r"style|inspired|reference|reminiscent|aesthetic",
}


def content_words(text: str) -> list[str]:
    """The words that say something about the music, in lower case."""
    return [word for word in re.findall(_WORD, text.lower()) if word not in _FUNCTION_WORDS and word not in _EMPTY]


def has_content(text: str) -> bool:
    return bool(content_words(text))


def is_only_asking(text: str) -> bool:
    """Whether the words do no more than ask for music, as "please write me a song" and "I'd like a melody" do."""
    text = pattern(rf"{_OPENING}|\ba melody\b").sub("", text.lower().replace("’", "'"))
    return all(word in _FUNCTION_WORDS or word in _ANY_MUSIC for word in re.findall(r"[^\W\d_][\w']*", text))


def are_describing_words(words: list[str]) -> bool:
    """Whether these are words that describe, with no little word or sign among them."""
    return bool(words) and all(
        re.fullmatch(r"[\w\x02'-]+", word) and word.lower() not in _FUNCTION_WORDS for word in words
    )


def awaits_noun(text: str) -> bool:
    """Whether `text` breaks off at an adjective, as "driven by a hypnotic" does."""
    last = pattern(rf"{_BEFORE_ADJECTIVE} ({ADJECTIVE})\Z").search(text)
    return last is not None and all(mention.entry.kind == "mood" for mention in styles.find(last[1]))


def trim(text: str) -> str:
    """`text` without the little words and stray signs that tied it to its neighbours."""
    text = trim_signs(text)
    if opening := pattern(_OPENING).match(text):
        text = text[opening.end() :]
    words = text.split()
    first = next((place for place in range(len(words)) if not _is_leading_filler(words, place)), len(words))
    while len(words) > first and words[-1].lower() in _DANGLING and words[-1] != "A":
        if pattern(_VERB_AND_PARTICLE).fullmatch(" ".join(words[-2:])):
            break
        words.pop()
    return _balanced(" ".join(words[first:])).strip(_EDGE_SIGNS.replace("#", ""))


def trim_signs(text: str) -> str:
    return _balanced(text).strip(_EDGE_SIGNS)


def _balanced(text: str) -> str:
    """Close a bracket that the cut left open, and drop other halves of pairs."""
    text = re.sub(r"\A([^\[\]]*)\]\s+", r"\1: ", text.strip().rstrip("([ "))
    if text.count('"') % 2:
        text = text.replace('"', "")
    unclosed = text.count("(") - text.count(")")
    if unclosed < 0:
        return text.replace(")", "")
    return f"{text})" if unclosed else text


def _is_leading_filler(words: list[str], place: int) -> bool:
    word, following = words[place].lower(), " ".join(words[place + 1 : place + 2]).lower()
    # Without its article, "a minor miracle" would read as a key, and "A minor pentatonic" lose its own.
    if (
        word in _KEPT_IN_FRONT
        or (word == "a" and following in ("major", "minor", "cappella"))
        or f"{word} {following}" in ("as if", "at least", "at most", "at first", "with or")
    ):
        return False
    return word in _FUNCTION_WORDS or bool(re.fullmatch(r"\d[.)]", word))


def wish_type(text: str) -> ItemType:
    """The part of the music that a wish is about."""
    if pattern(rf"\b(?:{_TYPE_WORDS['vocal']})\b").search(text):
        return "vocal"
    kinds = {mention.entry.kind for mention in styles.find(text)}
    if instruments.find(text) and "genre" not in kinds:
        return "instrumentation"
    named = (name for name, words in _TYPE_WORDS.items() if pattern(rf"\b(?:{words})\b").search(text))
    return next(named, "style" if "genre" in kinds else "mood" if kinds else "other")
