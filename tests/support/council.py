"""Scripts for whole councils.

model = council(recommends("SQLite"))                        # all three
model = council(recommends("SQLite"), offers("Files"), rejects("Do we need a store?"))
"""

from moot.protocols.council.roles import KINDS
from moot.testing import Scripted


def quote(path, words, premise=False):
    return {"path": path, "start": 1, "end": 1, "quote": words, "premise": premise}


def _advice(position, about, evidence=(), **fields):
    return {
        "argument": f"The whole argument for {about}.",
        "evidence": list(evidence),
        "position": position,
        "main_reason": f"The main reason for {about}.",
        "best_argument_against": f"The best argument against {about}.",
        "reconsider_if": f"A measurement goes against {about}.",
    } | fields


def recommends(option, *evidence, **fields):
    return _advice({"recommend": option}, option, evidence, **fields)


def offers(name, description="Something that was not on the list.", **fields):
    return _advice({"new_option": name, "description": description}, name, **fields)


def rejects(better_question="Do we need this at all?", **fields):
    return _advice({"better_question": better_question}, "another question", **fields)


def asks_for(context="How many writes are there a second?", **fields):
    return _advice({"missing_context": context}, "waiting", **fields)


def synthesis(**fields):
    return {
        "what_all_missed": "Nobody asked who will run it.",
        "why_the_choice_is_real_or_false": "Only one can be built this quarter.",
        "false_choice": False,
        "main_reason": "It is the easier one to undo.",
        "advice": "Take the simpler one. First measure the load.",
        "departs_from_all_advisors": False,
    } | fields


def council(*opinions, summed=None, **traits):
    """One opinion for every advisor, or one for each of a kind's three roles, in their order."""
    seats = {
        f"advisor-{role}": opinion
        for roles in KINDS.values()
        for role, opinion in zip(roles, opinions, strict=False)
    }
    return Scripted(
        seats | {"advisor-*": opinions[0], "synthesis": summed or synthesis()}, **traits
    )
