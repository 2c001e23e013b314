"""Editors, which mend a take instead of asking for another."""

from mira.core.backend import Backend
from mira.core.editor import Editor
from mira.edits.arranging import Arranger
from mira.edits.generator import GeneratorEditor
from mira.edits.recording import FindSinging, RecordingEditor
from mira.edits.score import ScoreEditor


def editors_for(backend: Backend, find_singing: FindSinging) -> list[Editor]:
    """Every editor, set up for one backend's takes."""
    return [
        Arranger(),
        ScoreEditor(backend.info),
        RecordingEditor(backend.info, find_singing),
        GeneratorEditor(backend),
    ]
