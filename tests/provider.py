"""An OpenAI-compatible server on loopback, which can take on a provider's ways.

Its vectors come from the real default model. Its chat model says whatever a test has it say.
"""

import json
import re
import select
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

import numpy as np

from recollect.embedding.minilm import MiniLM

MODELS = {
    # Wider, and with the high cosines between unrelated texts that some real models have.
    "wide": lambda vector: np.concatenate([vector, np.full(16, 0.5)]),
    "mirrored": lambda vector: vector[::-1],
}
KEY = "provider-key"


class Call(NamedTuple):
    route: str
    query: dict
    headers: object
    body: dict
    has_hung_up: object
    """A function that says whether the caller has closed its connection."""


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.status, self.headers = status, headers or {}
        self.answer = {"error": {"code": status, "message": message}}


class OpenAI:
    """Takes 2,048 inputs, and streams a chat's usage in a last event with no choices."""

    def check(self, call, provider):
        if call.headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal(401, f"Incorrect API key provided: {call.headers['Authorization']}")

    def embeddings(self, rows, tokens):
        return {"data": rows[::-1], "usage": {"total_tokens": tokens}}

    def events(self, body, pieces):
        said = ""
        for piece in pieces:
            said += piece
            yield {"choices": [{"index": 0, "delta": {"content": piece}, "finish_reason": None}]}
        yield {"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}
        if body.get("stream_options", {}).get("include_usage"):
            yield {"choices": [], "usage": {"total_tokens": len(f"{body['messages']}{said}") // 4}}


class FakeProvider:
    def __init__(self):
        self.model = MiniLM()
        self.model.load()
        self._lock, self._at_once = threading.Lock(), 0
        self.reset()

    def reset(self):
        self.calls, self.chats, self.most_at_once = [], [], 0
        self.ways = OpenAI()
        self.interfere = lambda body: None
        """Is shown each request, and may return a status and headers to answer it with."""
        self.say = lambda material: "Yes."
        """Gives the chat model's answer, as a string, as JSON or as an iterator of pieces."""

    def inputs(self):
        return [text for call in self.calls for text in call["input"]]

    def materials(self):
        return [chat["messages"][-1]["content"] for chat in self.chats]

    def passages_read(self):
        return [passage_in(one) for one in self.materials() if "\nThe passage, " in one]

    def answer(self, call):
        """Return JSON, or an iterator of events."""
        body, is_chat = call.body, call.route.endswith("/chat/completions")
        with self._lock:
            (self.chats if is_chat else self.calls).append(body)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            self.ways.check(call, self)
            if refusal := self.interfere(body):
                raise Refusal(refusal[0], f"refused {body.get('input')}", refusal[1])
            return self._chat(body) if is_chat else self._embeddings(body)
        finally:
            with self._lock:
                self._at_once -= 1

    def _embeddings(self, body):
        made = [self.model.embed(text) for text in body["input"]]
        rows = [
            {"index": index, "embedding": MODELS[body["model"]](one.vector).tolist()}
            for index, one in enumerate(made)
        ]
        return self.ways.embeddings(rows, sum(one.tokens for one in made))

    def _chat(self, body):
        said = self.say(body["messages"][-1]["content"])
        said = json.dumps(said, ensure_ascii=False) if isinstance(said, dict | list) else said
        pieces = re.findall(r"(?s).{1,3}", said) if isinstance(said, str) else said
        return self.ways.events(body, pieces)


def passage_in(material):
    """Return the passage that an extraction's prompt asks about."""
    return re.sub(r"(?m)^> ", "", material.rpartition("\nThe passage, ")[2].partition("\n")[2])


def earlier_in(material):
    """Return the numbers of the earlier facts in an extraction's prompt, by their text."""
    return {text: int(n) for n, text in re.findall(r"(?m)^\[(\d+)\] said by .*\n> (.*)", material)}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        call = Call(url.path, parse_qs(url.query), self.headers, body, self._has_hung_up)
        with suppress(ConnectionError):
            try:
                if not url.path.endswith(("/embeddings", "/chat/completions")):
                    raise Refusal(404, "no such route")
                answer = self.server.provider.answer(call)
            except Refusal as refusal:
                self._send(refusal.status, refusal.headers, [json.dumps(refusal.answer)])
                return
            if isinstance(answer, dict):
                self._send(200, {"Content-Type": "application/json"}, [json.dumps(answer)])
                return
            lines = (f"data: {json.dumps(event)}\n\n" for event in answer)
            self._send(200, {"Content-Type": "text/event-stream"}, lines)
            self.wfile.write(b"data: [DONE]\n\n")

    def _has_hung_up(self):
        return bool(select.select([self.connection], [], [], 0)[0])

    def _send(self, status, headers, parts):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for part in parts:
            self.wfile.write(part.encode())

    def log_message(self, *words):
        pass


@contextmanager
def fake_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        provider = server.provider = FakeProvider()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        provider.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield provider
        server.shutdown()


def settings_for(provider, **more):
    """Return a server's environment, with each of `more` as a setting of Recollect."""
    own = {"PROVIDER_URL": provider.url, "PROVIDER_KEY": KEY, "PROVIDER_MODEL": "wide", **more}
    return {f"RECOLLECT_{name}": value for name, value in own.items()} | {"no_proxy": "127.0.0.1"}
