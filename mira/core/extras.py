"""Optional parts of the install."""

from importlib.util import find_spec

from mira.core.errors import ConfigError


def require_extra(extra: str, *packages: str, needed_by: str) -> None:
    """Raise `ConfigError` with the line that installs what is missing. This imports nothing."""
    if missing := [name for name in packages if find_spec(name) is None]:
        raise ConfigError(f'{needed_by} needs {", ".join(missing)}. From a checkout of mira: pip install ".[{extra}]"')
