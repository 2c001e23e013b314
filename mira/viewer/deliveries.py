"""The winner as it is played and downloaded, which is what the page has to describe."""

from mira.core.wishes import Wishes
from mira.core.wording import slug
from mira.run.result import Result


def download_name(result: Result) -> str:
    """What the names of saved files begin with."""
    return slug(result.request) or slug(result.run.name) or "music"


def with_what_is_left(result: Result) -> Result:
    """The winner's files are kept twice, as the take's and as delivered. Where one is gone, the other stands in."""
    if not (result.best and result.deliveries):
        return result
    gone = [path.name for each in result.deliveries for path in each.files.values() if not path.is_file()]
    full, *further = (
        each.model_copy(update={"files": {role: path for role, path in each.files.items() if path.is_file()}})
        for each in result.deliveries
    )
    own = {role: path if path.is_file() else full.files.get(role, path) for role, path in result.best.files.items()}
    best = result.best.model_copy(update={"files": own})
    left: dict[str, object] = {
        "best": best,
        "takes": tuple(best if take.id == best.id else take for take in result.takes),
        "files": full.files,
        "deliveries": (full, *(each for each in further if each.files)),
    }
    if gone:
        warning = f"Missing from the run's folder: {', '.join(gone)}. `mira resume` delivers the run again at no cost."
        left["warnings"] = (*result.warnings, warning)
    if "audio" in result.files and "audio" not in full.files:
        left |= {"delivery": None, "wishes": Wishes.of(result.rubric, best.verdicts)}
    return result.model_copy(update=left)
