"""A user of each host, at its terminal or through the interface that it documents for SDKs.

The user says one thing, answers each prompt, and switches no permission or sandbox off.
"""

import json
import re
import subprocess
import time
from pathlib import Path

KEY = "made-up-key"


class User:
    def __init__(self, model, way):
        self.model, self.way, self.prompts = model, way, []

    def start(self, *command, **variables):
        words = ["env", *(f"{name}={value}" for name, value in variables.items()), *command]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.host = subprocess.Popen(words, text=True, **pipes)

    def send(self, **message):
        print(json.dumps(message), file=self.host.stdin, flush=True)

    def until(self, is_wanted):
        for line in self.host.stdout:
            print(line[:2000].rstrip(), flush=True)
            if is_wanted(message := json.loads(line)):
                return message
            self.approve(message)
        raise EOFError("The host ended.")

    def call(self, method, **params):
        self.send(jsonrpc="2.0", id=method, method=method, params=params)
        answer = self.until(lambda message: message.get("id") == method)
        assert "result" in answer, answer
        return answer["result"]


class OfClaude(User):
    def say(self, words):
        if self.way == "sandbox":
            (Path.home() / ".claude/settings.json").write_text('{"sandbox": {"enabled": true}}')
        streams = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"]
        self.start(
            *("claude", "-p", *streams, "--permission-prompt-tool", "stdio"),
            ANTHROPIC_BASE_URL=self.model.url,
            ANTHROPIC_API_KEY=KEY,
        )
        self.send(type="user", message={"role": "user", "content": words})

    def wait(self):
        self.until(lambda message: message["type"] == "result")

    def approve(self, message):
        if message["type"] == "control_request":
            asked = message["request"]
            self.prompts.append(f"{asked['tool_name']} {json.dumps(asked['input'])}")
            allowed = {"behavior": "allow", "updatedInput": asked["input"]}
            answer = {"subtype": "success", "request_id": message["request_id"]}
            self.send(type="control_response", response=answer | {"response": allowed})


class OfCodex(User):
    def say(self, words):
        settings = Path.home() / ".codex/config.toml"
        settings.write_text(
            f'model_provider = "scripted"\n{settings.read_text()}\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{self.model.url}/v1"\n'
            'env_key = "SCRIPTED_KEY"\n'
            f'[projects."{Path.cwd()}"]\ntrust_level = "trusted"\n'
        )
        self.start("codex", "app-server", SCRIPTED_KEY=KEY)
        self.call("initialize", clientInfo={"name": "test", "version": "1"})
        self.send(method="initialized")
        self.thread = self.call("thread/start", cwd=str(Path.cwd()))["thread"]["id"]
        self.call("turn/start", threadId=self.thread, input=[{"type": "text", "text": words}])

    def wait(self):
        self.until(
            lambda m: m.get("method") == "turn/completed" and m["params"]["threadId"] == self.thread
        )

    def approve(self, message):
        if "id" in message and "method" in message:
            asked = message["params"]
            self.prompts.append(asked.get("command") or json.dumps(asked))
            is_tool = message["method"] == "mcpServer/elicitation/request"
            self.send(id=message["id"], result={"action" if is_tool else "decision": "accept"})


class OfGemini(User):
    """At its terminal. Through `--acp`, its interface for editors, it refuses every subagent."""

    def say(self, words):
        folder = Path.home() / ".gemini"
        (folder / "trustedFolders.json").write_text(json.dumps({str(Path.cwd()): "TRUST_FOLDER"}))
        settings = json.loads((folder / "settings.json").read_text())
        settings["security"] = {"auth": {"selectedType": "gemini-api-key"}}
        (folder / "settings.json").write_text(json.dumps(settings))
        variables = f"GOOGLE_GEMINI_BASE_URL={self.model.url}", f"GEMINI_API_KEY={KEY}"
        self.tmux("new", "-d", "-x", "200", "-y", "150", "env", *variables, "gemini", "-i", words)

    def tmux(self, *words):
        command = ["tmux", "-u", "-S", Path.home() / "tmux", *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    def wait(self):
        last = None
        while self.model.report is None:
            time.sleep(0.3)
            screen = self.tmux("capture-pane", "-p")
            before, allow, others = screen.rpartition("1. Allow once")
            top = "Action Required" if "Action Required" in before else "╭"
            dialog = re.sub(r"^\s*\d+ of \d+", "", before.rpartition(top)[2])
            asked = " ".join(re.findall(r"[!-~]+", dialog))
            if allow and asked != last:
                self.prompts.append(last := asked)
                lasting = re.search(r"(\d)\. Allow all server tools for this session", others)
                self.tmux("send-keys", lasting[1] if lasting and self.way == "session" else "1")


USERS = {"claude": OfClaude, "codex": OfCodex, "gemini": OfGemini}
