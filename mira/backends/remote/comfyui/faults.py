"""What ComfyUI says of a workflow that it will not run, or that crashed, put with the remedy."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus

from pydantic import JsonValue

from mira._support.http.errors import UnreadableReply
from mira.backends.remote.refusals import NotFound, Refused
from mira.backends.remote.replies import Message, Reply

_WEIGHTS = (".safetensors", ".sft", ".ckpt", ".pt", ".pth", ".bin", ".gguf")


class _Value(Message):
    received_value: JsonValue = None


class _Error(Message):
    type: str = ""
    message: str = ""
    details: str = ""
    extra_info: _Value = _Value()


class NodeErrors(Message):
    class_type: str = ""
    errors: list[_Error] = []


class _Rejection(Message):
    error: _Error
    node_errors: dict[str, NodeErrors] | list[JsonValue] = {}
    """Older servers send an empty list."""


class Report(Message):
    """What comes with a message of a job's history."""

    node_id: str = ""
    node_type: str = ""
    exception_type: str = ""
    exception_message: str = ""


def raise_if_rejected(reply: Reply) -> None:
    if reply.status == HTTPStatus.NOT_FOUND:
        raise NotFound("ComfyUI does not have what was asked for (HTTP 404).")
    if reply.status != HTTPStatus.BAD_REQUEST:
        return
    try:
        rejection = reply.read(_Rejection)
    except UnreadableReply:
        return
    error, nodes = rejection.error, rejection.node_errors
    if nodes and isinstance(nodes, dict):
        raise Refused(of_nodes(nodes))
    said = f"ComfyUI refused the workflow: {error.message.rstrip('.')}."
    if error.type == "prompt_no_outputs":
        raise Refused(f"{said} Add a Save Audio node, and export it again.")
    if error.type == "missing_node_type" or "does not exist" in error.message:
        raise Refused(f"{said} Update ComfyUI, or install the custom nodes that the workflow uses.")
    raise Refused(f"{said} Make it run in ComfyUI, and export it again.")


def of_nodes(nodes: Mapping[str, NodeErrors]) -> str:
    """Missing weights come first, since they are the usual cause."""
    faults = [(number, node, error) for number, node in nodes.items() for error in node.errors]
    missing = [
        f"{value} for node {number} ({node.class_type})"
        for number, node, error in faults
        if error.type == "value_not_in_list" and (value := str(error.extra_info.received_value)).endswith(_WEIGHTS)
    ]
    if missing:
        return (
            f"ComfyUI lacks the weights {', '.join(missing)}. Put them in its models folder, "
            "or choose others in the workflow and export it again."
        )
    said = "; ".join(
        f"node {number} ({node.class_type}): {error.message} ({error.details[:120]})" for number, node, error in faults
    )
    return f"ComfyUI refused {said}. Mend the workflow and export it again, or correct MIRA_COMFYUI_INPUTS."


def of_failure(messages: Sequence[tuple[str, Report]]) -> str:
    reports = dict(messages)
    if "execution_interrupted" in reports:
        return "The job was stopped in ComfyUI."
    crash = reports.get("execution_error", Report())
    cause = crash.exception_message.strip().partition("\n")[0][:300].rstrip(".")
    said = f"ComfyUI's node {crash.node_id} ({crash.node_type}) crashed: {cause or 'no reason given'}."
    if "outofmemory" in f"{crash.exception_type}{cause}".replace(" ", "").lower():
        return f"{said} Ask for shorter music, or start ComfyUI with --lowvram."
    return f"{said} Run the workflow in ComfyUI to mend that node. Its log has the traceback."
