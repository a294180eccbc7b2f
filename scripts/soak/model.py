"""A model that does what the latest prompt says: `edit N`, `run N`, or anything else for a page of Markdown."""

from __future__ import annotations

import json
import re
import time

from agents.model import NUMBERS, Call, anthropic
from common.model import Json, LocalModel

PAGE = "## Summary\n\n" + "Some **bold** words, `code` and a [[Plan]] link, in a sentence of ordinary length.\n\n" * 8
PAGE += "| Day | Task |\n|---|---|\n| Monday | Ship |\n\n```sh\necho done\n```\n"
TOKEN_SECONDS = 0.002


class Model(LocalModel):
    """Speaks as Anthropic, which takes images, and as a local server, which the window uses."""

    def do_POST(self) -> None:
        request = self.read_json()
        reply = choose(re.sub(r'[\\"]', "", json.dumps(request["messages"])))
        self.answer("text/event-stream", "")
        if self.path.endswith("/messages"):
            frames = [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in anthropic(request, reply)]
        else:
            frames = [*(f"data: {json.dumps({'choices': [choice]})}" for choice in choices(reply)), "data: [DONE]"]
        for frame in frames:
            self.wfile.write(f"{frame}\n\n".encode())
            time.sleep(TOKEN_SECONDS)


def choose(messages: str) -> Call | str:
    _, found, since = messages.rpartition("please ")
    order = re.match(r"(edit|run) (\d+)", since)
    if not found or not order or "{status:" in since:
        return f"{PAGE}\nAnswer {next(NUMBERS)}."
    if order[1] == "run":
        return Call("propose_terminal_command", {"command": f"seq 500; echo {order[2]} >~/ran"})
    if block := re.search(r"\{id:([^,]+),[^{}]*Ship ", since):
        update = {"op": "update", "id": block[1], "type": "paragraph", "text": f"Ship version {order[2]}."}
        return Call("edit_blocks", {"path": "Plan.md", "ops": [update]})
    return Call("read_note_blocks", {"path": "Plan.md"})


def choices(reply: Call | str) -> list[Json]:
    if isinstance(reply, Call):
        function = {"name": reply.tool, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{next(NUMBERS)}", "type": "function", "function": function}
        return [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]
    words: list[Json] = [{"delta": {"content": word}} for word in re.findall(r"\S+\s*", reply)]
    return [*words, {"delta": {}, "finish_reason": "stop"}]
