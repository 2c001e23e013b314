"""The generators that mira can drive."""

from mira.core.backend import Backend
from mira.core.registry import Registry

BACKENDS: Registry[Backend] = Registry(
    "backend",
    {
        "composer": "mira.backends.composer:Composer",
        "abc-llm": "mira.backends.abc_llm:AbcLlm",
        "ace-step": "mira.backends.remote.ace_step:AceStep",
        "ace-step-local": "mira.backends.local.ace_step:AceStepLocal",
        "comfyui": "mira.backends.remote.comfyui:ComfyUi",
        "musicgen": "mira.backends.local.musicgen:MusicGen",
        "songgeneration": "mira.backends.programs.songgeneration:SongGeneration",
        "yue2": "mira.backends.programs.yue2:Yue2",
        "command": "mira.backends.programs.command:Command",
        "mureka": "mira.backends.remote.mureka:Mureka",
        "minimax": "mira.backends.remote.minimax:MiniMax",
        "stepfun": "mira.backends.remote.stepfun:StepFun",
        "elevenlabs": "mira.backends.remote.elevenlabs:ElevenLabs",
    },
)
