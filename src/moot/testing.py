"""A scripted model, for testing code that calls moot. It judges nothing.

model = Scripted({"judge-*": prefers("SQLite")})
result = moot.pick("SQLite or Postgres?", model=model, clerk=False)
"""

import json
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from typing import Any

from moot.backends.types import Fault, JsonSchema, Request, Response, ToolCall, Traits, Usage, size
from moot.text import count_tokens

__all__ = ["Fault", "Request", "Response", "Scripted", "call", "filled", "prefers"]

Step = Mapping[str, Any] | str | Response | Fault | Callable[[Request], "Step"]
"""A reply's fields (the rest are filled in), raw text, a whole response, a fault, or a function."""


class Scripted:
    """Replies by seat, never by order of arrival.

    Keys of `script` are seats' names or glob patterns, and the first match is used. A list gives a
    seat's turns in order, and its last step repeats. A seat with no entry gets the least reply that
    its schema allows, and a clerk changes nothing. `requests` keeps all that was sent.
    """

    def __init__(
        self,
        script: Mapping[str, Step | list[Step]] | None = None,
        *,
        name: str = "scripted",
        dollars_per_token: float | None = 0,
        **traits: Any,
    ) -> None:
        self.requests: list[Request] = []
        self._script = dict(script or {})
        self._used: set[tuple[str, int]] = set()
        self._traits = Traits(name=name, **traits)
        self._price = dollars_per_token

    def sent(self, seat: str) -> list[Request]:
        return [request for request in self.requests if fnmatchcase(request.seat, seat)]

    def assert_all_used(self) -> None:
        """Fail if a step of the script was never reached."""
        steps = {
            (key, at) for key, value in self._script.items() for at in range(len(_steps(value)))
        }
        if unused := sorted(steps - self._used):
            raise AssertionError(f"unused steps (seat, index): {unused}")

    async def complete(self, request: Request) -> Response:
        self.requests.append(request)
        step = self._next(request)
        while callable(step):
            step = step(request)
        if isinstance(step, Fault):
            raise step
        if isinstance(step, Response):
            return step
        text = step if isinstance(step, str) else json.dumps(filled(request.reply_schema, step))
        read, written = size(request), count_tokens(text)
        cost = self.price(read, written)
        usage = Usage(requests=1, input_tokens=read, output_tokens=written, cost=cost)
        return Response(text=text, usage=usage)

    def _next(self, request: Request) -> Step:
        for key, value in self._script.items():
            if fnmatchcase(request.seat, key):
                steps = _steps(value)
                at = min(len(self.sent(request.seat)), len(steps)) - 1
                self._used.add((key, at))
                return steps[at]
        return {}

    def expected(self) -> Traits:
        return self._traits

    async def open(self) -> Traits:
        return self._traits

    def price(self, input_tokens: int, output_tokens: int) -> float | None:
        return None if self._price is None else (input_tokens + output_tokens) * self._price

    async def close(self) -> None:
        pass


def _steps(value: Step | list[Step]) -> list[Step]:
    return value if isinstance(value, list) else [value]


def filled(schema: JsonSchema, given: Any = None) -> Any:
    """The least value that the schema allows, with what is `given` laid over it.

    In a mapping, the key `"*"` stands for every field that is not named.
    """
    if choices := schema.get("anyOf"):
        if given is None:
            return None if {"type": "null"} in choices else filled(choices[0])
        values = (c for c in choices if c != {"type": "null"})
        fitting = (c for c in values if "properties" not in c or set(given) <= set(c["properties"]))
        return filled(next(fitting, {}), given)
    if "properties" in schema and isinstance(given, Mapping | None):
        named = {key: value for key, value in (given or {}).items() if key != "*"}
        rest = (given or {}).get("*")
        fields = schema["properties"].items()
        return named | {key: filled(field, named.get(key, rest)) for key, field in fields}
    if "items" in schema and isinstance(given, list | tuple | None):
        items = [None] * schema.get("minItems", 0) if given is None else given
        return [filled(schema["items"], item) for item in items]
    if given is not None:
        return given
    if "enum" in schema:
        return schema["enum"][0]
    least = {"string": "A scripted sentence.", "integer": 5, "boolean": False}
    return least.get(schema.get("type", ""))


def call(tool: str, **arguments: Any) -> Response:
    """A turn in which the seat uses `read`, `grep`, `list` or `run`."""
    return Response(
        calls=(ToolCall(id=f"call-{tool}", name=tool, arguments=json.dumps(arguments)),)
    )


def prefers(option: str | Callable[[list[str]], str], **fields: Any) -> Step:
    """A judge or examiner of a pick that marks one option 9 and the others 4.

    Among candidates, it would merge that one alone.
    `option` is a name, or a function of the names in the order that the judge sees them.
    """

    def ballot(request: Request) -> Step:
        asked = request.reply_schema["properties"]
        ranking = asked.get("would_merge")
        order = ranking["items"]["enum"] if ranking else list(filled(asked["scores"]))
        chosen = option(order) if callable(option) else option
        if ranking:
            return {"would_merge": [chosen]} | fields
        scores = {name: {"marks": {"*": 9 if name == chosen else 4}} for name in order}
        return {"scores": scores} | fields

    return ballot
