"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from mira.core.formats import AudioFormat

Request = Annotated[str, typer.Argument(metavar="REQUEST", help="What you want to hear, in your own words.")]
PlannerName = Annotated[str | None, typer.Option("--planner", help="What writes the rubric and prompts.")]
ListenerNames = Annotated[
    str | None, typer.Option("--listener", help="An audio model for what cannot be measured, or several: lyrics,clap.")
]
NoTools = Annotated[bool, typer.Option("--no-tools", help="Add nothing that the request only implies.")]
Paper = Annotated[
    bool,
    typer.Option(
        "--paper",
        help="Use the MIRA paper's search, without mira's additions. The prompts and look-up tools are mira's own, "
        "and the models are those that you choose.",
    ),
]
Strict = Annotated[bool, typer.Option("--strict", help="Exit with 3 unless every stated wish was checked and met.")]
Duration = Annotated[float | None, typer.Option("--duration", metavar="SECONDS", help="The length.")]
Instrumental = Annotated[bool, typer.Option("--instrumental", help="No vocals.")]
LyricsFile = Annotated[Path | None, typer.Option("--lyrics", metavar="FILE", help="The words to sing.")]
ReferenceFile = Annotated[Path | None, typer.Option("--reference", metavar="AUDIO", help="A recording to be like.")]
Format = Annotated[AudioFormat, typer.Option(case_sensitive=False, help="The audio format.")]
NewFormat = Annotated[AudioFormat | None, typer.Option(case_sensitive=False, help="Another audio format.")]
Bits = Annotated[int | None, typer.Option(metavar="16|24", help="The bit depth of WAV or FLAC.")]
Rate = Annotated[int | None, typer.Option(metavar="HZ", help="The sample rate, such as 48000.")]
Loudness = Annotated[float | None, typer.Option(metavar="LUFS", help="The loudness, such as -16.")]
Stems = Annotated[bool, typer.Option("--stems", help="Also deliver each part in a file of its own.")]
Pdf = Annotated[bool, typer.Option("--pdf", help="Also deliver the score and each part as PDF.")]
Cuts = Annotated[str | None, typer.Option(metavar="30,15", help="Also deliver versions of these lengths in seconds.")]
ThemeFile = Annotated[
    Path | None,
    typer.Option("--theme", metavar="FILE", help="A tune to build the piece on: ABC, MIDI, MusicXML or a run folder."),
]
RunFolder = Annotated[Path | None, typer.Option(metavar="DIR", help="The run's folder: new, or empty.")]
RubricFile = Annotated[
    Path | None, typer.Option("--rubric", metavar="FILE", help="A rubric from `mira rubric --json`, edited or not.")
]


def _run_flags(
    backend: Annotated[str | None, typer.Option(help="The generator; `mira doctor` lists them.")] = None,
    budget: Annotated[int | None, typer.Option(help="The most takes to generate, up to 200.", show_default="9")] = None,
    planner: PlannerName = None,
    listener: ListenerNames = None,
    strategy: Annotated[Literal["tree", "best-of-n", "direct"], typer.Option(help="How to search.")] = "tree",
    no_tools: NoTools = False,
    no_memory: Annotated[bool, typer.Option("--no-memory", help="Revise without branch memory.")] = False,
    no_edits: Annotated[bool, typer.Option("--no-edits", help="Generate only, and mend no take.")] = False,
    paper: Paper = False,
    seed: Annotated[int, typer.Option(help="Another seed gives other music.")] = 0,
    reference: ReferenceFile = None,
    theme: ThemeFile = None,
    taste: Annotated[
        str | None, typer.Option(metavar="NAME", help="A taste from `mira taste`, for what the request leaves open.")
    ] = None,
    format: Format = "wav",
    bits: Bits = None,
    rate: Rate = None,
    loudness: Loudness = None,
    stems: Stems = False,
    cuts: Cuts = None,
    pdf: Pdf = False,
) -> None:
    """The flags of every command that starts runs. Each is named after a keyword of `RunSpec.of`, or is its `no_`."""


def with_run_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Put the run flags in the place of the command's `fields`, in which it then gets them as keywords."""
    flags = inspect.signature(_run_flags).parameters

    @wraps(command)
    def with_flags(**given: Any) -> None:
        fields = {}
        for flag in flags:
            value = given.pop(flag)
            fields[flag.removeprefix("no_")] = not value if flag.startswith("no_") else value
        command(**given, fields=fields)

    own = inspect.signature(command).parameters.values()
    parameters = [flag for each in own for flag in (flags.values() if each.name == "fields" else [each])]
    with_flags.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {each.name: each.annotation for each in parameters}
    return with_flags


def read_lyrics(path: Path | None) -> str | None:
    from mira._support.lyrics import read_words
    from mira.core.errors import InputError

    if path is None:
        return None
    if lyrics := read_words(path):
        return lyrics
    raise InputError(f"{path} is empty. Put the words in it, or leave out --lyrics.")
