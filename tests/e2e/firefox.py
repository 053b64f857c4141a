"""Lets Selenium drive Debian's firefox-esr, which comes without geckodriver.

Firefox itself speaks WebDriver's commands, as JSON on a socket: its Marionette protocol.
"""

import contextlib
import json
import os
import socket
import subprocess
import time

from selenium import webdriver

from harness import scratch_directory

PREFERENCES = {"marionette.port": 0, "general.smoothScroll": False, "network.proxy.type": 0,
               "network.dns.disabled": True, "network.captive-portal-service.enabled": False,
               "network.connectivity-service.enabled": False, "app.update.enabled": False,
               "layout.css.prefers-color-scheme.content-override": 1}

# Selenium's names for the commands that the tests use, and Marionette's.
COMMANDS = {
    "newSession": "NewSession", "quit": "DeleteSession", "setTimeouts": "SetTimeouts",
    "get": "Navigate", "getCurrentUrl": "GetCurrentURL", "goBack": "Back",
    "w3cExecuteScript": "ExecuteScript", "w3cExecuteScriptAsync": "ExecuteAsyncScript",
    "findElement": "FindElement", "findElements": "FindElements",
    "findChildElement": "FindElement", "findChildElements": "FindElements",
    "clickElement": "ElementClick", "getElementText": "GetElementText",
    "getElementProperty": "GetElementProperty", "getElementAttribute": "GetElementAttribute",
    "getElementRect": "GetElementRect", "getElementTagName": "GetElementTagName",
    "getElementValueOfCssProperty": "GetElementCSSValue", "actions": "PerformActions",
    "setWindowRect": "SetWindowRect", "screenshot": "TakeScreenshot",
}

READ_CONSOLE = """
const WARNING = 1, INFO = 8;
const errors = Services.console.getMessageArray()
  .filter(({ sourceName = "", flags, message }) => /Content-Security-Policy/.test(message) ||
    (/^(file|http):/.test(sourceName) && !(flags & (WARNING | INFO))));
Services.console.reset();
return errors.map(({ message }) => message);
"""


class Marionette:
    """What Selenium calls a command executor."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def call(self, name, parameters):
        message = json.dumps([0, 1, name, parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert not error, (name, error["error"], error["message"])
        return result["value"] if isinstance(result, dict) and set(result) == {"value"} else result

    def execute(self, command, parameters):
        parameters.pop("sessionId", None)
        if command == "getLog":
            self.call("Marionette:SetContext", {"value": "chrome"})
            errors = self.call("WebDriver:ExecuteScript", {"script": READ_CONSOLE, "args": []})
            self.call("Marionette:SetContext", {"value": "content"})
            return {"value": [{"message": error} for error in errors]}
        if command.startswith("findChild"):
            parameters["element"] = parameters.pop("id")
        parameters = {} if command == "newSession" else parameters
        return {"value": self.call(f"WebDriver:{COMMANDS[command]}", parameters)}

    def close(self):
        self.stream.close()


@contextlib.contextmanager
def firefox(program):
    with scratch_directory() as profile:
        (profile / "user.js").write_text("".join(
            f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
            for name, value in PREFERENCES.items()))
        with subprocess.Popen([program, "--headless", "--marionette", "--profile", profile],
                              env={**os.environ, "HOME": str(profile),
                                   "MOZ_REMOTE_ALLOW_SYSTEM_ACCESS": "1"},
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                port = profile / "MarionetteActivePort"
                while not (port.exists() and port.read_text()):
                    assert process.poll() is None, "Firefox did not start"
                    time.sleep(0.05)
                with socket.create_connection(("127.0.0.1", int(port.read_text()))) as link:
                    yield webdriver.Remote(Marionette(link.makefile("rwb")),
                                           options=webdriver.FirefoxOptions())
            finally:
                process.kill()
