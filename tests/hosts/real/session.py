"""One job in one host. It runs inside the test's namespaces."""

import json
import os
import subprocess
import sys
import threading
from http.server import ThreadingHTTPServer
from pathlib import Path

from tests.hosts.real.models import MODELS
from tests.hosts.real.users import USERS


def main(host, way, words, project, outcome):
    os.chdir(project)
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    model = MODELS[host]()
    server = ThreadingHTTPServer(("127.0.0.1", 0), model.handler())
    threading.Thread(target=server.serve_forever, daemon=True).start()
    model.url = f"http://127.0.0.1:{server.server_port}"
    user = USERS[host](model, way)
    user.say(words)
    user.wait()
    seen = ("report", "tasks", "readings", "openings")
    found = {name: getattr(model, name) for name in seen} | {"prompts": user.prompts}
    Path(outcome).write_text(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
