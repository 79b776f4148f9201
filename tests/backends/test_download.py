"""The real hub client against a loopback hub. It reads its address on import, so in a process."""

import hashlib
import json
import os
import subprocess
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

WEIGHTS = bytes(range(256)) * 8192
GET = """
import pathlib
from moot.backends.weights import HubModel, Store
path = Store(pathlib.Path("models"), say=lambda line: None).get(HubModel("some/tiny-GGUF"))
pathlib.Path("got").write_bytes(path.read_bytes())
"""


class Hub(BaseHTTPRequestHandler):
    """Stalls halfway through the first download."""

    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.begin(200, len(WEIGHTS))

    def do_GET(self):
        if "/resolve/" not in self.path:
            info = json.dumps({"id": "some/tiny-GGUF", "siblings": [{"rfilename": "t.gguf"}]})
            self.begin(200, len(info))
            self.wfile.write(info.encode())
            return
        start = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.begin(206 if start else 200, len(WEIGHTS) - start)
        if self.server.halfway.is_set():
            self.wfile.write(WEIGHTS[start:])
            return
        self.wfile.write(WEIGHTS[: len(WEIGHTS) // 2])
        self.server.halfway.set()
        with suppress(ConnectionError):
            self.rfile.read(1)

    def begin(self, status, length):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        self.send_header("ETag", f'"{hashlib.sha256(WEIGHTS).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()


@pytest.fixture
def hub():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.halfway = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_killed_halfway_is_never_used_and_the_next_one_is_whole(hub, tmp_path):
    inherited = {k: v for k, v in os.environ.items() if not k.upper().endswith("_PROXY")}
    env = {k: v for k, v in inherited.items() if not k.startswith("HF_")}
    env |= {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hub")}
    with subprocess.Popen([sys.executable, "-c", GET], env=env, cwd=tmp_path) as first:
        reached = hub.halfway.wait(120)
        first.kill()
    assert reached
    assert not (tmp_path / "got").exists()
    subprocess.run([sys.executable, "-c", GET], env=env, cwd=tmp_path, check=True, timeout=120)
    assert (tmp_path / "got").read_bytes() == WEIGHTS
