"""A take that the listener chose over the others of its run, as one more ranking."""

from mira.core.errors import InputError
from mira.runs.state import RunState
from mira.taste.features import of_files
from mira.taste.history import Piece, Round
from mira.taste.profile import Profile, Store

MAX_RIVALS = 11
"""Nobody compares more takes than this with care. The latest are kept."""


def choose(store: Store, run: RunState, take: str) -> Profile:
    """Add to the profile, which need not exist yet. A second choice in one run replaces the first.

    Raises:
        InputError: the run has no such take, or no other to prefer it to.
    """
    made = {name: each for name, each in run.tree.takes.items() if each.files} if run.planned else {}
    if take not in made:
        raise InputError(f"The run has no finished take called {take!r}.")
    if not (rivals := [name for name in made if name != take][-MAX_RIVALS:]):
        raise InputError("A favourite is chosen among several takes, and this run has one.")
    labels = {name: f"{run.started.id}/{name}" for name in (take, *rivals)}
    known = _numbers(store.read()) if store.path.exists() else {}
    new = [
        Piece(features=of_files(made[name].files), prompt=made[name].prompt, idea=label)
        for name, label in labels.items()
        if label not in known
    ]
    with store.editing() as profile:
        profile.pieces += new
        best, *rest = map(_numbers(profile).__getitem__, labels.values())
        profile.rounds = [each for each in profile.rounds if each.favourite != run.started.id]
        profile.rounds.append(Round(order=((best,), tuple(rest)), favourite=run.started.id))
        profile.refit()
    return profile


def chosen(profile: Profile, run: str) -> str | None:
    """The take that is the favourite of the run with this id."""
    picks = (profile.pieces[each.order[0][0]] for each in profile.rounds if each.favourite == run)
    return next((piece.idea.rpartition("/")[2] for piece in picks), None)


def _numbers(profile: Profile) -> dict[str, int]:
    return {piece.idea: number for number, piece in enumerate(profile.pieces)}
