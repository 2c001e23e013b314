"""The form in which a run delivers, from its options and from what its request says of the files."""

from collections.abc import Iterator, Mapping
from typing import Any

from mira.core.checks import Cut, FileFormat, Loop, Stems
from mira.core.checks.playing import PLAYING_KINDS
from mira.core.formats import FORMATS, nearest_rate
from mira.core.options import MAX_CUTS, MAX_RATE, MIN_CUT_SECONDS, DeliveryOptions
from mira.core.rubric import Rubric
from mira.run.events import Reformatted

Form = Mapping[str, Any]
"""Some fields of `DeliveryOptions`."""
MP3_GAP = "MP3 pads a file's ends and holds no loop points, so it cannot loop without a gap"
_FOR_PAPER = {"pdf", *PLAYING_KINDS} - {"solo"}


def reformatting(chosen: Form, wanted: Form) -> Reformatted | None:
    """The event for the `wanted` fields, of which None takes an earlier choice back. None if nothing changes.

    Raises:
        InputError: a value cannot be used, or does not go with the format.
    """
    given = {name: value for name, value in wanted.items() if value is not None or name in chosen}
    checked = DeliveryOptions.checked(**{"format": chosen.get("format", "wav")} | given)
    options = checked.model_dump(mode="json", include=set(given))
    return None if options.items() <= chosen.items() else Reformatted(options=options)


def form_for(rubric: Rubric, chosen: Form) -> DeliveryOptions:
    """What the rubric asks for, as far as it can be had. The options that the user has `chosen` come first."""
    checks = rubric.checks()
    formats = [check for check in checks if isinstance(check, FileFormat)]
    name = chosen.get("format") or next((each.container for each in formats if each.container in FORMATS), "wav")
    fitting = [each for each in formats if each.container in (None, name)]
    wished = {
        "stems": any(isinstance(check, Stems) for check in checks),
        "pdf": any(check.kind in _FOR_PAPER for check in checks),
        "bits": next((each.bits for each in fitting if each.bits), None),
        "rate": next((each.rate_hz for each in fitting if each.rate_hz), None),
    }
    lengths = [check.seconds for check in checks if isinstance(check, Cut) and check.seconds >= MIN_CUT_SECONDS]
    cuts = [*dict.fromkeys([*chosen.get("cuts", ()), *lengths])][:MAX_CUTS]
    return in_format({**wished, **chosen, "cuts": cuts}, str(name))


def other_forms(rubric: Rubric, form: DeliveryOptions) -> list[DeliveryOptions]:
    """The further formats of a request such as "as WAV and MP3"."""
    asked = {check.container: check for check in rubric.checks() if isinstance(check, FileFormat)}
    return [
        in_format(
            {"loudness": form.loudness, "rate": check.rate_hz or form.rate, "bits": check.bits or form.bits}, name
        )
        for name, check in asked.items()
        if name and name in FORMATS and name != form.format
    ]


def in_format(fields: Form, name: str) -> DeliveryOptions:
    """These options, with the nearest depth and rate that the format holds."""
    bits, rate = fields.get("bits"), fields.get("rate")
    held = {
        "bits": min(bits, 24) if bits and not FORMATS[name].codec else None,
        "rate": nearest_rate(name, min(rate, MAX_RATE)) if rate else None,
    }
    return DeliveryOptions.checked(**{**fields, **held, "format": name})


def is_loop(rubric: Rubric) -> bool:
    return any(isinstance(check, Loop) for check in rubric.checks())


def form_warnings(rubric: Rubric, chosen: Form) -> Iterator[str]:
    """What cannot be delivered, which is known before anything is spent."""
    if form_for(rubric, chosen).format == "mp3" and is_loop(rubric):
        yield f"{MP3_GAP}. Use ogg, flac or wav."
    for check in rubric.checks():
        if isinstance(check, FileFormat) and (check.container not in (None, *FORMATS) or check.bits == 32):
            yield f"mira cannot write the {check}. It writes {', '.join(FORMATS)}, at up to 24 bits."
