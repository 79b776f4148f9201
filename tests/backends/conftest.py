import asyncio
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from moot.backends.connect import connect
from moot.backends.types import Request, Tool
from tests.support.servers import KEY_NAMES, ModelServer, in_turn

KEY = "open-sesame-0123456789"


def closed(**properties):
    shape = {"type": "object", "properties": properties}
    return shape | {"required": list(properties), "additionalProperties": False}


MARK = {"type": "integer", "minimum": 0, "maximum": 10}
PROOF = {"anyOf": [closed(quote={"type": "string"}), closed(absent={"type": "string"})]}
REQUEST = Request(
    seat="judge-7",
    shared="SHARED PART",
    prompt="OWN PART",
    reply_schema=closed(
        reason={"type": "string", "maxLength": 200},
        proof={"type": "array", "items": PROOF, "maxItems": 3},
        marks=closed(**{"Zig build": MARK, "C++": MARK}),
        choice={"type": "string", "enum": ["Zig build", "C++"]},
    ),
    max_tokens=500,
)
READ = Tool(name="read", description="Read a file.", parameters=closed(path={"type": "string"}))


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """`serve(provider, *replies)` is an open back end on a server that gives those replies."""
    for name in KEY_NAMES.values():
        monkeypatch.setenv(name, KEY)
    with ExitStack() as stack:
        runner = stack.enter_context(asyncio.Runner())

        def start(provider, *replies, routes=None, spec=None, **options):
            respond = replies[0] if replies and callable(replies[0]) else in_turn(*replies)
            server = stack.enter_context(ModelServer(respond, provider, routes))
            spec = spec or server.spec
            backend = connect(spec, base_url=server.url, home=tmp_path, say=print, **options)
            stack.callback(lambda: runner.run(backend.close()))

            def ask(tools=False, seconds=20, **changes):
                request = REQUEST.model_copy(update={"tools": (READ,) * tools, **changes})
                journalled = Request.model_validate_json(request.model_dump_json())
                return runner.run(asyncio.wait_for(backend.complete(journalled), seconds))

            traits = runner.run(backend.open())
            return SimpleNamespace(
                ask=ask,
                sent=server.requests,
                traits=traits,
                backend=backend,
                url=server.url,
                key=KEY,
            )

        yield start
