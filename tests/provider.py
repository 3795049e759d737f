"""An OpenAI-compatible server on loopback, whose vectors come from the real default model."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np

from recollect.embedding.minilm import MiniLM

MODELS = {
    # Wider, and with the high cosines between unrelated texts that some real models have.
    "wide": lambda vector: np.concatenate([vector, np.full(16, 0.5)]),
    "mirrored": lambda vector: vector[::-1],
}
KEY = "provider-key"


class FakeProvider:
    def __init__(self):
        self.model = MiniLM()
        self.model.load()
        self.calls, self.most_at_once, self._at_once = [], 0, 0
        self._lock = threading.Lock()
        self.interfere = lambda body: None
        """Is shown each request, and may return a status and headers to answer it with."""

    def inputs(self):
        return [text for call in self.calls for text in call["input"]]

    def answer(self, body, authorization):
        with self._lock:
            self.calls.append(body)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            if authorization != f"Bearer {KEY}":
                return 401, {}, {}
            if refusal := self.interfere(body):
                return *refusal, {"error": {"message": f"refused {body['input']}"}}
            made = [self.model.embed(text) for text in body["input"]]
            rows = [
                {"index": index, "embedding": MODELS[body["model"]](one.vector).tolist()}
                for index, one in enumerate(made)
            ]
            tokens = sum(one.tokens for one in made)
            return 200, {}, {"data": rows[::-1], "usage": {"total_tokens": tokens}}
        finally:
            with self._lock:
                self._at_once -= 1


@contextmanager
def fake_provider():
    provider = FakeProvider()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            found = self.path == "/v1/embeddings"
            status, headers, answer = (
                provider.answer(body, self.headers["Authorization"]) if found else (404, {}, {})
            )
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        def log_message(self, *words):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        provider.url = f"http://127.0.0.1:{server.server_port}/v1"
        yield provider
        server.shutdown()
