"""A scripted model on loopback, in each provider's wire format and with each host's tools."""

import itertools
import json
import re
import threading
import traceback
from http.server import BaseHTTPRequestHandler

from tests.hosts.real import agent


def texts(value):
    """Every string in a piece of JSON."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(texts, value)))
    return value if isinstance(value, str) else ""


class Model:
    """A call's ID says which conversation its result belongs to."""

    def __init__(self):
        self.tasks, self.readings, self.openings = [], [], []
        self.report, self.prefers_tools = None, False
        self.lock = threading.Lock()
        self._numbers, self._waiting = itertools.count(1), {}

    def answer(self, request):
        self.request, results = request, self.results(request)
        last = next((name for name in reversed(results) if name in self._waiting), None)
        if last:
            script, names = self._waiting.pop(last)
            given = [results[name] for name in names]
        else:
            opening = texts(request.get(self.history))
            script, given = not results and agent.first_turn(self, opening), None
            self.openings += [opening] if script else []
        print("Results:", json.dumps(given)[:1000], flush=True)
        if not script or self.report:
            return self.said("")
        try:
            calls = {f"call_{next(self._numbers)}": call for call in script.send(given)}
        except StopIteration as end:
            if script.__name__ == "lead":
                self.report = end.value
            return self.ended(end.value, request)
        except Exception:
            self.report = f"The script broke on {given}\n{traceback.format_exc()}"
            return self.ended(self.report, request)
        print("Calls:", json.dumps(calls)[:1000], flush=True)
        self._waiting[[*calls][-1]] = script, [*calls]
        return self.called(calls)

    def ended(self, text, request):
        return self.said(text)

    def handler(model):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                if request.get("stream") or "alt=sse" in self.path:
                    with model.lock:
                        events = "".join(map(_event, model.answer(request)))
                    kind, body = "text/event-stream", events
                else:
                    kind, body = "application/json", json.dumps(model.aside(request))
                self.send_response(200)
                self.send_header("content-type", kind)
                self.end_headers()
                self.wfile.write(body.encode())

        return Handler


def _event(data):
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


class Anthropic(Model):
    history = "messages"

    def results(self, request):
        blocks = (b for m in request["messages"] for b in m["content"] if isinstance(b, dict))
        return {b["tool_use_id"]: texts(b["content"]) for b in blocks if "tool_use_id" in b}

    def aside(self, request):
        """It counts tokens."""
        return {"input_tokens": 1}

    def said(self, text):
        block = {"type": "text", "text": ""}, {"type": "text_delta", "text": text or "."}
        return self._stream([block], "end_turn")

    def called(self, calls):
        blocks = [
            (
                {"type": "tool_use", "id": name, "name": tool, "input": {}},
                {"type": "input_json_delta", "partial_json": json.dumps(given)},
            )
            for name, (tool, given) in calls.items()
        ]
        return self._stream(blocks, "tool_use")

    def _stream(self, blocks, stop):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{next(self._numbers)}", "role": "assistant", "model": "scripted"}
        yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
        for index, (block, delta) in enumerate(blocks):
            yield {"type": "content_block_start", "index": index, "content_block": block}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        yield {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage}
        yield {"type": "message_stop"}

    def skill(self, name, conversation):
        yield [("Skill", {"skill": name})]
        return texts(self.request["messages"])

    def shell(self, command, outside=False):
        return (yield [("Bash", {"command": command, "dangerouslyDisableSandbox": outside})])[0]

    def tool(self, name, **given):
        yield [("ToolSearch", {"query": f"select:mcp__moot__{name}"})]
        return (yield [(f"mcp__moot__{name}", given)])[0]

    def subagents(self, lines):
        seat = {"description": "Fill a seat", "run_in_background": False}
        yield [("Agent", seat | {"prompt": line}) for line in lines]


class OpenAI(Model):
    history = "input"

    def results(self, request):
        outputs = (item for item in request["input"] if item.get("type", "").endswith("_output"))
        return {item["call_id"]: texts(item["output"]) for item in outputs}

    def said(self, text):
        content = [{"type": "output_text", "text": text}]
        return self._stream([{"type": "message", "role": "assistant", "content": content}])

    def called(self, calls):
        return self._stream([item | {"call_id": name} for name, item in calls.items()])

    def _stream(self, items):
        response = {"id": f"resp_{next(self._numbers)}"}
        yield {"type": "response.created", "response": response}
        yield from ({"type": "response.output_item.done", "item": item} for item in items)
        yield {"type": "response.completed", "response": response}

    def skill(self, name, conversation):
        root = re.search(rf"file: (\w+)/{name}/SKILL.md", conversation)[1]
        folder = re.search(rf"`{root}` = `(.+)`", conversation)[1]
        return (yield from self.shell(f"cat {folder}/{name}/SKILL.md"))

    def shell(self, command, outside=False):
        given = {"cmd": command, "yield_time_ms": 30_000}
        if outside:
            given |= {"sandbox_permissions": "require_escalated", "justification": "May moot run?"}
        return self._script(f"""
            let step = await tools.exec_command({json.dumps(given)}), output = step.output;
            while (step.session_id) {{
                step = await tools.write_stdin({{session_id: step.session_id}});
                output += step.output;
            }}
            text(output);""")

    def tool(self, name, **given):
        call = f"await tools.mcp__moot__{name}({json.dumps(given)})"
        return self._script(f"text(({call}).content[0].text);")

    def _script(self, code):
        code = f'// @exec: {{"yield_time_ms": 300000}}\n{code}'
        return (yield [{"type": "custom_tool_call", "name": "exec", "input": code}])[0]

    def subagents(self, lines):
        def call(name, **given):
            tool = {"type": "function_call", "namespace": "collaboration", "name": name}
            return [tool | {"arguments": json.dumps(given)}]

        for line in lines:
            name = f"seat_{next(self._numbers)}"
            yield call("spawn_agent", task_name=name, message=line, fork_turns="none")
        while "running" in (yield call("list_agents"))[0].partition("/root/")[2]:
            yield call("wait_agent", timeout_ms=10_000)


class Google(Model):
    history = "contents"

    def results(self, request):
        parts = (part for turn in request["contents"] for part in turn["parts"])
        replies = (part["functionResponse"] for part in parts if "functionResponse" in part)
        return {re.search(r"call_\d+", r["id"])[0]: texts(r["response"]) for r in replies}

    def aside(self, request):
        """Gemini CLI asks a small model which model to use."""
        return self.said(json.dumps({"complexity_reasoning": "", "complexity_score": 90}))[0]

    def said(self, text):
        return self._stream([{"text": text or "."}])

    def ended(self, text, request):
        if "complete_task" in texts(request["tools"]):
            return self.called({"call_0": ("complete_task", {"result": {"response": text}})})
        return self.said(text)

    def called(self, calls):
        named = ({"id": name, "name": tool, "args": given} for name, (tool, given) in calls.items())
        return self._stream([{"functionCall": call} for call in named])

    def _stream(self, parts):
        content = {"role": "model", "parts": parts}
        return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]

    def skill(self, name, conversation):
        self.prefers_tools = "moot_wait" in texts(self.request["tools"])
        return (yield [("activate_skill", {"name": name})])[0]

    def shell(self, command, outside=False):
        return (yield [("run_shell_command", {"command": command})])[0]

    def tool(self, name, **given):
        return (yield [(f"mcp_moot_{name}", given)])[0]

    def subagents(self, lines):
        yield [("invoke_agent", {"agent_name": "generalist", "prompt": line}) for line in lines]


MODELS = {"claude": Anthropic, "codex": OpenAI, "gemini": Google}
