"""Takes whose files were deleted or changed while no one was working on the run."""

import shutil
from pathlib import Path

from mira._support.ledger import Ledger
from mira._support.storage import staged, writing
from mira.core.take import Take
from mira.run.events import Generated, Lost
from mira.run.open_run import Run


def record_losses(run: Run) -> None:
    """Fail each such take alone, so that the run can go on from the others. A winner comes back from its delivery."""
    state = run.state
    for take in list(state.tree.takes.values()):
        sizes = state.sizes.get(take.id, {})
        faults = {role: fault for role, path in take.files.items() if (fault := _fault(path, sizes.get(role)))}
        if not faults:
            continue
        if faults.keys() <= (copies := _delivered_copies(run, take)).keys():
            _restore(run, take, {role: copies[role] for role in faults})
        else:
            role, fault = next(iter(faults.items()))
            name = take.files[role].relative_to(state.folder).as_posix()
            _set_delivery_aside(run, take)
            run.record(Lost(take=take.id, error=f"{name} {fault}, so {take.id} cannot be used."))


def _fault(path: Path, size: int | None) -> str | None:
    if not path.is_file():
        return "is missing"
    if size is not None and (found := path.stat().st_size) != size:
        return f"has {found:,} bytes, and was made with {size:,}"
    return None


def _delivered_copies(run: Run, take: Take) -> dict[str, Path]:
    """By role, the take's files that were delivered as they were, and that nobody has changed since."""
    end = run.state.delivered
    if not end or end.best != take.id or (end.delivery and end.delivery.edits != run.state.tree.changes(take)):
        return {}
    ledger = Ledger(run.state.folder)
    return {role: path for role, path in run.state.locate(end.files).items() if ledger.is_ours(path)}


def _set_delivery_aside(run: Run, take: Take) -> None:
    """It is all that is left of a winner, and the next one would replace it."""
    end, folder = run.state.delivered, run.state.folder
    if not end or end.best != take.id:
        return
    files = [path for path in run.state.files_of(end) if path.is_file()]
    if not files:
        return
    aside = folder / f"{take.id}-delivered"
    with writing(folder):
        aside.mkdir(exist_ok=True)
        for path in files:
            shutil.copyfile(path, aside / path.name)
    run.warn(f"What was delivered of {take.id} is kept in {aside.name}.")


def _restore(run: Run, take: Take, copies: dict[str, Path]) -> None:
    folder = run.state.folder
    with writing(folder):
        for role, copy in copies.items():
            take.files[role].parent.mkdir(exist_ok=True)
            with staged(take.files[role]) as draft:
                shutil.copyfile(copy, draft)
    places = {role: path.relative_to(folder) for role, path in take.files.items()}
    sizes = {role: path.stat().st_size for role, path in take.files.items()}
    run.record(Generated(take=take.id, files=places, sizes=sizes, seconds=0))
