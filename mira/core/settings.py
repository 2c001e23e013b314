"""Settings: flags first, then `MIRA_*` variables, then `mira.toml` in the working folder."""

import tomllib
from pathlib import Path
from typing import Any, Self

from platformdirs import user_cache_path
from pydantic import AliasChoices, Field, SecretStr, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from mira.core.errors import ConfigError, InputError, explain
from mira.core.files import read_text
from mira.core.options import MAX_BUDGET

_FILE = Path("mira.toml")


def _key(*names: str) -> Any:
    """A key, under the variable names that its vendor uses."""
    return Field(default=None, validation_alias=AliasChoices(*names))


class Settings(BaseSettings):
    """How this machine is set up. Nothing here is written to a journal."""

    model_config = SettingsConfigDict(env_prefix="MIRA_", env_ignore_empty=True, frozen=True)

    backend: str = "composer"
    planner: str | None = None
    budget: int = 9
    runs: Path = Path("runs")
    tastes: Path | None = None
    """Where listeners' profiles are kept. By default the system's folder for application data."""
    soundfont: Path | None = None
    device: str | None = None
    """Where models run in this process. By default CUDA, else MPS, else the CPU."""
    take_timeout_s: float = Field(default=3600, gt=0)
    """How long to wait for one take from a server or a program."""

    token: SecretStr | None = None
    """What clients of the service must send. Without one it serves this machine alone."""
    hosts: str = ""
    """Further names that the service answers to, joined by commas."""
    max_budget: int = Field(default=50, ge=1, le=MAX_BUDGET)
    """The most takes that a client of the service may ask of one run."""
    max_queue: int = Field(default=1000, ge=1)
    """The most unfinished runs that the service holds."""

    prompts: Path | None = None
    """A folder of templates that replace mira's own."""

    planner_url: str | None = None
    planner_model: str | None = None
    planner_api_key: SecretStr | None = None
    planner_timeout_s: float = Field(default=120, gt=0)
    planner_width: int = Field(default=4, ge=1, le=32)
    """How many calls to the planner's model may be in flight."""
    musicbrainz_url: str = "https://musicbrainz.org"
    wikipedia_url: str = "https://en.wikipedia.org"
    contact: str | None = None
    """An address or URL for the User-Agent, which MusicBrainz and Wikipedia ask for."""
    cache: Path | None = None
    """Where look-ups and downloads are kept. By default the system's cache folder."""
    auto_fetch: bool = True
    """Whether the tagger's weights are fetched on first need. Otherwise only `mira fetch` fetches them."""
    tags_model: Path | None = None
    """A folder that holds the tagger's weights, to use in place of fetched ones."""

    listener: str | None = None
    """One name, or several joined by commas."""
    listener_url: str | None = None
    listener_model: str | None = None
    listener_api_key: SecretStr | None = None
    listener_feedback: bool = False
    """Whether a listener also describes what it hears of each low item."""
    evaluator_api_key: SecretStr | None = None
    """For the server that scores a benchmark, which need not be the listener's."""
    lyrics_model: str = "openai/whisper-small"

    abc_llm_model: str | None = None
    """A server's name for the model or, with no URL, a hub id or a folder to run in this process."""
    abc_llm_url: str | None = None
    abc_llm_api_key: SecretStr | None = None
    abc_llm_grammar: bool = True
    abc_llm_repair: bool = True
    abc_llm_temperature: float = Field(default=1.0, ge=0, le=2)
    abc_llm_max_tokens: int = Field(default=2048, ge=1)
    abc_llm_timeout_s: float = Field(default=300, gt=0)
    abc_llm_width: int = Field(default=4, ge=1, le=32)

    ace_step_url: str = "http://127.0.0.1:8001"
    ace_step_model: str | None = None
    ace_step_thinking: bool = False
    """Whether the server's language model plans each take. The seed does not fix what it plans."""
    ace_step_api_key: SecretStr | None = _key("ace_step_api_key", "ACESTEP_API_KEY")
    ace_step_local_model: str = "ACE-Step/acestep-v15-xl-turbo-diffusers"
    comfyui_url: str = "http://127.0.0.1:8188"
    comfyui_workflow: Path | None = None
    comfyui_inputs: str = ""
    """Where fields go that mira does not find by itself, as "prompt=6.text,seed=3.seed"."""
    comfyui_api_key: SecretStr | None = None
    """For a proxy before the server, which has no key of its own."""
    musicgen_model: str = "facebook/musicgen-small"
    songgeneration_dir: Path | None = None
    songgeneration_model: Path | None = None
    songgeneration_flash_attention: bool = True
    yue2_program: str = "yue2"
    yue2_dir: Path | None = None
    command: str | list[str] | None = None

    mureka_url: str = "https://api.mureka.ai"
    mureka_model: str = "mureka-9"
    mureka_api_key: SecretStr | None = _key("mureka_api_key")
    minimax_url: str = "https://api.minimax.io"
    minimax_model: str = "music-3.0"
    minimax_api_key: SecretStr | None = _key("minimax_api_key")
    stepfun_url: str = "https://api.stepfun.com"
    stepfun_model: str = "stepaudio-3-music-preview"
    stepfun_api_key: SecretStr | None = _key("stepfun_api_key", "STEP_API_KEY")
    elevenlabs_url: str = "https://api.elevenlabs.io"
    elevenlabs_model: str = "music_v1"
    elevenlabs_api_key: SecretStr | None = _key("elevenlabs_api_key")

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        stored = tomllib.loads(read_text(_FILE, max_bytes=1_000_000)) if _FILE.is_file() else {}
        return init_settings, env_settings, InitSettingsSource(settings_cls, stored)

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            raise ConfigError(f"A MIRA_ variable or mira.toml has a bad setting. {explain(error)}.") from error
        except InputError as error:
            raise ConfigError(str(error)) from error
        except (tomllib.TOMLDecodeError, OSError) as error:
            raise ConfigError(f"mira.toml cannot be read: {error}.") from error


def cache_folder(settings: Settings) -> Path:
    return settings.cache.expanduser() if settings.cache else user_cache_path("mira")
