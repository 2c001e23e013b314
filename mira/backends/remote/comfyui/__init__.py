"""A user's own ComfyUI workflow as a generator."""

from mira.backends.remote.comfyui.backend import ComfyUi

__all__ = ["ComfyUi"]
