"""Scripts for whole consultations.

model = consensus("Redis")
model = consult({"Redis": proposes("Redis"), "Memcached": proposes("Memcached")})    # a hybrid
model = consult({...}, {"*": answers("Redis", disputes="Memcached")})
"""

import re

from moot.brief import handles
from moot.testing import Scripted


def finding(area, claim, favours, *evidence):
    return {"area": area, "claim": claim, "favours": favours, "evidence": list(evidence)}


def proposes(option, *findings, choice=None, reason=None):
    """With no findings, three for `option`, in an area of its own."""
    own = [finding(f"{option} area", f"{option} has merit {n}.", option) for n in (1, 2, 3)]
    return {
        "findings": list(findings or own),
        "reason_for_choice": reason or f"At first sight, {choice or option} fits.",
        "choice": choice or option,
    }


def answers(choice=None, *, disputes=None, reason=None, objection="That is overstated."):
    """Accepts each finding unless the pattern `disputes` is in it. None chooses its own."""

    def review(request):
        fields = request.reply_schema["properties"]
        chosen = choice or fields["choice"]["enum"][0]
        texts = dict(re.findall(r"Finding (\w+).*\n`+data\n(.*)", request.prompt))
        stances = {
            key: {"accept": False, "reason": objection}
            if disputes and re.search(disputes, texts[key])
            else {"accept": True, "reason": "That is so."}
            for key in fields.get("stances", {}).get("properties", ())
        }
        said = reason or f"On balance, {chosen} fits."
        return {"stances": stances, "reason_for_choice": said, "choice": chosen}

    return review


def _proposes_its_own(request):
    return proposes(request.reply_schema["properties"]["choice"]["enum"][0])


def consult(proposals=None, reviews=None, *, clerk=None, **traits):
    """Both are by option's name, or "*". Those left out speak for their own, and accept all."""

    def seats(kind, steps):
        handle = handles([name for name in steps if name != "*"]) | {"*": "*"}
        return {f"{kind}-{handle[name]}": step for name, step in steps.items()}

    script = seats("proposer", proposals or {}) | seats("review", reviews or {})
    script.setdefault("proposer-*", _proposes_its_own)
    script.setdefault("review-*", answers())
    return Scripted(script | ({"clerk": clerk} if clerk else {}), **traits)


def consensus(option, **traits):
    return consult(reviews={"*": answers(option)}, **traits)
