"""Debian's Firefox, which Playwright cannot drive, through its own Marionette protocol."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PREFERENCES = 'user_pref("marionette.port", 0);\n'


class Firefox:
    def __init__(self, stream):
        self.stream = stream
        self._read()
        self._send("NewSession")

    def _read(self):
        size = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(size)))

    def _send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self.stream.write(b"%d:%b" % (len(message), message))
        self.stream.flush()
        _, _, error, answer = self._read()
        assert not error, error
        return answer.get("value")

    def open(self, address):
        self._send("Navigate", url="about:blank")
        self._send("Navigate", url=address)

    def evaluate(self, script):
        return self._send("ExecuteScript", script=f"return {script}")

    def click(self, selector):
        [element] = self._send("FindElement", using="css selector", value=selector).values()
        self._send("ElementClick", id=element)


@contextmanager
def firefox(program, profile):
    (profile / "user.js").write_text(PREFERENCES)
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env={"HOME": str(profile)}, **quiet) as process:
        try:
            port, deadline = profile / "MarionetteActivePort", time.monotonic() + 90
            while not (port.exists() and port.read_text()):
                assert process.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.1)
            with socket.create_connection(("127.0.0.1", int(port.read_text())), 90) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()
