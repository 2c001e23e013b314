"""The protocol's side: listing and calling tools, reading files, and serving on standard input and output.

It uses the SDK's low-level server, so that a tool's fields are a record, which refuses those that it does not know.
"""

import base64
import inspect
import logging
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from anyio import to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from mira.core.errors import InputError, MiraError, describe
from mira.mcp import arguments, replies
from mira.mcp.runs import Runs
from mira.mcp.tools import Call
from mira.viewer.files import media_type, own_file

MAX_READ_BYTES = 64 * 2**20
"""A file travels in one message. This is six minutes of 16-bit stereo WAV."""

_INSTRUCTIONS = """\
mira makes music for a request and checks it wish by wish. Pass on the user's words whole. A verdict whose `passed` is \
null was not checked, so do not report it as met, and do pass on the warnings. A long run answers with its id: call \
get_result until it ends. Where a message names a flag such as --more, use the field of that name. \
Backends: {backends}. A run may spend up to {max_budget} takes in all."""


@dataclass(frozen=True)
class _Tool:
    method: Callable[[Call, Any], Awaitable[types.CallToolResult]]
    fields: type[arguments.Arguments]
    read_only: bool = False

    def listed(self) -> types.Tool:
        return types.Tool(
            name=self.method.__name__,
            description=inspect.getdoc(self.method),
            input_schema=self.fields.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=self.read_only, destructive_hint=False),
        )


_TOOLS = {
    tool.method.__name__: tool
    for tool in (
        _Tool(Call.make_music, arguments.MakeMusic),
        _Tool(Call.continue_run, arguments.ContinueRun),
        _Tool(Call.edit_file, arguments.EditFile),
        _Tool(Call.get_result, arguments.OneRun, read_only=True),
        _Tool(Call.cancel_run, arguments.OneRun),
        _Tool(Call.show_rubric, arguments.ShowRubric, read_only=True),
        _Tool(Call.verify_file, arguments.VerifyFile, read_only=True),
        _Tool(Call.rank_files, arguments.RankFiles, read_only=True),
    )
}


def create_server(runs: Runs, *, wait_s: float) -> Server[Any]:
    """`wait_s` is how long a call waits for its run, and should be under the client's time limit."""

    async def list_tools(*_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool.listed() for tool in _TOOLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := _TOOLS.get(request.name)) is None:
            return replies.refusal(f"No tool is called {request.name!r}. Choose from: {', '.join(_TOOLS)}.")
        call = Call(runs, anyio.current_time() + wait_s, context.session.report_progress)
        try:
            return await tool.method(call, tool.fields.checked(**request.arguments or {}))
        except Exception as error:  # The SDK would hide the message.
            if not isinstance(error, MiraError):
                logging.getLogger(__name__).exception("%s failed", request.name)
            return replies.refusal(describe(error))

    async def list_resources(*_: object) -> types.ListResourcesResult:
        """Files are found by the links in results."""
        return types.ListResourcesResult(resources=[])

    async def read_resource(_: object, request: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        try:
            return types.ReadResourceResult(contents=[await to_thread.run_sync(_read, runs, request.uri)])
        except InputError as error:
            raise MCPError(code=types.INVALID_PARAMS, message=str(error)) from error

    limits = runs.limits
    return Server(
        "mira",
        version=version("mira-music"),
        instructions=_INSTRUCTIONS.format(backends=", ".join(limits.backends), max_budget=limits.max_budget),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_resources,
        on_read_resource=read_resource,
    )


def serve(runs: Runs, *, wait_s: float) -> None:
    """Until the client closes standard input. Runs that are then under way are cancelled, and can be continued."""
    server = create_server(runs, wait_s=wait_s)

    async def run() -> None:
        async with stdio_server() as (reading, writing):
            # The SDK diverts the descriptor only while it serves, so a buffered print would still reach the client.
            with redirect_stdout(sys.stderr), runs:
                await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def _read(runs: Runs, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
    try:
        address = urlsplit(uri)
        name, *rest = Path(url2pathname(address.path)).relative_to(runs.root).parts
        path = own_file(runs.folder(name), Path(*rest))
    except (ValueError, OSError, RuntimeError) as error:
        raise InputError(f"{uri} is no file of a run. Use a link from a result, which get_result gives.") from error
    if path.stat().st_size > MAX_READ_BYTES:
        raise InputError(f"The file is too large to send. Open {path}, or call continue_run with the format mp3.")
    kind, content = media_type(path), path.read_bytes()
    if kind.startswith("text/"):
        return types.TextResourceContents(uri=uri, mime_type=kind, text=content.decode(errors="replace"))
    return types.BlobResourceContents(uri=uri, mime_type=kind, blob=base64.b64encode(content).decode())
