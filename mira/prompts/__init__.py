"""What mira says to models, as Jinja templates. A file of the same name in the `MIRA_PROMPTS` folder replaces one."""

from pathlib import Path

from jinja2 import FileSystemLoader, StrictUndefined, TemplateError
from jinja2.sandbox import SandboxedEnvironment

from mira.core.errors import ConfigError

BUILT_IN = Path(__file__).parent


class Prompts:
    """Values are put in as they are, and never read as templates themselves."""

    def __init__(self, folder: Path | None = None) -> None:
        if folder is not None:
            _refuse_strays(folder)
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([folder, BUILT_IN] if folder else [BUILT_IN], encoding="utf-8-sig"),
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )

    def render(self, name: str, /, **values: object) -> str:
        try:
            return self._environment.get_template(f"{name}.j2").render(values).strip()
        except (TemplateError, UnicodeDecodeError) as error:
            raise ConfigError(
                f"The template {name}.j2 cannot be used: {error}. It gets: {', '.join(values)}."
            ) from error


def _refuse_strays(folder: Path) -> None:
    """A misnamed template would be ignored without a word."""
    if not folder.is_dir():
        raise ConfigError(f"MIRA_PROMPTS is {folder}, which is not a folder.")
    known = sorted(path.name for path in BUILT_IN.glob("*.j2"))
    if strays := [path.name for path in folder.glob("*.j2") if path.name not in known]:
        raise ConfigError(f"{folder / strays[0]} replaces no template. Their names are: {', '.join(known)}.")
