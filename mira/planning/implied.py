"""What a request's genres, scenes and moods imply, from the lexicon. Nothing here goes against a stated item."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

from mira.core.checks import Check, Key, Meter, Tempo
from mira.core.controls import Controls
from mira.core.rubric import Item
from mira.lexicon import instruments, styles
from mira.lexicon.styles import Style, Trait
from mira.planning.contradictions import are_opposite, contradictions
from mira.planning.parser.normalising import plain, tidy

MAX_TRAITS = 4
_TEMPO_LEEWAY = 0.2
"""People disagree on what "fast" is, so the check reaches this share of the tempo past the customary span."""

_DRUMLESS = ("ambient", "classical", "folk", "hymn", "reel", "waltz")
_FEW_PLAYERS = re.compile(r"^solo\b|\b(for solo|unaccompanied|melody only|duet|trio|quartet|quintet)\b", re.IGNORECASE)
# A wish such as "speeds up from 90 BPM" has no check, and still settles the matter.
SPEAKS_OF = {
    "tempo": re.compile(r"\d\s*bpm|beats? (per|a) min", re.IGNORECASE),
    "meter": re.compile(r"\d/\d|time signature|\bmet(er|re)\b", re.IGNORECASE),
    "key": re.compile(r"\b(major|minor|modal|modulat\w+|atonal)\b", re.IGNORECASE),
}


def implied_items(request: str, stated: Sequence[Item]) -> list[Item]:
    """Checks for what is part of a word's meaning (a jig is in 6/8), and a few audible traits for a listener."""
    checks = [item.whole_check for item in stated if item.whole_check]
    controls = Controls.of(checks)
    wishes = " ".join(item.text for item in stated if item.whole_check is None)
    settled = {check.kind for check in checks} | {kind for kind, words in SPEAKS_OF.items() if words.search(wishes)}
    unwanted = _stems(" ".join(item.text for item in stated if item.type == "negative" and not item.span))
    players = [check.name for check in controls.instruments if check.present and check.name != "vocals"]
    few_players = bool(players and _FEW_PLAYERS.search(request))
    meant = _meant(request)
    if any(are_opposite(*pair) for pair in combinations(meant, 2)):  # "A slow ballad with a fast rap".
        settled.add("tempo")

    items: list[Item] = []
    traits: list[Item] = []
    for style in meant:
        for check in _defined_by(style):
            is_open = check.kind not in settled and not any(_is_out_of_step(check, other) for other in meant)
            if is_open and not contradictions([*checks, check]):
                items.append(Item(text=f"{check} ({style.name})", source="implied", type=check.item_type, check=check))
                checks.append(check)
            settled.add(check.kind)
        allowed = (
            trait for trait in style.traits if _fits(trait, style, controls) and not _stems(trait.text) & unwanted
        )
        allowed = (trait for trait in allowed if not (few_players and _needs_others(trait, players)))
        traits += [Item(text=trait.text, source="implied", type=trait.type) for trait in allowed]
    return items + list(dict.fromkeys(traits))[:MAX_TRAITS]


def _meant(request: str) -> list[Style]:
    """A scene or a mood inside a name or a title is a chance word: "Happy Mondays" names a band."""
    outside_names = styles.wanted(plain(tidy(request)))
    return [style for style in styles.wanted(request) if style.kind == "genre" or style in outside_names]


def _defined_by(style: Style) -> Iterator[Check]:
    if "meter" in style.defining and style.meter:
        yield Meter(signature=style.meter)
    if "mode" in style.defining and style.mode:
        yield Key.checked(mode=style.mode)
    if "tempo" in style.defining and style.tempo:
        slowest, fastest = style.tempo
        middle = (slowest + fastest) / 2
        yield Tempo(bpm=middle, tolerance=(fastest - slowest) / 2 + round(_TEMPO_LEEWAY * middle))


def _is_out_of_step(check: Check, style: Style) -> bool:
    """Dance music keeps to its genre's tempo, so slow house is not as slow as a slow song."""
    if not isinstance(check, Tempo) or style.groove != "dance" or style.tempo is None:
        return False
    return check.bpm + (check.tolerance or 0) < style.tempo[0] or check.bpm - (check.tolerance or 0) > style.tempo[1]


def _fits(trait: Trait, style: Style, stated: Controls) -> bool:
    """A style's traits hold at its own tempo, meter and mode, and with the instruments that they name."""
    banned = [check.name for check in stated.instruments if not check.present]
    if any(instruments.covers(ban, named.entry.name) for named in instruments.find(trait.text) for ban in banned):
        return False
    if trait.type == "harmony":
        return stated.key is None or stated.key.mode == (style.mode or stated.key.mode)
    if trait.type == "rhythm":
        other_tempo = stated.tempo and style.tempo and not style.tempo[0] <= stated.tempo.bpm <= style.tempo[1]
        other_meter = stated.meter and stated.meter.signature != (style.meter or "4/4")
        needs_drums = "drums" in banned and style.groove not in _DRUMLESS
        return not (other_tempo or other_meter or needs_drums or stated.rhythm)
    return True


def _needs_others(trait: Trait, players: Sequence[str]) -> bool:
    """Rock for solo piano has no electric guitars."""
    named = (mention.entry.name for mention in instruments.find(trait.text))
    return any(not any(instruments.covers(name, player) for player in players) for name in named)


def _stems(text: str) -> set[str]:
    """Enough of each longer word to match "melody" with "melodic"."""
    return {word[:5] for word in re.findall(r"[^\W\d_]{4,}", text.lower())}
