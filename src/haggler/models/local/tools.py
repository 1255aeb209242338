"""Tool calls for a model whose chat template has none: a schema holds it to a message and at most one call."""

import json

from msgspec import to_builtins
from msgspec.structs import replace

from haggler.models.protocol import Request
from haggler.models.wire.protocol import Completion


def ask_in_json(request: Request) -> Request:
    """The request with its tools moved into the system message and the schema."""
    calls = [_object(name={"const": tool.name}, arguments=tool.parameters) for tool in request.tools]
    listed = "\n".join(json.dumps(to_builtins(tool), ensure_ascii=False) for tool in request.tools)
    system = (
        f"{request.system}\n\nYou have these tools:\n{listed}\n\n"
        'Reply in JSON. First give "call": the "name" and "arguments" of the tool for what you do on this turn, or '
        'null if no tool fits. Words alone do nothing. Then give "message": what you say.'
    )
    # The call comes first: after a finished message, a small model tends to leave it out.
    schema = _object(call={"anyOf": [*calls, {"type": "null"}]}, message={"type": "string"})
    return replace(request, system=system.lstrip(), tools=(), schema=schema, grammar=None)


def read_json(completion: Completion) -> Completion:
    """The completion of such a request, with its message and its call taken apart."""
    try:
        reply = json.loads(completion.text)
        calls = [(call["name"], call["arguments"])] if (call := reply["call"]) else []
        return replace(completion, text=reply["message"], calls=calls)
    except ValueError, KeyError, TypeError:
        return replace(completion, text="")


def _object(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
