"""Settings: flags first, then `MIRA_*` variables, then `mira.toml` in the working folder."""

import tomllib
from pathlib import Path
from typing import Self

from pydantic import ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    TomlConfigSettingsSource,
)

from mira.core.errors import ConfigError, explain


class Settings(BaseSettings):
    """How this machine is set up. Nothing here is written to a journal."""

    model_config = SettingsConfigDict(env_prefix="MIRA_", env_ignore_empty=True, toml_file="mira.toml", frozen=True)

    backend: str = "composer"
    planner: str | None = None
    budget: int = 9
    runs: Path = Path("runs")
    soundfont: Path | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise ConfigError(f"A MIRA_ variable or mira.toml has a bad setting. {explain(error)}.") from error
        except (tomllib.TOMLDecodeError, UnicodeDecodeError, OSError) as error:
            raise ConfigError(f"mira.toml cannot be read: {error}.") from error
