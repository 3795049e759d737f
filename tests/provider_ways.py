"""How real providers differ from OpenAI, after their documentation, source and error reports."""

import select
import socket
import socketserver
import struct
import threading
import time
from contextlib import contextmanager

from tests.provider import KEY, OpenAI, Refusal


def longest(call, provider):
    return max(provider.model.embed(text).tokens for text in call.body.get("input", [""]))


class Gemini(OpenAI):
    """Takes 100 inputs, leaves out an index of 0 and the usage, and answers 400 to a wrong key."""

    key = KEY

    def check(self, call, provider):
        if call.headers["Authorization"] != f"Bearer {self.key}":
            raise Refusal(400, "API key not valid. Please pass a valid API key.")
        if len(call.body.get("input", ())) > 100:
            raise Refusal(400, "at most 100 requests can be in one batch")

    def embeddings(self, rows, tokens):
        return {"data": [{name: v for name, v in row.items() if v} for row in rows]}


class LlamaCpp(OpenAI):
    """Answers 500 for an input past its batch size."""

    def check(self, call, provider):
        if (tokens := longest(call, provider)) > 64:
            raise Refusal(500, f"input ({tokens} tokens) is too large to process")


class Vllm(OpenAI):
    """Answers 400 for a whole call if one input is past the model's length."""

    def check(self, call, provider):
        if longest(call, provider) > 64:
            raise Refusal(400, "This model's maximum context length is 64 tokens.")


class Ollama(OpenAI):
    """Loads its model at the first call, and gives that up if the caller hangs up."""

    def __init__(self, seconds):
        self.seconds, self.is_loaded, self.aborted = seconds, False, 0

    def check(self, call, provider):
        ready_at = time.monotonic() + self.seconds
        while not self.is_loaded and time.monotonic() < ready_at:
            if call.has_hung_up():
                self.aborted += 1
                raise Refusal(499, "the client hung up")
            time.sleep(0.05)
        self.is_loaded = True


class Azure(OpenAI):
    """Needs `api-version` and the header `api-key`, and begins a stream with no choices."""

    def check(self, call, provider):
        if "api-version" not in call.query or "/openai/deployments/" not in call.route:
            raise Refusal(404, "Resource not found")
        if call.headers["api-key"] != KEY:
            raise Refusal(401, "Access denied")

    def events(self, body, pieces):
        yield {"choices": [], "prompt_filter_results": [{"prompt_index": 0}]}
        yield from super().events(body, pieces)


class Reasoning(OpenAI):
    """OpenAI's reasoning models take neither `max_tokens` nor a temperature."""

    def check(self, call, provider):
        if "max_tokens" in call.body:
            raise Refusal(400, "Unsupported parameter. Use 'max_completion_tokens' instead.")
        if "temperature" in call.body:
            raise Refusal(400, "Unsupported value: 'temperature' does not support 0.")


class NotStreaming(OpenAI):
    """Some gateways answer whole, whatever was asked for."""

    def events(self, body, pieces):
        return {"choices": [{"message": {"content": "".join(pieces)}, "finish_reason": "stop"}]}


@contextmanager
def socks_proxy(port):
    """Run a SOCKS5 proxy that leads to one port on loopback. Yield its URL and the ports named."""
    asked = []

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            self.rfile.read(self.rfile.read(2)[1])
            self.wfile.write(b"\5\0")
            size = 4 if self.rfile.read(4)[3] == 1 else self.rfile.read(1)[0]
            self.rfile.read(size)
            asked.append(*struct.unpack("!H", self.rfile.read(2)))
            self.wfile.write(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(("127.0.0.1", port)) as far:
                other = {far: self.connection, self.connection: far}
                while data := (ready := select.select([*other], [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"socks5://127.0.0.1:{server.server_address[1]}", asked
        server.shutdown()
