"""What llama-server's prompt cache saves a pick, by the server's own counters."""

import json
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx2

from bench import delay
from bench.figures import table
from moot.backends.weights import Store, source_of
from moot.errors import MootError
from moot.files import home

COLUMNS = (
    "Cache",
    "Requests",
    "Prompt tokens",
    "Evaluated",
    "From the cache",
    "Written",
    "Seconds",
)
LOAD_SECONDS = 180


@contextmanager
def serving(program: str, weights: Path, *, cache: bool) -> Iterator[httpx2.Client]:
    """A cold server. It decodes greedily, so that both runs write about as much."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [program, "-m", str(weights), "--host", "127.0.0.1", "--port", str(port)]
    command += ["-c", "8192", "--temp", "0", "--metrics", "--offline"]
    command += [] if cache else ["--no-cache-prompt"]
    quiet = subprocess.DEVNULL
    with (
        subprocess.Popen(command, env={}, stdout=quiet, stderr=quiet) as process,
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as client,
    ):
        try:
            _wait_for(process, client)
            yield client
        finally:
            process.terminate()


def _wait_for(process: subprocess.Popen[bytes], client: httpx2.Client) -> None:
    end = time.monotonic() + LOAD_SECONDS
    while process.poll() is None and time.monotonic() < end:
        with suppress(httpx2.TransportError):
            if client.get("/health").is_success:
                return
        time.sleep(0.2)
    raise MootError(f"llama-server did not start. To see why, run: {process.args!r}")


def counters(metrics: str) -> dict[str, float]:
    pairs = (line.rsplit(" ", 1) for line in metrics.splitlines() if line.startswith("llamacpp:"))
    return {name.removeprefix("llamacpp:"): float(value) for name, value in pairs}


def _run(program: str, weights: Path, *, cache: bool) -> tuple[float, list[object]]:
    with serving(program, weights, cache=cache) as client, tempfile.TemporaryDirectory() as scratch:
        command = delay.pick_command(weights.stem, str(client.base_url.join("/v1")))
        seconds, said = delay.timed([*command, "--json"], Path(scratch))
        counted = counters(client.get("/metrics").text)
    usage = json.loads(said)["usage"]
    sent, evaluated = usage["input_tokens"], counted["prompt_tokens_total"]
    return seconds, [
        *("on" if cache else "off", usage["requests"], f"{sent:,}", f"{evaluated:,.0f}"),
        *(f"{1 - evaluated / sent:.0%}", f"{counted['tokens_predicted_total']:,.0f}"),
        f"{seconds:.1f}",
    ]


def measure(program: str, model: str) -> str:
    store = Store(home() / "models", lambda line: print(line, file=sys.stderr))
    weights = store.get(source_of(model.removeprefix("local:")))
    (on, with_it), (off, without) = (_run(program, weights, cache=c) for c in (True, False))
    ratio = f"One run each of {weights.stem}. With the cache it takes {on / off:.2f} of the time."
    return f"{table(COLUMNS, [with_it, without])}\n\n{ratio}"
