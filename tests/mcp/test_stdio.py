"""The real command, with the SDK's own client on its standard input and output."""

import os
import re
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

NOISY_MIRA = """
from mira.backends.composer import Composer
from mira.cli import main

generate = Composer.generate
Composer.generate = lambda *arguments: print("a stray line") or generate(*arguments)
main()
"""


def test_a_client_makes_a_jig_and_slows_it_down():
    unreadable = []

    async def on_message(message):
        if isinstance(message, Exception):
            unreadable.append(message)

    async def tempo_of(client, result):
        link = next(each for each in result.content[1:] if each.name.endswith(".abc"))
        score = (await client.read_resource(link.uri)).contents[0].text
        assert "M:6/8" in score
        return int(re.search(r"^Q:.*=(\d+)", score, re.MULTILINE)[1])

    async def talk():
        arguments = ["-c", NOISY_MIRA, "mcp", "--runs", "kept", "--wait", "600"]
        command = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        async with Client(command, message_handler=on_message) as client:
            jig = await client.call_tool("make_music", {"request": "a jig for solo fiddle, 4 bars", "budget": 1})
            before = await tempo_of(client, jig)
            slower = await client.call_tool("continue_run", {"run": jig.structured_content["run"], "note": "slower"})
            return before, await tempo_of(client, slower), slower.structured_content

    before, after, result = anyio.run(talk)
    assert after < 0.95 * before
    assert (result["status"], result["spent"], unreadable) == ("passed", 1, [])
    assert [path.name for path in Path().iterdir()] == ["kept"]
