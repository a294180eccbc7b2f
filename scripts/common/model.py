"""The HTTP side of a scripted model on the loopback address."""

from __future__ import annotations

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]


class Server(ThreadingHTTPServer):
    """Serves from the moment that it is made."""

    def __init__(self, handler: type[Handler]) -> None:
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def read_json(self) -> Json:
        request: Json = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        return request

    def answer(self, media_type: str, body: str, status: int = 200) -> None:
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, format: str, *args: Any) -> None:
        """Requests are not worth a line each."""


class LocalModel(Handler):
    """A local server with one model."""

    def do_GET(self) -> None:
        self.answer("application/json", json.dumps({"data": [{"id": "stand-in"}]}))

    def say(self, text: str) -> None:
        chunk = {"choices": [{"delta": {"content": text}, "finish_reason": "stop"}]}
        self.answer("text/event-stream", f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n")
