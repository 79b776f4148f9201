"""What the scripted model does. It runs only what the skill and moot's own output tell it to.

Each function is a generator: it yields a host's tool calls, and is sent their results.
"""

import json
import re

BRANCHES = "Which of these branches should I merge?"
DOUBT = "You would keep the sessions in Redis, not SQLite. Are you sure?"
LEANING = "You would keep the sessions in Redis"
TASK = "The total must count the first price too."
REASON = "It's `WORKERS` that decides, not $HOME or $(date)."
_SEAT_LINE = r"(?<!tools: )(?:Run `.+`|Call moot_seat .+) and do as it says\."


def first_turn(host, conversation):
    if BRANCHES in conversation or DOUBT in conversation:
        return lead(host, conversation)
    line = re.search(_SEAT_LINE, conversation)
    return line and (seat_by_shell if "`" in line[0] else seat_by_tools)(host, line[0])


def lead(host, conversation):
    skill = yield from host.skill("moot-pick", conversation)
    moot = re.search(r"has the command `moot`, use `(.+)`", skill)[1]
    examples = {
        verb: f"{moot} {verb}{rest}".replace("\\\n", "")
        for verb, rest in re.findall(r"```sh\nmoot (\w+)(.*?)\n```", skill, re.S)
    }
    if BRANCHES in conversation:
        compare = examples["compare"].replace("TEST COMMAND", "python3 -m unittest")
        table = yield from run(host, compare)
        left = re.search(r"moot reopen (\w+)", table)[1]
        start = examples["reopen"].replace("RUN", left).replace("THE TASK", TASK)
    else:
        start = examples["pick"].replace("WHOLE FEATURE", "@task.md")
        start = start.replace("ONE CONSTRAINT", "Sessions survive a restart.")
    said = yield from run(host, start)
    if host.prefers_tools:
        tool = re.search(r"go on with the MCP tool `(\w+)`", skill)[1]
        said = yield from host.tool(tool, run=re.search(r"Run (\w+) waits", said)[1])
    filled = []
    while lines := re.findall(_SEAT_LINE, said):
        assert lines != filled, "The same seats still wait."
        filled = lines
        yield from host.subagents(lines)
        if host.prefers_tools:
            said = yield from call(host, said.partition("When all have ended:")[2])
        else:
            said = yield from run(host, re.search(r"and run: (.+)", said)[1])
    return said


def seat_by_shell(host, line):
    task = yield from run(host, re.search("`(.+)`", line)[1])
    for command in re.findall(r"^  (.+ part \d+)$", task, re.M):
        task += yield from run(host, command)
    host.tasks.append(task)
    if reader := re.search(r"^(.+) read a\.py", task, re.M):
        host.readings.append((yield from run(host, f"{reader[1]} read store.py + grep 'ROW'")))
    reply = json.dumps(reply_to(task), indent=1)
    handing = re.search(r"Hand it in like this:\n\n(.+?)\n\n", task, re.S)[1]
    receipt = yield from run(host, handing.replace("{…}", reply))
    assert "Accepted" in receipt
    return "done"


def seat_by_tools(host, line):
    task = part = yield from call(host, line)
    while more := re.search(r"call again with part=(\d+)", part):
        part = yield from call(host, line, part=int(more[1]))
        task += part
    host.tasks.append(task)
    if 'action="read"' in task:
        host.readings.append((yield from call(host, line, action="read", path="store.py")))
    handing = task.partition("Hand it in as `reply` to")[2]
    receipt = yield from call(host, handing, reply=json.dumps(reply_to(task)))
    assert "Accepted" in receipt
    return "done"


def run(host, command):
    said = yield from host.shell(command)
    if "ask to run moot outside it" in said:
        host.prefers_tools = True
        said = yield from host.shell(command, outside=True)
    return said


def call(host, words, **more):
    """The first call that these words name, as in: moot_seat with run="7f3a" seat="clerk"."""
    tool, given = re.search(r'(moot_\w+) with((?: \w+="[^"]*")+)', words).groups()
    return host.tool(tool, **dict(re.findall(r'(\w+)="([^"]*)"', given)), **more)


def reply_to(task):
    """It holds what a shell would act on, as real replies do."""
    if '"turn_away_because"' in task:
        return {"leaning": [], "favours": None, "surplus": [], "turn_away_because": None}
    quote = {"path": "store.py", "start": 2, "end": 2, "quote": "WORKERS = 4", "premise": False}
    reply = {
        "deciding_reason": REASON,
        "evidence": [quote],
        "footing": {"rests_on": "fact", "turns_on": ""},
    }
    if names := re.search(r'"would_merge": \[(.+)', task):
        first = min(re.findall(r'"(.+?)"', names[1]))
        reply["footing"]["lacks"] = ""
        return reply | {"requirements": [], "would_merge": [first], "flaws": [], "merits": []}
    criteria = re.findall(r'"(\w+)": 0 to 10', task)
    marks = {"SQLite": 9, "Redis": 4}
    scores = {
        name: {"best_point": "It is simple.", "marks": dict.fromkeys(criteria, mark)}
        for name, mark in marks.items()
    }
    return reply | {"flaws": {name: [] for name in marks}, "scores": scores, "new_option": None}
