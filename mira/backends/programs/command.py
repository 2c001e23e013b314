"""Any program that the user names in `MIRA_COMMAND`."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from mira.backends.programs.environment import for_users_program
from mira.backends.programs.results import accept
from mira.backends.programs.runner import Outcome, check_platform, run
from mira.backends.programs.template import KINDS, Template
from mira.core.backend import BackendInfo, Job
from mira.core.errors import ConfigError, GenerationFailed
from mira.core.roles import is_stem
from mira.core.settings import Settings

_CONTROLS = {"duration": "duration", "bpm": "tempo", "key": "key", "meter": "meter"}


class Command:
    info = BackendInfo(
        name="command",
        summary="Runs a program of your own for each take. Its placeholders say what it can do.",
        licence="that of your program",
        seeded=False,
    )

    def __init__(self, settings: Settings | None = None) -> None:
        settings = settings or Settings.load()
        self._timeout_s = settings.take_timeout_s
        self._parsed = Template.parse(settings.command) if settings.command else None
        if self._parsed:
            self.info = _declared(self._parsed)

    def check(self) -> None:
        check_platform()
        if not shutil.which(program := self._template.arguments[0]):
            raise ConfigError(f"MIRA_COMMAND starts with {program!r}, which is not a program that can be run here.")

    def generate(self, job: Job) -> Mapping[str, Path]:
        folder = job.folder.absolute()
        values = _values(job, folder)
        (folder / "out").mkdir()
        (folder / "prompt.txt").write_text(values["prompt"] or "", encoding="utf-8")
        (folder / "lyrics.txt").write_text(job.lyrics or "", encoding="utf-8")
        if job.lyrics and not self.info.sings:
            job.warn("MIRA_COMMAND has no {lyrics_file}, so the lyrics are left out.")
        outcome = run(
            self._template.fill(values),
            name=Path(self._template.arguments[0]).name,
            environment=for_users_program(),
            timeout_s=self._timeout_s,
            abandoned=job.abandoned,
        )
        outcome.require_success()
        written = sorted(path for path in (folder / "out").rglob("*") if path.is_file())
        files = {kind: accept(self._find(kind, written, folder, outcome), kind, outcome) for kind in self.info.outputs}
        return files | _stems(written, files["audio"], job, outcome) if "audio" in files else files

    @property
    def _template(self) -> Template:
        if self._parsed is None:
            raise ConfigError("Set MIRA_COMMAND to a command line, such as: my-model --text {prompt} --output {out}")
        return self._parsed

    def _find(self, kind: str, written: Sequence[Path], folder: Path, outcome: Outcome) -> Path:
        """The file that `{out}` named, or else the only one but for stems, since many programs choose the name."""
        named = [folder / f"out/take{suffix}" for suffix in self._template.suffixes if KINDS[suffix] == kind]
        of_kind = [path for path in written if KINDS.get(path.suffix.lower()) == kind]
        mixes = [path for path in of_kind if not is_stem(path.stem.lower())]
        found = [path for path in named if path.is_file()] or mixes or of_kind
        if len(found) != 1:
            raise GenerationFailed(outcome.explain(f"wrote {len(found) or 'no'} {kind} files, and a take is one"))
        return found[0]


def _stems(written: Sequence[Path], mix: Path, job: Job, outcome: Outcome) -> dict[str, Path]:
    """By role, which is the file's name. The mix is paid for, so a bad stem does not fail the take."""
    stems: dict[str, Path] = {}
    for path in written:
        role = path.stem.lower()
        if path != mix and is_stem(role) and role not in stems and KINDS.get(path.suffix.lower()) == "audio":
            try:
                stems[role] = accept(path, "audio", outcome)
            except GenerationFailed:
                job.warn(f"{path.name} cannot be read as audio, so that stem is left out.")
    return stems


def _declared(template: Template) -> BackendInfo:
    names = template.names
    return Command.info.model_copy(
        update={
            "outputs": frozenset(KINDS[suffix] for suffix in template.suffixes or [".wav"]),
            "controls": frozenset(kind for name, kind in _CONTROLS.items() if name in names),
            "seeded": "seed" in names,
            "gives_stems": "out_dir" in names,
            "sings": "lyrics_file" in names,
            "needs_lyrics": "lyrics_file" in names,
        }
    )


def _values(job: Job, folder: Path) -> dict[str, str | None]:
    tempo, key, meter, duration = job.controls.tempo, job.controls.key, job.controls.meter, job.controls.duration
    # "In a minor key" is no value for {key}, and the prompt may have left it to the control.
    prompt = f"{job.prompt}, {key}" if key and not key.tonic and str(key) not in job.prompt else job.prompt
    return {
        "prompt": prompt.replace("\0", " "),
        "prompt_file": str(folder / "prompt.txt"),
        "lyrics_file": str(folder / "lyrics.txt"),
        "seed": str(job.seed),
        "out": str(folder / "out/take"),
        "out_dir": str(folder / "out"),
        "duration": f"{duration.seconds:g}" if duration else None,
        "bpm": str(round(tempo.bpm)) if tempo else None,
        "key": f"{key.tonic} {key.mode}" if key and key.tonic else None,
        "meter": meter.signature if meter else None,
    }
