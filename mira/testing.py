"""The contract that every backend keeps, as pytest tests.

Subclass it in your own suite, and give it a `backend` fixture:

    class TestMine(BackendContract):
        @pytest.fixture
        def backend(self):
            return MyBackend()
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from pydantic import JsonValue

from mira import audio
from mira.agent import Agent
from mira.core.backend import Backend, BackendInfo, Job
from mira.core.checks import Check, Duration, Instrument, Tempo
from mira.core.controls import CONTROL_KINDS, Controls
from mira.core.operation import Operation
from mira.core.roles import is_stem
from mira.score import abc

__all__ = ["BackendContract"]

_SEPARATIONS: dict[str, dict[str, JsonValue]] = {"extract": {"track": "drums"}, "separate": {}}


class BackendContract:
    """Makes about eight takes, and three more for each operation, so point a paid backend at a stand-in server."""

    prompt = "a calm piano tune"
    seconds = 10.0

    def test_declares_what_it_can_do(self, backend: Backend) -> None:
        info = backend.info
        assert isinstance(info, BackendInfo)
        assert info.name
        assert info.outputs
        assert info.controls <= CONTROL_KINDS

    def test_writes_every_declared_file_into_the_jobs_folder(self, backend: Backend, tmp_path: Path) -> None:
        files = self._take(backend, tmp_path / "take")
        assert set(files) >= backend.info.outputs
        for path in files.values():
            assert path.is_relative_to(tmp_path / "take")
            assert path.stat().st_size > 0
        if "audio" in files:
            assert audio.read(files["audio"]).seconds > 0
        if "abc" in files:
            assert abc.read_file(files["abc"]).melody.bars

    def test_the_seed_decides_the_take_if_it_says_so(self, backend: Backend, tmp_path: Path) -> None:
        first, again, other = (
            self._content(self._take(backend, tmp_path / name, seed=seed))
            for name, seed in (("first", 1), ("again", 1), ("other", 2))
        )
        assert first != other or not backend.info.seeded
        assert first == again or not backend.info.seeded

    def test_works_from_as_many_threads_as_its_width(self, backend: Backend, tmp_path: Path) -> None:
        width = min(backend.info.width, 2)
        with ThreadPoolExecutor(width) as pool:
            takes = list(pool.map(lambda seed: self._take(backend, tmp_path / str(seed), seed=seed), range(width)))
        assert all(path.is_relative_to(tmp_path / str(seed)) for seed in range(width) for path in takes[seed].values())

    def test_makes_each_edit_that_it_declares(self, backend: Backend, tmp_path: Path) -> None:
        edits: dict[str, dict[str, JsonValue]] = {
            "repaint": {"start_s": self.seconds / 4, "end_s": self.seconds * 3 / 4},
            "extend": {"start_s": self.seconds * 3 / 4, "end_s": self.seconds * 3 / 2},
            "cover": {"start_s": 0, "end_s": self.seconds},
            "add": {"start_s": 0, "end_s": self.seconds, "track": "drums"},
        }
        assert backend.info.operations <= edits.keys() | _SEPARATIONS.keys()
        for kind in sorted(backend.info.operations & edits.keys()):
            source = self._take(backend, tmp_path / f"before-{kind}")
            before = source["audio"].read_bytes()
            operation = Operation(kind=kind, editor="generator", settings=edits[kind])
            first, again = (
                self._take(backend, tmp_path / name, seed=1, operation=operation, parent_files=source)
                for name in (kind, f"{kind}-again")
            )
            assert first["audio"].is_relative_to(tmp_path / kind)
            seconds = max(audio.read(source["audio"]).seconds, float(str(edits[kind]["end_s"])))
            assert abs(audio.read(first["audio"]).seconds - seconds) <= 0.1
            assert self._content(first) != self._content(source)
            assert self._content(first) == self._content(again) or not backend.info.seeded
            assert source["audio"].read_bytes() == before

    def test_makes_the_stems_that_it_declares(self, backend: Backend, tmp_path: Path) -> None:
        for kind in sorted(backend.info.operations & _SEPARATIONS.keys()):
            source = self._take(backend, tmp_path / f"before-{kind}")
            operation = Operation(kind=kind, editor="separator", settings=_SEPARATIONS[kind])
            files = self._take(backend, tmp_path / kind, operation=operation, parent_files=source)
            stems = [files["audio"]] if kind == "extract" else [files[role] for role in filter(is_stem, files)]
            assert stems
            for path in stems:
                assert path.is_relative_to(tmp_path / kind)
                assert audio.read(path).seconds >= audio.read(source["audio"]).seconds - 0.1

    def test_serves_a_run_with_any_text(self, backend: Backend, tmp_path: Path) -> None:
        agent = Agent(backend, planner="rules", verifiers=[], budget=1)
        result = agent.refine(
            'piano "é" 音楽\n$(x) <b>', duration=self.seconds, instrumental=True, out=tmp_path / "run"
        )
        assert [take.error for take in result.takes if take.cost] == [None]
        assert all(path.is_file() for path in result.files.values())

    def _take(self, backend: Backend, folder: Path, *, seed: int = 0, **edit: Any) -> Mapping[str, Path]:
        folder.mkdir()
        checks: list[Check] = [Tempo(bpm=100), Duration(seconds=self.seconds), Instrument(name="vocals", present=False)]
        controls = Controls.of(checks, backend.info.controls)
        return backend.generate(Job(prompt=self.prompt, controls=controls, seed=seed, folder=folder, **edit))

    @staticmethod
    def _content(files: Mapping[str, Path]) -> bytes:
        """The sound itself where there is one, since an audio file's header may hold the time of writing."""
        if "audio" in files:
            return audio.read(files["audio"]).frames.tobytes()
        return b"".join(files[kind].read_bytes() for kind in sorted(files))
