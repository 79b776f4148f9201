"""What went wrong with a request, in the same four kinds whichever provider it went to."""

import json
import math
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC
from typing import TYPE_CHECKING

from moot.backends.endpoint import Endpoint
from moot.backends.probe import dig
from moot.backends.turns import parsed
from moot.backends.types import Fault, Response
from moot.patterns import lazy
from moot.text import one_line

if TYPE_CHECKING:
    import httpx2

# Gemini says no more than "invalid argument" of a schema that is too complex for it.
ABOUT_SCHEMA = r"response[_ ]format|schema|grammar|structured output|an invalid argument"
_SHORTEST_KEY = 12

_OVERFLOW = lazy(
    r"context[ _](length|size|window|limit)|(prompt|input) is too long|maximum model length"
    r"|input token count.*exceeds|too many (input )?tokens|request_too_large",
    re.IGNORECASE,
)
# Google says "exceeded your current quota" of a limit per minute too, so those words prove nothing.
_SPENT = lazy(
    r"insufficient[_ ](quota|credits?|balance|funds)|credit balance|billing_(hard|error|not)"
    r"|per[ _-]?day|spend(ing)?[ _](limit|cap)|API usage limits|credits are depleted",
    re.IGNORECASE,
)
# A gateway's own cap on a key, a user or a team: LiteLLM's, or OpenRouter's.
_BUDGET = lazy(r"budget_exceeded|ExceededBudget|budget (has been|limit) exceeded", re.I)
# One request that is over a whole allowance, so that no wait would help: OpenAI's, OpenRouter's.
_OVER_ALLOWANCE = lazy(r"Request too large for|weight_exceeds_budget")
_BAD_KEY = lazy(r"API_KEY_INVALID|API key (not valid|expired)|invalid_api_key")
_NO_MODEL = lazy(r"model_not_found|not a valid model|model\b.{0,80} not found", re.IGNORECASE)
# OpenRouter's 404 for a model that lacks a feature, and llama-server's 500 for tools.
_LACKS_A_FEATURE = lazy(r"No endpoints found that (support|can handle)|--jinja")
_FLAGGED = lazy(r"flagged|moderation|content[_ ]policy", re.IGNORECASE)
_RETRY_DELAY = lazy(r'"retryDelay":\s*"([\d.]+)s"')
_KEY_LIKE = lazy(r"\b(sk-|AIza)[\w*.-]{6,}")


def retry_after(headers: Mapping[str, str], body: str = "") -> float | None:
    """Seconds to wait, from a number, an HTTP date, or the place in the body where Google says."""
    from email.utils import parsedate_to_datetime

    if re.fullmatch(r"\d{1,12}(\.\d+)?", headers.get("retry-after-ms", "")):
        return float(headers["retry-after-ms"]) / 1000
    delay = _RETRY_DELAY.search(body)
    value = headers.get("retry-after") or (delay[1] if delay else "")
    try:
        seconds = float(value)
    except ValueError:
        try:
            date = parsedate_to_datetime(value)
        except (ValueError, OverflowError):
            return None
        seconds = date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time()
    return max(seconds, 0) if math.isfinite(seconds) else None


def _words(body: str) -> str:
    """The message in an error body, wherever this server keeps it."""
    found = parsed(body)
    if found is None:
        return re.sub(r"<[^<>]*>", " ", body)
    if isinstance(found, list) and found:
        found = found[0]
    found = dig(found, "error") or found
    # OpenRouter's own message is "Provider returned error", and the provider's is in here.
    if raw := dig(found, "metadata", "raw"):
        return _words(raw if isinstance(raw, str) else json.dumps(raw))
    for name in ("detail", "message"):
        found = dig(found, name) or found
    return found if isinstance(found, str) else body


@dataclass(frozen=True)
class Faults:
    """Words the faults of one endpoint, and keeps its key out of them."""

    endpoint: Endpoint
    model: str
    key: str | None = field(default=None, repr=False)

    def screen(self, response: "httpx2.Response") -> None:
        """Raises the fault that the server reports, if there is one."""
        if not response.is_success:
            raise self.of_status(response.status_code, response.headers, response.text)
        reply = parsed(response.text)
        # Gateways send the 200 first, and report a later failure in the body.
        choices = dig(reply, "choices")
        first = choices[0] if isinstance(choices, list) and choices else None
        if error := dig(reply, "error") or dig(first, "error"):
            code, body = dig(error, "code"), json.dumps(error)
            if not (isinstance(code, int) and 400 <= code < 600):
                code = 402 if _SPENT.search(body) or _BUDGET.search(body) else 502
            raise self.of_status(code, response.headers, body)

    def of_status(self, status: int, headers: Mapping[str, str], body: str) -> Fault:
        url, said = self.endpoint.url, self._quote(status, _words(body))
        rejected = f"{url} rejected the request {said}. Try another model."
        # First, because the body quotes the prompt, which can hold any of the words below.
        if status == 403 and _FLAGGED.search(body):
            return Fault("rejected", rejected)
        if _LACKS_A_FEATURE.search(body):
            # Without its advice and links, which name other features.
            return Fault("rejected", rejected, complaint=_words(body).partition(". ")[0])
        if "in_flight_budget" in body and not _OVER_ALLOWANCE.search(body):
            message = f"{url} waits for earlier requests to be paid for {said}. Try again later."
            return Fault("transient", message, retry_after(headers, body), busy=True)
        if _OVER_ALLOWANCE.search(body):
            cause = f"one request is more than your account at {url} allows {said}"
            advice = "Start again with a smaller --tier or fewer pinned files, or raise that limit."
            return Fault("fatal", f"{cause}. {advice}")
        if _BUDGET.search(body):
            advice = "Ask whoever runs it to raise that budget, or wait until it is reset."
            return Fault("fatal", f"your budget at {url} is used up {said}. {advice}")
        if status == 402 or (status < 500 and _SPENT.search(body)):
            return Fault("fatal", f"the quota at {url} is used up {said}. Add credit, or wait.")
        if status in (401, 403) or _BAD_KEY.search(body):
            if name := self.endpoint.key_name:
                return Fault("fatal", f"{url} refused the key {said}. Check {name}.")
            return Fault("fatal", f"{url} wants a key {said}. Name its variable with api_key_env.")
        if status == 404 or (status == 400 and _NO_MODEL.search(body)):
            advice = "Check the name and the URL, which usually ends in /v1."
            return Fault("fatal", f"{url} has no model {self.model} {said}. {advice}")
        if 300 <= status < 400 or status in (405, 407):
            return Fault("fatal", f"{url} does not take requests {said}. Check the URL.")
        if status == 413 or (status != 429 and _OVERFLOW.search(body)):
            advice = "Pin fewer files, or use a model with a larger context."
            return Fault("overflow", f"the prompt is too long for {self.model} {said}. {advice}")
        if status in (408, 409, 425, 429) or status >= 500:
            what = "is limiting the rate" if status == 429 else "failed"
            busy = status in (429, 503, 529) or "overloaded" in body.lower()
            message = f"{url} {what} {said}. Try again later."
            return Fault("transient", message, retry_after(headers, body), busy=busy)
        return Fault("rejected", rejected, complaint=body)

    def of_transport(self, error: BaseException) -> Fault:
        import httpx2

        url, said = self.endpoint.url, self._quote(type(error).__name__, str(error))
        if "CERTIFICATE_VERIFY_FAILED" in said:
            return Fault("fatal", f"{url} has an untrusted certificate {said}. Set SSL_CERT_FILE.")
        if isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout):
            return Fault("transient", f"cannot connect to {url} {said}. Check that it is running.")
        return Fault("transient", f"the connection to {url} was cut {said}. Try again later.")

    def garbage(self, body: str) -> Fault:
        url, said = self.endpoint.url, self._quote(200, body)
        return Fault("transient", f"{url} sent no model's reply {said}. Check the URL.")

    def without_key(self, response: Response) -> Response:
        """A server can echo the key in a reply too. A stand-in such as "none" is only a word."""
        if not self.key or len(self.key) < _SHORTEST_KEY:
            return response
        said = json.dumps(response.model_dump(mode="json"))
        masked = said.replace(json.dumps(self.key)[1:-1], "[key]")
        return response if masked == said else Response.model_validate(json.loads(masked))

    def _quote(self, label: object, words: str) -> str:
        # Masked before it is cut, or the cut could leave half a key.
        words = one_line(words)
        if self.key:
            words = words.replace(self.key, "[key]")
        words = _KEY_LIKE.sub("[key]", words).rstrip(".")
        if len(words) > 240:
            words = words[:240] + "…"
        return f"({label}: {words})" if words else f"({label})"
