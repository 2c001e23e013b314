"""An item as CLAP can take it: a description with no negation in it, and others to compare it with."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from mira.core.checks import Instrument
from mira.core.rubric import Item
from mira.lexicon import instruments

_RIVALS: Mapping[str, str] = {
    "style": "rock, pop, jazz, classical, hip hop, techno, folk, heavy metal, reggae, ambient, country, blues, funk, "
    "salsa, film score, chiptune",
    "mood": "happy, sad, calm, angry, tense, romantic, playful, dark, triumphant, dreamy, energetic, solemn",
    "instrumentation": "piano, acoustic guitar, electric guitar, violin, cello, flute, trumpet, saxophone, drums, "
    "synthesizer, organ, harp, accordion, marimba, bass, bells",
    "vocal": "instrumental, solo piano, orchestra, electronic beat, guitar solo, female singer, male singer, choir, "
    "rapping, whispering, screaming, humming",
    "rhythm": "slow tempo, fast tempo, moderate tempo, swing, waltz, march, syncopated groove, steady dance beat, "
    "free time, breakbeat",
    "harmony": "bright major chords, dark minor chords, dissonant clusters, jazz chords, a single drone, power chords, "
    "pentatonic melody, counterpoint",
    "production": "lo-fi tape hiss, clean studio sound, live concert, heavy reverb, dry close sound, distortion, "
    "vinyl crackle, muffled sound, sparse texture, dense layers",
}
_NEGATOR = (
    r"(?:(?:do|does|should|must)(?: not|n['’]?t)|never)(?: (?:use|add|include|have|contain|want|be|sound))?"
    r"|without|avoids?|avoiding|excludes?|excluding|omit|free (?:of|from)|absence of|nothing|neither|not|non|no"
)
_OPENING_NEGATION = re.compile(rf"(?:{_NEGATOR})[ :]+(?:(?:any|too) )?(.+)|([\w ]+)[- ]free", re.IGNORECASE)
_NEGATION = re.compile(rf"\b(?:{_NEGATOR}|but|except|instead of|rather than)\b|\w-free\b", re.IGNORECASE)
_NUMBER = r"(?:\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|sixteen|thirty|sixty))"
_EXACT = re.compile(
    rf"(?i:{_NUMBER}[ -]?(?:bpm|bars?|measures?|beats?|sec(?:ond)?s?|min(?:ute)?s?|k?hz|db|lufs|semitones?|octaves?)\b)"
    r"|\d[/:]\d|\b[A-G](?:[#b♯♭]|[ -](?:sharp|flat))? (?i:major|minor|dorian|phrygian|(?:mixo)?lydian)|(?i:\bkey of\b)"
)


@dataclass(frozen=True)
class Claim:
    subject: str
    type: str
    wanted: bool

    @property
    def rivals(self) -> list[str]:
        """Other descriptions of its type, or of every type, less those that say the same."""
        listed = _RIVALS.get(self.type) or ", ".join(_RIVALS.values())
        if self.subject == "vocals":
            # Any kind of voice would meet it, so only music without one is a rival.
            listed = _RIVALS["instrumentation"]
        rivals = listed.split(", ")
        return [rival for rival in rivals if not self._says(rival)] or rivals

    def _says(self, rival: str) -> bool:
        return rival in self.subject.lower() or instruments.covers(self.subject, rival)


def claim_of(item: Item) -> Claim | None:
    """None for what CLAP cannot hear, and for a negation that cannot be taken out."""
    if isinstance(item.check, Instrument):
        return Claim(item.check.name, _type_of(item.check.name), item.check.present)
    text = " ".join(item.text.split()).rstrip(".!")
    if item.check or item.type == "structure" or _EXACT.search(text):
        return None
    if negation := _OPENING_NEGATION.fullmatch(text):
        subject = negation[1] or negation[2]
        return None if _NEGATION.search(subject) else Claim(subject, _type_of(subject, item.type), wanted=False)
    return None if item.type == "negative" or _NEGATION.search(text) else Claim(text, item.type, wanted=True)


def _type_of(subject: str, otherwise: str = "instrumentation") -> str:
    if instruments.covers("vocals", subject):
        return "vocal"
    return "instrumentation" if instruments.lookup(subject) else otherwise
