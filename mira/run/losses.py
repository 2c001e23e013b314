"""Takes whose files were deleted or changed while no one was working on the run."""

from pathlib import Path

from mira.run.events import Lost
from mira.run.open_run import Run


def record_losses(run: Run) -> None:
    """Fail each such take alone, so that the run can go on from the others."""
    state = run.state
    for take in list(state.tree.takes.values()):
        sizes = state.sizes.get(take.id, {})
        for role, path in take.files.items():
            if fault := _fault(path, sizes.get(role)):
                error = f"{path.relative_to(state.folder).as_posix()} {fault}, so {take.id} cannot be used."
                run.record(Lost(take=take.id, error=error))
                break


def _fault(path: Path, size: int | None) -> str | None:
    if not path.is_file():
        return "is missing"
    if size is not None and (found := path.stat().st_size) != size:
        return f"has {found:,} bytes, and was made with {size:,}"
    return None
