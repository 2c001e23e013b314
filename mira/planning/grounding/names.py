"""Comparing the names of artists and works, and keeping them out of claims."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

from mira.lexicon import instruments, styles

_MIN_LIKENESS = 0.8
_CUE = (
    r"(?:(?:in the (?:style|vein|manner) of|(?:reminiscent|typical|characteristic) of|similar to|inspired by"
    r"|as (?:heard )?(?:in|on)|like|by|from|of|[aà] la) )?(?:the )?"
)
_TAIL = r"(?:'s|[- ](?:style|like|inspired|influenced|type)|-?esque|ian)?"
_CAPITALISED = re.compile(r"(?<=[\w,;] )[\"(]?([A-Z][\w'-]+(?: [A-Z][\w'-]+)*)")
# Capitalised, and yet words for a kind of music.
_ORIGINS = re.compile(
    r"(?:(?:north|south|east|west)(?:ern)?|coast|african|american|arabic|asian|brazilian|british|caribbean|chinese"
    r"|cuban|english|european|french|german|indian|irish|italian|jamaican|japanese|korean|mexican|nordic|russian"
    r"|scottish|spanish|swedish|afro|latin|berlin|chicago|detroit|bpm|[ -])+"
)


def unaccented(text: str) -> str:
    return "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))


def folded(text: str) -> str:
    """Lower-case words, without accents or punctuation. A name of signs alone, such as "!!!", stays as it is."""
    return " ".join(re.findall(r"[^\W_]+", unaccented(text).casefold().replace("&", " and "))) or text.strip()


def is_same(name: str, other: str) -> bool:
    first, second = (folded(text).removeprefix("the ").replace(" ", "") for text in (name, other))
    return bool(first) and first == second


def is_written_in(name: str, request: str) -> bool:
    """Whether a request has a name or a part of it, allowing for a slip of the pen or a case ending."""
    name, request = folded(name).removeprefix("the "), folded(request)
    if not name or name.replace(" ", "") in request.replace(" ", ""):
        return bool(name)
    parts = [part for part in name.split() if len(part) > 3]
    words = set(request.split())
    return any(SequenceMatcher(None, part, word).ratio() >= _MIN_LIKENESS for part in parts for word in words)


def distinctive(names: Iterable[str]) -> tuple[str, ...]:
    """Each name once. One that is just an instrument or a genre points at nobody."""
    return tuple(name for name in dict.fromkeys(names) if name and not _is_music_word(name))


def without_names(claim: str, names: Sequence[str]) -> str:
    """`claim` less each name, its capitalised parts such as a surname, and the words that lead up to them."""
    spellings = [re.findall(r"[^\W_]+", re.sub(r"(?i)^the ", "", unaccented(name))) for name in names]
    wholes = [r"(?:\W{0,3}| and )".join(words) for words in sorted(spellings, key=len, reverse=True) if words]
    parts = [
        f"(?-i:{word.capitalize()})"
        for words in spellings
        for word in words
        if len(word) > 3 and not _is_music_word(word)
    ]
    if not wholes:
        return claim
    named = rf"(?<!\w){_CUE}(?:{'|'.join([*wholes, *parts])}){_TAIL}(?!\w)"
    rest, removed = re.subn(named, " ", unaccented(claim), flags=re.IGNORECASE)
    if not removed:
        return claim
    rest = re.sub(r"\(\s*\)|(?<!\w)'\s*'|\s+(?=,)", "", rest)
    return " ".join(rest.split()).strip(" ,-").removeprefix("and ").removesuffix(" and")


def other_name(claim: str, source: str) -> str | None:
    """A name that a claim takes from a tool's answer, such as that of a collaborator or a film."""
    for name in _CAPITALISED.findall(unaccented(source)):
        # In lower case, a single word such as "drive" is an ordinary one.
        flags = re.IGNORECASE if " " in name else re.NOFLAG
        if re.search(rf"\b{re.escape(name)}\b", unaccented(claim), flags) and not _is_music_word(name):
            return str(name)
    return None


def _is_music_word(name: str) -> bool:
    genre = any(m.entry.kind == "genre" and m.end - m.start == len(name) for m in styles.find(name))
    return genre or instruments.lookup(name) is not None or bool(_ORIGINS.fullmatch(name.lower()))
