"""A scripted model on the loopback address, in the wire format of each agent's provider."""

from __future__ import annotations

import itertools
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from common.model import Handler, Json, Server

NUMBERS = itertools.count()


@dataclass
class Call:
    """Of the tool whose name ends with `tool`, since each agent adds a prefix of its own."""

    tool: str
    arguments: Json


# Gets the request as text, without quotes or backslashes, so that JSON inside JSON reads plainly.
Script = Callable[[str], "Call | str"]


class Model(Server):
    def __init__(self) -> None:
        self.script: Script = lambda _: "Hello."
        self.refuses_credentials = False
        # Of each request that is part of a turn.
        self.offered: list[list[str]] = []
        self.credentials: set[str] = set()
        super().__init__(Provider)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """An agent that is stopped hangs up in the middle of its request."""


class Provider(Handler):
    server: Model

    def do_POST(self) -> None:
        request = self.read_json()
        if "count" in self.path.lower():
            return self.answer("application/json", json.dumps({"input_tokens": 1, "totalTokens": 1}))
        if self.server.refuses_credentials:
            error = {"type": "authentication_error", "message": "OAuth token has expired."}
            return self.answer("application/json", json.dumps({"type": "error", "error": error}), 401)
        text = json.dumps(request)
        # Agents also ask for titles and summaries, and offer no tools then.
        is_turn = re.search(r'"(functionDeclarations|input_schema)"|"name": "exec"', text)
        if is_turn and "/messages" in self.path:
            self.server.offered.append([tool["name"] for tool in request["tools"]])
            self.server.credentials.update(filter(None, map(self.headers.get, ["Authorization", "X-Api-Key"])))
        reply = self.server.script(re.sub(r'[\\"]', "", text)) if is_turn else "Aside."
        encode = anthropic if "/messages" in self.path else openai if "/responses" in self.path else gemini
        events = encode(request, reply)
        if not (request.get("stream") or "stream" in self.path):
            return self.answer("application/json", json.dumps(events[0].get("message", events[0])))
        frames = (
            (f"event: {event['type']}\n" if "type" in event else "") + f"data: {json.dumps(event)}\n\n"
            for event in events
        )
        self.answer("text/event-stream", "".join(frames))


def anthropic(request: Json, reply: Call | str) -> list[Json]:
    number = next(NUMBERS)
    block: Json
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": named(request["tools"], reply), "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": request["model"]}
    stop_reason = "tool_use" if isinstance(reply, Call) else "end_turn"
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai(_request: Json, reply: Call | str) -> list[Json]:
    """Codex's model reaches every tool through one that runs JavaScript."""
    number = next(NUMBERS)
    item: Json
    streamed: list[Json] = []
    if isinstance(reply, Call):
        tool = f"tools[ALL_TOOLS.find(tool => tool.name.endsWith({json.dumps(reply.tool)})).name]"
        code = f"text(await {tool}({json.dumps(reply.arguments)}))"
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec", "input": code}
    else:
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": []}
        streamed = [
            {"type": "response.output_item.added", "item": item},
            {"type": "response.output_text.delta", "item_id": item["id"], "delta": reply},
        ]
        item = {**item, "content": [{"type": "output_text", "text": reply}]}
    response = {"id": f"resp_{number}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
    return [
        {"type": "response.created", "response": response},
        *streamed,
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini(request: Json, reply: Call | str) -> list[Json]:
    part: Json = {"text": reply}
    if isinstance(reply, Call):
        tools = [tool for group in request["tools"] for tool in group.get("functionDeclarations", [])]
        part = {"functionCall": {"name": named(tools, reply), "args": reply.arguments}}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}]


def named(tools: list[Json], call: Call) -> str:
    return str(next(tool["name"] for tool in tools if tool["name"].endswith(call.tool)))
