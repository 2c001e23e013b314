"""An exported workflow, and the inputs in it that a job fills."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from mira.core.errors import ConfigError, InputError
from mira.core.files import read_text

FIELDS = ("prompt", "lyrics", "language", "seed", "duration", "tempo", "key", "meter")

_MAX_BYTES = 20_000_000
_EXPORT = "In ComfyUI choose File > Export (API), and set MIRA_COMFYUI_WORKFLOW to that file."
_ACE_STEP_WORDS = {"tags": "prompt", "lyrics": "lyrics"}
_ACE_STEP = {
    "TextEncodeAceStepAudio": _ACE_STEP_WORDS,
    "TextEncodeAceStepAudio1.5": _ACE_STEP_WORDS
    | {"language": "language", "duration": "duration", "bpm": "tempo", "keyscale": "key", "timesignature": "meter"},
}
_LATENTS = ("EmptyAceStepLatentAudio", "EmptyAceStep1.5LatentAudio", "EmptyLatentAudio")
_KNOWN = {
    **_ACE_STEP,
    **{name: {"seconds": "duration"} for name in _LATENTS},
    "CLIPTextEncode": {"text": "prompt"},
    "ConditioningStableAudio": {"seconds_total": "duration"},
}
"""By a node's class, the field that each of its inputs takes."""
_ON_ANY_NODE = {"seed": "seed", "noise_seed": "seed"}


class Node(BaseModel, extra="allow"):
    class_type: str
    inputs: dict[str, JsonValue] = {}

    def links(self) -> Iterator[tuple[str, str]]:
        """The name of each input that is wired, and the id of the node that feeds it."""
        for name, value in self.inputs.items():
            if isinstance(value, list) and len(value) == 2 and isinstance(value[0], str):
                yield name, value[0]


class Input(NamedTuple):
    node: str
    name: str


_NODES = TypeAdapter(dict[str, Node])


@dataclass(frozen=True)
class Workflow:
    nodes: Mapping[str, Node]
    inputs: Mapping[str, list[Input]]
    """By field, wherever it goes. A field that goes nowhere is left out."""

    @classmethod
    def read(cls, path: Path | None, mapping: str = "") -> Self:
        """`mapping` is as "prompt=6.text,seed=3.seed", and replaces what is found for those fields.

        Raises:
            ConfigError: the file or the mapping cannot be used.
        """
        if path is None:
            raise ConfigError(f"The comfyui backend runs a workflow of yours. {_EXPORT}")
        nodes = _read_nodes(path.expanduser())
        inputs = {field: places for field, places in (_found(nodes) | _mapped(mapping, nodes)).items() if places}
        if "prompt" not in inputs:
            raise ConfigError(
                f"mira finds no input for the prompt in {path}. Name it as MIRA_COMFYUI_INPUTS=prompt=NODE.INPUT. "
                f"The inputs that hold text are: {', '.join(_texts(nodes)) or 'none'}."
            )
        return cls(nodes, inputs)

    @property
    def is_ace_step(self) -> bool:
        return any(node.class_type in _ACE_STEP for node in self.nodes.values())

    def value(self, field: str) -> JsonValue:
        """What the file has for a field."""
        node, name = self.inputs[field][0]
        return self.nodes[node].inputs[name]

    def filled(self, values: Mapping[str, object]) -> dict[str, object]:
        """The graph for one take. A value takes the place of a wire, and a field with no value keeps the file's."""
        graph = _NODES.dump_python(dict(self.nodes))
        for node in graph.values():
            if node["class_type"] in _LATENTS:
                node["inputs"]["batch_size"] = 1
        for field in values.keys() & self.inputs.keys():
            for node, name in self.inputs[field]:
                graph[node]["inputs"][name] = values[field]
        return dict(graph)


def _read_nodes(path: Path) -> dict[str, Node]:
    try:
        document = json.loads(read_text(path, max_bytes=_MAX_BYTES))
    except InputError as error:
        raise ConfigError(f"{error} {_EXPORT}") from error
    except (ValueError, RecursionError) as error:
        raise ConfigError(f"{path} is not JSON. {_EXPORT}") from error
    if isinstance(document, dict) and isinstance(document.get("nodes"), list):
        raise ConfigError(f"{path} is in the editor's own format, which the server cannot run. {_EXPORT}")
    try:
        return _NODES.validate_python(document)
    except ValidationError as error:
        raise ConfigError(f"{path} is not a ComfyUI workflow. {_EXPORT}") from error


def _found(nodes: Mapping[str, Node]) -> dict[str, list[Input]]:
    found: dict[str, list[Input]] = {}
    positive = _positive(nodes)
    for name, node in nodes.items():
        for place, field in (_KNOWN.get(node.class_type, {}) | _ON_ANY_NODE).items():
            if place in node.inputs and (name in positive or field not in _ACE_STEP_WORDS.values()):
                found.setdefault(field, []).append(Input(name, place))
    return found


def _positive(nodes: Mapping[str, Node]) -> set[str]:
    """The nodes that reach an output other than through a `negative` input. The rest say what is not wanted."""
    waiting = nodes.keys() - {source for node in nodes.values() for _, source in node.links()}
    reached: set[str] = set()
    while waiting:
        reached.add(name := waiting.pop())
        sources = {source for place, source in nodes[name].links() if place != "negative" and source in nodes}
        waiting |= sources - reached
    return reached


def _mapped(mapping: str, nodes: Mapping[str, Node]) -> dict[str, list[Input]]:
    """A field may be named more than once, or with nothing after its "=" to leave the file's values alone."""
    mapped: dict[str, list[Input]] = {}
    for entry in filter(None, map(str.strip, mapping.split(","))):
        field, equals, target = map(str.strip, entry.partition("="))
        if field not in FIELDS or not equals:
            raise ConfigError(
                f"MIRA_COMFYUI_INPUTS has {entry!r}. Write FIELD=NODE.INPUT, with a field from: {', '.join(FIELDS)}."
            )
        places = mapped.setdefault(field, [])
        if target:
            places.append(_input(target, nodes))
    return mapped


def _input(target: str, nodes: Mapping[str, Node]) -> Input:
    node, _, name = target.partition(".")
    if node not in nodes:
        choices = ", ".join(f"{number} ({each.class_type})" for number, each in nodes.items())
        raise ConfigError(f"MIRA_COMFYUI_INPUTS names node {node}, which the workflow lacks. It has: {choices}.")
    if name not in nodes[node].inputs:
        choices = ", ".join(nodes[node].inputs)
        raise ConfigError(f"MIRA_COMFYUI_INPUTS names {target}, but the inputs of node {node} are: {choices}.")
    return Input(node, name)


def _texts(nodes: Mapping[str, Node]) -> list[str]:
    return [
        f"{number}.{name}"
        for number, node in nodes.items()
        for name, value in node.inputs.items()
        if isinstance(value, str)
    ]
