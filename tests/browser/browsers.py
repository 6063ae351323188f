"""Headless Chromium and Firefox, each driven through its own debugging socket on this machine.

Neither needs a driver program, and neither can look up a host.
"""

import base64
import itertools
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from websockets.sync.client import connect

SCREENS = {"phone": (390, 844), "desktop": (1280, 844)}
_PATIENCE = 240  # Seconds, after which a browser is taken to hang.


class Browser:
    """One tab. Both protocols send a method with its parameters, and get an answer with the same id."""

    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)

    def _call(self, method, parameters, **envelope):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters, **envelope}))
        while (answer := json.loads(self._socket.recv(_PATIENCE))).get("id") != number:
            pass
        if "error" in answer or "exceptionDetails" in answer["result"]:
            raise RuntimeError(f"{method}: {answer}")
        return answer["result"]

    def value(self, expression):
        """That of a JavaScript expression in the page, which may be a promise."""
        return json.loads(self._text(f"Promise.resolve({expression}).then(v => JSON.stringify(v ?? null))"))

    def bring_into_view(self, element):
        """Unfolds whatever hides the element that this expression gives, and returns its rectangle."""
        return self.value(f"""(element => {{
            for (let outer = element; outer; outer = outer.parentElement)
                if (outer.matches("details")) outer.open = true;
            scrollBy(0, element.getBoundingClientRect().top - 20);
            return element.getBoundingClientRect();
        }})({element})""")

    def screenshot(self):
        """What is in view, as a PNG."""
        return base64.b64decode(self._capture()["data"])


class Chromium(Browser):
    """Speaks the DevTools protocol."""

    programs = ("chromium", "chromium-browser", "google-chrome")
    announcement = r"DevTools listening on (ws://\S+)\s"

    @staticmethod
    def arguments(profile, theme):
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--hide-scrollbars",  # As on a phone.
            f"--blink-settings=preferredColorScheme={0 if theme == 'dark' else 1}",
            "--remote-debugging-port=0",
            f"--user-data-dir={profile}",
        ]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")
        return [*flags, "about:blank"]

    def __init__(self, socket):
        super().__init__(socket)
        tab = self._call("Target.createTarget", {"url": "about:blank"})
        self._session = self._call("Target.attachToTarget", {**tab, "flatten": True})
        self._call("Page.enable", {}, **self._session)

    def open(self, path, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self._call("Emulation.setDeviceMetricsOverride", size, **self._session)
        self._call("Page.navigate", {"url": path.resolve().as_uri()}, **self._session)
        self.value("document.readyState == 'complete' || new Promise(done => onload = () => done())")

    def _text(self, expression):
        asked = {"expression": expression, "awaitPromise": True}
        return self._call("Runtime.evaluate", asked, **self._session)["result"]["value"]

    def _capture(self):
        return self._call("Page.captureScreenshot", {}, **self._session)


class Firefox(Browser):
    """Speaks WebDriver BiDi."""

    programs = ("firefox", "firefox-esr")
    announcement = r"WebDriver BiDi listening on (ws://\S+)\s"

    @staticmethod
    def arguments(profile, theme):
        preferences = {
            "network.dns.disabled": True,
            "layout.css.prefers-color-scheme.content-override": 0 if theme == "dark" else 1,
        }
        lines = [f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences.items()]
        (profile / "user.js").write_text("".join(lines))
        return ["--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile, "about:blank"]

    def __init__(self, socket):
        super().__init__(socket)
        self._call("session.new", {"capabilities": {}})
        self._tab = {"context": self._call("browsingContext.create", {"type": "tab"})["context"]}

    def open(self, path, width, height):
        viewport = {"width": width, "height": height}
        self._call("browsingContext.setViewport", {**self._tab, "viewport": viewport})
        address = path.resolve().as_uri()
        self._call("browsingContext.navigate", {**self._tab, "url": address, "wait": "complete"})

    def _text(self, expression):
        asked = {"expression": expression, "target": self._tab, "awaitPromise": True}
        return self._call("script.evaluate", asked)["result"]["value"]

    def _capture(self):
        return self._call("browsingContext.captureScreenshot", self._tab)


BROWSERS = {"chromium": Chromium, "firefox": Firefox}


def program(name):
    """Where this browser is installed, or None."""
    return next(filter(None, map(shutil.which, BROWSERS[name].programs)), None)


def _address(process, log, announcement):
    deadline = time.monotonic() + _PATIENCE
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(announcement, log.read_text(errors="replace")):
            return found[1]
        time.sleep(0.05)
    raise RuntimeError(f"the browser did not start:\n{log.read_text(errors='replace')}")


@contextmanager
def started(name, theme):
    """With a new profile, for a reader who prefers the `light` or the `dark` theme."""
    kind = BROWSERS[name]
    with ExitStack() as stack:
        profile = Path(stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        log = profile / "output.log"
        output = stack.enter_context(log.open("w"))
        command = [program(name), *kind.arguments(profile, theme)]
        process = stack.enter_context(subprocess.Popen(command, stdout=output, stderr=output))
        stack.callback(process.terminate)
        address = _address(process, log, kind.announcement)
        if kind is Firefox:
            address += "/session"
        yield kind(stack.enter_context(connect(address, max_size=None, ping_interval=None, proxy=None)))
