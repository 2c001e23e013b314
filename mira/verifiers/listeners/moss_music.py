"""The `moss-music` listener: MOSS-Music on SGLang, which is how OpenMOSS serve it."""

from mira.core.verifier import VerifierInfo
from mira.verifiers.listeners.server import ServerListener


class MossMusic(ServerListener):
    name = "moss-music"
    info = VerifierInfo(
        summary="Asks MOSS-Music-8B-Instruct on its makers' SGLang server, at MIRA_LISTENER_URL.",
        licence="weights Apache-2.0",
        max_seconds=ServerListener.info.max_seconds,
        loads_model=False,
    )
    asks_by_token_id = False

    def audio_part(self, wav: str) -> dict[str, object]:
        """SGLang takes no `input_audio`."""
        return {"type": "audio_url", "audio_url": {"url": f"data:audio/wav;base64,{wav}"}}
