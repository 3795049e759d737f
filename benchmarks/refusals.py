"""Bad input on a server of its own: ten times past each limit under a memory cap, and fuzzing."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.reporting import print_table, write_report
from benchmarks.server import Server, scratch_server
from recollect.client.endpoint import Json
from recollect.settings import MIB, Settings
from recollect_api.local import registry

_HEADROOM = 256 * MIB


def _oversized(limits: Settings) -> Iterator[tuple[str, str, bytes | Iterator[bytes]]]:
    """The setting that the answer must name, the route, and the body."""

    def sources(*fields: Json) -> bytes:
        return json.dumps({"sources": [{"text": "x"} | one for one in fields]}).encode()

    def streamed(start: bytes, piece: bytes, size: int) -> Iterator[bytes]:
        yield start
        yield from [piece * (MIB // len(piece))] * (size // MIB)

    nested: Json = {}
    for _ in range(10 * limits.max_metadata_depth):
        nested = {"a": nested}
    text = b'{"sources": [{"text": "'
    yield "MAX_REQUEST_BYTES", "sources", sources({"text": "x" * 10 * limits.max_source_bytes})
    yield "MAX_REQUEST_BYTES", "sources", streamed(text, b"x", 10 * limits.max_request_bytes)
    yield "MAX_SOURCE_BYTES", "sources", sources({"text": "x" * 3 * limits.max_source_bytes})
    yield "MAX_REQUEST_SOURCES", "sources", sources(*[{}] * 10 * limits.max_request_sources)
    yield "MAX_REQUEST_VALUES", "sources", streamed(b'{"sources": [', b"{},", 30 * MIB)
    filler = "x" * 10 * limits.max_metadata_bytes
    yield "MAX_METADATA_BYTES", "sources", sources({"metadata": {"a": filler}})
    yield "MAX_METADATA_DEPTH", "sources", sources({"metadata": nested})
    query = {"query": "word " * 2 * limits.max_query_chars}
    yield "MAX_QUERY_CHARS", "recall", json.dumps(query).encode()
    yield "MAX_QUERY_CHARS", "context", json.dumps(query | {"max_tokens": 9}).encode()
    many = {"query": "x", "limit": 10 * limits.max_recall_limit}
    yield "MAX_RECALL_LIMIT", "recall", json.dumps(many).encode()


def past_limits(server: Server) -> dict[str, Json]:
    """A source of ten times the limit meets the request's first, so one of three times follows."""
    brain, rows = server.brain(), {}
    brain.write([{"text": "The kettle is red.", "kind": "note"}])
    brain.settle()
    process = psutil.Process(registry.running(server.home)[0].pid)
    before = process.rlimit(psutil.RLIMIT_DATA)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + _HEADROOM, before[1]))
    try:
        for number, (setting, route, body) in enumerate(_oversized(Settings.model_construct()), 1):
            started, headers = time.perf_counter(), {"Content-Type": "application/json"}
            response = brain.http.post(f"{brain.path}/{route}", content=body, headers=headers)
            rows[f"{number}. {setting} on {route}"] = {
                "status": response.status_code,
                "refused": response.status_code in (413, 422) and setting in response.text,
                "ms": round((time.perf_counter() - started) * 1000),
            }
        if brain.get("status")["counts"]["sources"] != 1 or not brain.recall("kettle")["items"]:
            raise RuntimeError("the server stored refused input, or no longer recalls")
    finally:
        process.rlimit(psutil.RLIMIT_DATA, before)
    return rows


def fuzz(
    server: Server, seed: int, examples: int, phases: str
) -> "subprocess.CompletedProcess[str]":
    """Schemathesis, with real ids in its paths so that its requests get past the 404s."""
    brain = server.brain()
    texts = ["I live in Berlin.", "I moved to Lisbon.", "The canary sings."]
    _, source, spare = brain.write([{"kind": "note", "text": text} for text in texts])
    brain.settle()
    claim = brain.post("claims", subject="Atlas", predicate="owner", value="Ana", state="proposed")
    ids = {
        "name": brain.name,
        "source_id": source["id"],
        "claim_id": claim["id"],
        "erasure_id": brain.post("erasures", source_id=spare["id"])["id"],
        "decision_id": brain.post("history", fact="Berlin")["items"][0]["decisions"][0]["id"],
    }
    with tempfile.TemporaryDirectory() as folder:
        lines = [f'"path.{name}" = "{value}"' for name, value in ids.items()]
        # Deleting the one Brain would leave nothing to try the later routes on.
        lines += ["[[operations]]", 'include-name = "DELETE /v1/brains/{name}"']
        lines += ['parameters = { "path.name" = "missing" }']
        Path(folder, "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command = [
            *(
                str(Path(sys.executable).with_name("st")),
                "run",
                f"{server.http.base_url}/openapi.json",
            ),
            *("--header", f"Authorization: {server.http.headers['Authorization']}"),
            *(f"--seed={seed}", f"--max-examples={examples}", f"--phases={phases}"),
            *("--checks=not_a_server_error", "--suppress-health-check=all", "--warnings=off"),
        ]
        environment = server.environment | {"NO_PROXY": "*", "no_proxy": "*"}
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.refusals", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--examples", type=int, default=100, help="for each operation")
    parser.add_argument("--out", type=Path, default=Path("reports/refusals"))
    arguments = parser.parse_args()
    with scratch_server("networkx") as server:
        rows = past_limits(server)
        print_table("past", rows, ["status", "refused", "ms"])
        fuzzed = fuzz(server, arguments.seed, arguments.examples, "coverage,fuzzing")
        print(fuzzed.stdout + fuzzed.stderr)
        write_report(arguments.out, {"limits": rows, "schemathesis": fuzzed.stdout})
        if fuzzed.returncode or not all(row["refused"] for row in rows.values()):
            sys.exit("error: some input was not refused as it should be")


if __name__ == "__main__":
    main()
