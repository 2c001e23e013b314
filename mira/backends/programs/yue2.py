"""YuE2, through its `yue2` command, and for instrumentals through the script in its checkout."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mira.backends.lyrics import words_to_sing
from mira.backends.programs.environment import expand_home, for_open_model
from mira.backends.programs.results import accept
from mira.backends.programs.runner import Outcome, check_platform, run
from mira.core.backend import BackendInfo, Job
from mira.core.errors import ConfigError
from mira.core.settings import Settings

_SKILL = Path("skills/yue2-music/instrumental")
_SCRIPT = _SKILL / "scripts/instrumental.py"
_WORDLESS = "[Intro]\n\n[Verse]\n\n[Chorus]\n\n[Outro]\n"
_SEEDS = 2**63


class Yue2:
    info = BackendInfo(
        name="yue2",
        summary="YuE2-3B, through its own command. Needs Linux and an NVIDIA GPU with 24 GB.",
        licence="code Apache 2.0, weights CC BY-NC 4.0",
        controls=frozenset({"instrument"}),
        prompt_style="tags",
        sings=True,
        needs_lyrics=True,
        caveat="Companies need a separate licence to use YuE2 commercially. It has no control of length, "
        "and vocals may leak into an instrumental.",
    )

    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings = settings or Settings.load()
        self._checkout = settings.yue2_dir and settings.yue2_dir.expanduser().absolute()

    def check(self) -> None:
        check_platform()
        self._program()
        if self._checkout and not (self._checkout / _SCRIPT).is_file():
            raise ConfigError(
                f"{self._checkout} has no {_SCRIPT}. Set MIRA_YUE2_DIR to a checkout of multimodal-art-projection/YuE."
            )

    def generate(self, job: Job) -> Mapping[str, Path]:
        if words := words_to_sing(job, self.info.name):
            tagged = re.search(r"^ *\[[^\[\]\n]+\]", words, re.MULTILINE)
            return self._song(job, job.prompt, words if tagged else re.sub(r"\A|(?<=\n)\s*\n", _verse, words))
        if self._checkout:
            return self._instrumental(job, self._checkout)
        job.warn("YuE2 may sing in this instrumental. Set MIRA_YUE2_DIR to use its authors' instrumental script.")
        return self._song(job, f"Instrumental, {job.prompt}, no vocals", _WORDLESS)

    def _song(self, job: Job, style: str, lyrics: str) -> dict[str, Path]:
        request, out = job.folder.absolute() / "request.json", job.folder.absolute() / "out"
        # Any field that it does not know, such as a tempo or a length, is an error.
        fields = {"id": "take", "style": style, "lyrics": lyrics, "seed": job.seed % _SEEDS}
        request.write_text(json.dumps(fields), encoding="ascii")
        outcome = self._run([self._program(), "generate", "--request", request, "--output", out, "--quiet"], job)
        if failure := _record(out / "take/failure.json"):
            outcome = Outcome(outcome.name, outcome.status, f"{outcome.output}\n{failure.get('error', failure)}")
        outcome.require_success()
        return _take(out / "take", outcome, job)

    def _instrumental(self, job: Job, checkout: Path) -> dict[str, Path]:
        style, out = job.folder.absolute() / "style.txt", job.folder.absolute() / "out"
        style.write_text(job.prompt, encoding="utf-8")
        options: list[str | Path] = ["--style-file", style, "--seed", str(job.seed % _SEEDS), "--output", out]
        outcome = self._run([self._python(checkout), checkout / _SCRIPT, "run", *options], job)
        song = out / "generation/native"
        # The script reports a song that was cut short as a failure, where the command calls it complete.
        if not _was_cut_short(song):
            outcome.require_success()
        return _take(song, outcome, job)

    def _run(self, arguments: Sequence[str | Path], job: Job) -> Outcome:
        timeout_s = self._settings.take_timeout_s
        return run(arguments, name="YuE2", environment=for_open_model(), timeout_s=timeout_s, abandoned=job.abandoned)

    def _program(self) -> Path:
        name = expand_home(self._settings.yue2_program)
        installed = self._checkout and shutil.which(name, path=self._checkout / ".venv/bin")
        if not (found := installed or shutil.which(name)):
            raise ConfigError(
                f"The program {name} was not found. Install it from a checkout of multimodal-art-projection/YuE, "
                "and set MIRA_YUE2_PROGRAM to its path."
            )
        return Path(found).absolute()

    def _python(self, checkout: Path) -> str | Path:
        """The script's own environment if it has one, or else the one that the command is installed in."""
        candidates = [checkout / _SKILL / ".venv/bin/python", self._program().resolve().with_name("python")]
        return next((python for python in candidates if python.exists()), "python3")


def _verse(gap: re.Match[str]) -> str:
    return "\n[Verse]\n" if gap.start() else "[Verse]\n"


def _take(song: Path, outcome: Outcome, job: Job) -> dict[str, Path]:
    """The audio alone. The score beside it is a plan, and judging that would pass what was never played."""
    audio = accept(song / "audio.flac", "audio", outcome)
    if _was_cut_short(song):
        job.warn("YuE2 reached its token limit, so a take is cut short. Shorter lyrics avoid that.")
    return {"audio": audio}


def _was_cut_short(song: Path) -> bool:
    stages = _record(song / "result.json").get("truncated")
    return isinstance(stages, dict) and any(stages.values())


def _record(path: Path) -> dict[str, Any]:
    """One of the program's notes on a song. Empty if it wrote none."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}
