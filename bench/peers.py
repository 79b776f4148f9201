"""Similar tools, timed beside moot against the delayed model.

Some call out by default, so they run only in a network namespace that has nothing but loopback.
Each is set up for its shortest usual run: three members, one round, then its closing steps.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bench import delay
from bench.corpus import cache_folder
from bench.figures import table
from moot.errors import MootError
from tests.support.servers import Asked, Says

ASKED = "\n".join([delay.QUESTION, *delay.OPTIONS])
ANSWER = "Keep the keys in Postgres."
QUICK = "moot pick --quick"
MEMBERS = ("first", "second", "third")

Launch = tuple[list[str], dict[str, str]]


@dataclass(frozen=True)
class Peer:
    """`set_up` takes its programs' folder, a home and the server's URL. It is not timed.

    `extras` are packages that it cannot start without, but lists as optional.
    """

    package: str
    version: str
    set_up: Callable[[Path, Path, str], Launch]
    reply: Callable[[str], str]
    extras: tuple[str, ...] = ()

    def programs(self, peers: Path) -> Path:
        return peers / f"{self.package}-{self.version}" / "bin"


def _council(programs: Path, home: Path, url: str) -> Launch:
    provider = {"enabled": True, "base_url": f"{url}/chat/completions"}
    gateways = {"default": "openrouter", "providers": {"openrouter": provider}}
    (home / "llm_council.yaml").write_text(json.dumps({"council": {"gateways": gateways}}))
    # Its command has no way to ask a question: that is for its library and its servers.
    code = (
        "import asyncio, sys; from llm_council import run_full_council; "
        "print(asyncio.run(run_full_council(sys.argv[1]))[2]['response'])"
    )
    env = {
        "OPENROUTER_API_KEY": "unused",
        "LLM_COUNCIL_MODELS": ",".join(f"test/{name}" for name in MEMBERS),
        "LLM_COUNCIL_CHAIRMAN": "test/first",
    }
    return [str(programs / "python"), "-c", code, ASKED], env


def _council_reply(prompt: str) -> str:
    if "provide your evaluation and ranking" not in prompt:
        return ANSWER
    labels = sorted(set(re.findall(r"Response [A-C]\b", prompt))) or [
        f"Response {c}" for c in "ABC"
    ]
    ranking = {"ranking": labels, "scores": {label: 9 - n for n, label in enumerate(labels)}}
    return f"```json\n{json.dumps(ranking)}\n```"


def _consortium(programs: Path, home: Path, url: str) -> Launch:
    models = [
        {"model_id": n, "model_name": n, "api_base": url, "can_stream": False} for n in MEMBERS
    ]
    (settings := home / ".config" / "io.datasette.llm").mkdir(parents=True, exist_ok=True)
    (settings / "extra-openai-models.yaml").write_text(json.dumps(models))
    llm = str(programs / "llm")
    members = [word for name in MEMBERS for word in ("-m", f"{name}:1")]
    delay.timed([llm, "consortium", "save", "panel", *members, "--arbiter", "first"], home)
    return [llm, "-m", "panel", "--no-stream", ASKED], {}


def _consortium_reply(prompt: str) -> str:
    if "<synthesis_output>" not in prompt:
        return ANSWER
    return (
        f"<synthesis_output><analysis>They agree.</analysis><synthesis>{ANSWER}</synthesis>"
        "<confidence>0.95</confidence><needs_iteration>false</needs_iteration></synthesis_output>"
    )


def _dissenter(programs: Path, home: Path, url: str) -> Launch:
    def round_of(name: str, roles: tuple[str, ...]) -> str:
        seats = (
            f'[[rounds.models]]\nid = "openai/{member}"\nrole = "{role}"\napi_key = "unused"\n'
            f'extra = {{ api_base = "{url}" }}\n'
            for member, role in zip(MEMBERS, roles, strict=False)
        )
        return f'[[rounds]]\nname = "{name}"\n{"".join(seats)}'

    debate = round_of("debate", ("skeptic", "pragmatist", "devil's advocate"))
    (home / "dissenter.toml").write_text(debate + round_of("final", ("chairman",)))
    # Or else litellm first tries to download its price list.
    env = {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    return [str(programs / "dissenter"), "ask", ASKED, "--ghost"], env


def _dissenter_reply(prompt: str) -> str:
    closing = "\n\n---CONFIDENCE---\nScore: 8/10\nWould change if: the load grows."
    return ANSWER + closing * ("---CONFIDENCE---" in prompt)


_PEERS = (
    Peer("llm-council-core", "0.53.0", _council, _council_reply),
    Peer("llm-consortium", "0.8.0", _consortium, _consortium_reply, extras=("scikit-learn",)),
    Peer("dissenter", "3.2.0", _dissenter, _dissenter_reply),
)
PEERS = {peer.package: peer for peer in _PEERS}


def _install(peer: Peer, peers: Path) -> None:
    venv = peer.programs(peers).parent
    if (venv / "installed").exists():
        return
    print(f"Installing {peer.package} {peer.version} in its own environment.", file=sys.stderr)
    python = str(peer.programs(peers) / "python")
    # Wheels only, so that none of a peer's code runs outside the namespace.
    wanted = ["--only-binary", ":all:", f"{peer.package}=={peer.version}", *peer.extras]
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "-qq", *wanted]
    for command in ([sys.executable, "-m", "venv", "--without-pip", str(venv)], pip):
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise MootError(f"{peer.package} could not be installed. See pip's message above.")
    (venv / "installed").touch()


def time_peer(peer: Peer, peers: Path, home: Path, wait: float = delay.DELAY) -> delay.Timing:
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise MootError("Peers run only where there is no network. Use: python -m bench.speed")

    def reply(asked: Asked) -> Says:
        return Says(peer.reply(asked.text))

    with delay.Delayed(reply, wait) as server:
        command, env = peer.set_up(peer.programs(peers), home, server.url)
        seconds, said = delay.timed(command, home, env | {"PATH": str(peer.programs(peers))})
    if ANSWER not in said:
        raise MootError(f"{peer.package} ended without the model's answer: {said[-400:]}")
    return delay.Timing.of(seconds, server)


def side_by_side(
    peers: Path, rounds: int, names: Sequence[str], wait: float, *, full_pick: bool
) -> str:
    """In turn, so that all meet the same load. A first round fills caches and is not counted."""
    timings: dict[str, list[delay.Timing]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(rounds + 1):
            for name, quick in [(QUICK, True), *[("moot pick", False)] * full_pick]:
                timing = delay.time_pick(Path(scratch), quick=quick, delay=wait)
                timings.setdefault(name, []).append(timing)
            for peer in (PEERS[name] for name in names):
                (home := Path(scratch, peer.package)).mkdir(exist_ok=True)
                name = f"{peer.package} {peer.version}"
                timings.setdefault(name, []).append(time_peer(peer, peers, home, wait))
    own = delay.own_time(timings[QUICK][1:])
    lines = (
        [*delay.line(name, made[1:]), f"{own / delay.own_time(made[1:]):.2f}"]
        for name, made in timings.items()
    )
    return table((*delay.COLUMNS, "A quick pick's share of that"), lines)


def measure(
    rounds: int, names: Sequence[str], wait: float = delay.DELAY, *, full_pick: bool = True
) -> str:
    """Install the peers, then run `side_by_side` in a namespace of its own."""
    unshare, ip = (shutil.which(n, path=f"{os.defpath}:/usr/sbin:/sbin") for n in ("unshare", "ip"))
    if not unshare or not ip:
        raise MootError("Timing the peers needs Linux, with unshare and ip.")
    peers = cache_folder() / "peers"
    for name in names:
        _install(PEERS[name], peers)
    given = json.dumps({"rounds": rounds, "names": names, "wait": wait, "full_pick": full_pick})
    inside = [sys.executable, "-m", "bench.peers", str(peers), given]
    isolated = [unshare, "-rn", "/bin/sh", "-c", f'{ip} link set lo up && exec "$@"', "-", *inside]
    done = subprocess.run(["env", "-i", *isolated], cwd=delay.ROOT, capture_output=True, text=True)
    if done.returncode:
        raise MootError(done.stderr.strip())
    return done.stdout.strip()


if __name__ == "__main__":
    try:
        print(side_by_side(Path(sys.argv[1]), **json.loads(sys.argv[2])))
    except MootError as error:
        sys.exit(error.message)
