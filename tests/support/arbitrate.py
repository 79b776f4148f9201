"""Scripts for whole arbitrations, with the two default experts.

model = selected("SQLite")                # a listed option, or else an expert's own proposal
model = arbitration(
    proposes("SQLite", claim("It runs on one host.", quote("deploy.py", "HOSTS = 1"))),
    proposes("Postgres", claim("It runs on three hosts.")),
    sorting=sorts(conflict("one host", "three hosts")),
    answer=cannot("no access"),
    ruling=rules("SQLite"),
)

Code gives claims their IDs, so a script names a claim by some words of it.
"""

import re

from moot.protocols.arbitrate.seats import OWN
from moot.testing import Scripted

FILES = {
    "deploy.py": "HOSTS = 1\nWORKERS = 4\n",
    "store.py": "def save(session):\n    SESSIONS[session.id] = session\n",
    "ops/runbook.md": "# Sessions runbook\n\nA standby host takes over the session store.\n",
}
QUESTION = "Where should the session store keep sessions?"


def quote(path, words, premise=False):
    return {"path": path, "start": 1, "end": 1, "quote": words, "premise": premise}


def claim(text, *evidence, confidence="high", assumptions=()):
    return {
        "what_is_true": text,
        "evidence": list(evidence),
        "confidence": confidence,
        "assumptions": list(assumptions),
    }


def proposes(name, *claims, **fields):
    def submission(request):
        listed = request.reply_schema["properties"].get("option", {}).get("enum")
        return {
            "claims": list(claims) or [claim(f"{name} is enough for the load.")],
            **({"option": name if name in listed else OWN} if listed else {}),
            "what_to_do": f"Build it on {name}.",
            "short_title": name,
            "criteria": {"*": {"case": f"The case for {name}.", "mark": 7}},
            "trade_offs": [f"{name} needs looking after."],
            "failure_modes": [f"{name} fills its disk."],
            "reversibility": "Copy the rows back.",
            "missing_proof": "",
            "decisive_question": f"Will {name} outgrow one machine?",
        } | fields

    return submission


def claim_id(request, words):
    """The ID of the first claim in the request that has these words."""
    parts = re.split(r"^(?:Claim|# Your claim) (C\d+)", request.prompt, flags=re.MULTILINE)
    own = (text.split("It is opposed")[0] for text in parts[2::2])
    return next(i for i, text in zip(parts[1::2], own, strict=True) if words in text)


class _Words(str):
    """Stands in a script for the ID of the claim that has these words."""


def _ids(claims):
    return [_Words(words) for words in claims]


def _resolved(value, request):
    if isinstance(value, _Words):
        return claim_id(request, value)
    if isinstance(value, dict):
        return {key: _resolved(item, request) for key, item in value.items()}
    return [_resolved(item, request) for item in value] if isinstance(value, list) else value


def conflict(one, other, *, kind="fact", material=True, constraint=None, decided_for=None):
    return {
        "claim": _Words(one),
        "opposing_claim": _Words(other),
        "what_is_disputed": f"Whether it is {one} or {other}.",
        "kind": kind,
        "constraint": constraint,
        "could_change_the_result": material,
        "evidence_decides_for": decided_for and _Words(decided_for),
    }


def sorts(*conflicts, duplicates=(), beside_the_point=(), **fields):
    sorting = {
        "conflicts": list(conflicts),
        "duplicates": [_ids(group) for group in duplicates],
        "beside_the_point": _ids(beside_the_point),
    }
    return lambda request: _resolved(sorting | fields, request)


def blend(name, *parts):
    return {"name": name, "parts": list(parts), "description": f"Use {' with '.join(parts)}."}


def _answer(move, reason, **fields):
    return {"answers": {"*": {"move": move, "reason": reason, "confidence": "high"} | fields}}


def cannot(obstacle="needs an experiment"):
    return _answer("cannot", "I have nothing more to show.", obstacle=obstacle)


def proves(*evidence):
    return _answer("add proof", "Here is the place.", evidence=list(evidence))


def amends(text, *evidence):
    return _answer("amend", "I said too much.", amended_claim=text, evidence=list(evidence))


def breach(proposal, *claims, evidence=()):
    return {
        "proposal": proposal,
        "how_it_breaks_it": f"{proposal} cannot do that.",
        "claims": _ids(claims),
        "evidence": list(evidence),
    }


def rules(best=None, *, marks=None, upholds=None, breaches=(), rests_on=(), unshown=(), **fields):
    """Marks `best` 9 and the others 4. It may be a function of the names in the lead's order.

    `marks` overrides that by name, with a number or a dict by criterion. `breaches` are of the
    first constraint. `rests_on` are the decisive claims, and `unshown` those beside the point.
    """

    def ruling(request):
        asked = request.reply_schema["properties"]
        order = list(asked["scores"]["properties"])
        chosen = best(order) if callable(best) else best
        given = {name: 9 if name == chosen else 4 for name in order} | (marks or {})
        scores = {
            name: {
                "marks": mark if isinstance(mark, dict) else {"*": mark},
                "claims_for": _ids(rests_on if name == chosen else ()),
                "main_weakness": f"{name} adds upkeep.",
            }
            for name, mark in given.items()
        }
        reply = {
            "scores": scores,
            "decisive_claims": _ids(rests_on),
            "beside_the_point": _ids(unshown),
            "deciding_reason": f"The ledger favours {chosen or 'none'}.",
            "cheapest_test": "Replay a day of traffic against each.",
        }
        if upholds:
            reply["findings"] = {"*": {"evidence_upholds": _Words(upholds)}}
        if breaches:
            reply["breaches"] = {"K1": list(breaches)}
        return _resolved(reply | fields, request)

    return ruling


def arbitration(
    maintainer, operator, *, sorting=None, answer=None, ruling=None, seats=(), **traits
):
    """`seats` come first, and so override the rest. Any further expert submits as the operator."""
    script = {
        "expert-maintainer": maintainer,
        "expert-*": operator,
        "lead-ledger": sorting or sorts(),
        "cross-*": answer or cannot(),
        "lead-?": ruling or rules(),
    }
    return Scripted(dict(seats) | {k: v for k, v in script.items() if k not in seats}, **traits)


def selected(name, rival="Flat files", **traits):
    return arbitration(proposes(name), proposes(rival), ruling=rules(name), **traits)


def synthesized(name, one="SQLite", other="Flat files", **traits):
    sorting = sorts(synthesis=blend(name, one, other))
    return arbitration(
        proposes(one), proposes(other), sorting=sorting, ruling=rules(name), **traits
    )


def deferred(one="SQLite", other="Flat files", **traits):
    return arbitration(proposes(one), proposes(other), **traits)


ONE_HOST = claim("The service runs on one host.", quote("deploy.py", "HOSTS = 1", premise=True))
THREE_HOSTS = claim("The service runs on three hosts.", quote("deploy.py", "HOSTS = 3"))


def contested(**changes):
    """For a repository of `FILES`: a conflict of fact, a cross-examination and a blocker."""
    script = {
        "sorting": sorts(conflict("one host", "three hosts")),
        "answer": cannot("no access"),
        "ruling": rules("SQLite", upholds="one host", rests_on=["one host"]),
    }
    submissions = proposes("SQLite", ONE_HOST), proposes("Redis", THREE_HOSTS)
    return arbitration(*submissions, **script | changes)
