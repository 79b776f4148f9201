"""A small repository with one deciding fact, and a pick on it."""

import moot

FILES = {
    "deploy/gunicorn.conf.py": 'bind = "0.0.0.0:8000"\nworkers = 4\n',
    "app/cache.py": (
        "ENTRIES = {}\n\n\ndef remember(key):\n    # Keys stay in the memory of one worker.\n"
        "    if ENTRIES.get(key) == 1:\n        return False\n"
        "    ENTRIES[key] = 1\n    return True\n"
    ),
    "app/db.py": "def connect():\n    return postgres_table('charges')\n",
}
QUESTION = "Where do idempotency keys live?"
OPTIONS = {
    "Memory": "Memory: a dict in each worker",
    "Table": "Table: a row in Postgres",
    "Redis": "Redis: a key with an expiry",
    "Files": "Files: one on a shared disk",
}
WORKERS = {"path": "deploy/gunicorn.conf.py", "start": 2, "end": 2, "quote": "workers = 4"}
INVENTED = WORKERS | {"quote": "workers = 1  # never more"}
UPHELD = {"evidence_supports_it": True, "ruling": "stands", "severity": "FATAL"}


def attack(target, *evidence, text="Four workers do not share memory."):
    made = {"what_goes_wrong": text, "evidence": list(evidence), "severity": "FATAL"}
    return {"attacks": {target: [made]}}


def pick(repo, model, count=2, **arguments):
    given = {"options": list(OPTIONS.values())[:count], "clerk": False, "seed": 1} | arguments
    return moot.pick(given.pop("question", QUESTION), repo=repo, model=model, **given)
