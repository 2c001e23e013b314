"""A stock Firefox, driven over WebDriver BiDi. Playwright drives only its own build."""

import json
import re
import subprocess
from contextlib import ExitStack, closing, contextmanager

import websocket

from tests.service.harness import until
from tests.viewer.browsing import TAP


@contextmanager
def firefox(program, folder):
    """A tab whose downloads go to `folder`. Firefox turns its own updates and telemetry off while it is driven."""
    log, profile = folder / "firefox.log", folder / "profile"
    profile.mkdir()
    preferences = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    (profile / "user.js").write_text("".join(f"user_pref({json.dumps(each)[1:-1]});\n" for each in preferences.items()))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with ExitStack() as held:
        output = held.enter_context(log.open("w"))
        process = held.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        held.callback(process.terminate)
        address = until(lambda: re.search(r"ws://127\.0\.0\.1:\d+(?=\s)", log.read_text()))[0]
        socket = websocket.create_connection(f"{address}/session", suppress_origin=True, http_no_proxy=["127.0.0.1"])
        yield Tab(held.enter_context(closing(socket)))


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.send("script.addPreloadScript", functionDeclaration=f"() => {{{TAP}}}")

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        answer = json.loads(self._socket.recv())
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        """As if the user had set it off, so that it may start sound and save files."""
        target = {"context": self.context}
        answer = self.send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True, userActivation=True
        )
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def get(self, selector, member):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.{member}")

    def click(self, selector):
        until(lambda: self.get(selector, "isConnected"))
        self.get(selector, "click()")
