"""Each system writes a corpus, answers its questions, and is timed at both."""

import json
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import httpx
import psutil
import psycopg

from benchmarks.corpus import Corpus
from benchmarks.metrics import Answer
from benchmarks.peers.environments import EMBEDDER, RERANKER, offline, programs_of
from benchmarks.recipe import recipe_over
from benchmarks.server import scratch_server
from recollect_api.local import processes
from recollect_api.local.home import Home
from recollect_api.local.postgres import LocalPostgres

_LITELLM_TABLES = (
    "MODEL_COST_MAP",
    "AUTOROUTER_PRESETS",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "POLICY_TEMPLATES",
)


@dataclass(frozen=True)
class Run:
    ingest_s: float | None
    answers: list[Answer]


def _asked(corpus: Corpus, search: Callable[[str], Sequence[str]]) -> list[Answer]:
    answers = []
    for question in corpus.questions:
        started = time.perf_counter()
        returned = search(question.text)
        answers.append(Answer(question.gold, returned, 0, (time.perf_counter() - started) * 1000))
    return answers


def _texts(corpus: Corpus) -> list[str]:
    """The peers have no field for a title, so it goes in front, as Recollect embeds it."""
    return [": ".join(filter(None, [one.get("title"), one["text"]])) for one in corpus.sources]


def recollect_and_recipe(corpus: Corpus) -> dict[str, Run]:
    with scratch_server("networkx") as server:
        brain, started = server.brain(), time.perf_counter()
        names = corpus.write(brain)
        ingest_s = time.perf_counter() - started
        ours = _asked(corpus, lambda q: [names[i["source_id"]] for i in brain.recall(q)["items"]])
        with recipe_over(server, brain.name) as recipe:
            baseline = _asked(corpus, lambda q: [names[id_] for id_ in recipe.search(q)])
    return {"Recollect": Run(ingest_s, ours), "Postgres recipe": Run(None, baseline)}


def mem0(corpus: Corpus) -> Run:
    """In its own process, where it is timed with no HTTP."""
    python, script = programs_of("mem0") / "python", Path(__file__).with_name("mem0_script.py")
    with tempfile.TemporaryDirectory() as folder, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        job = {
            "embedder": EMBEDDER,
            "nowhere": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "texts": _texts(corpus),
            "questions": [question.text for question in corpus.questions],
        }
        Path(folder, "job.json").write_text(json.dumps(job))
        settings = offline(MEM0_TELEMETRY="False", MEM0_DIR=folder)
        done = subprocess.run([python, "-P", script, folder], env=settings, capture_output=True)
        if done.returncode:
            raise RuntimeError(f"Mem0 failed: {done.stderr.decode()[-2000:]}")
        ingest_s, found = json.loads(Path(folder, "result.json").read_text())
    answers = [
        Answer(question.gold, [corpus.names[number] for number in numbers], 0, ms)
        for question, (numbers, ms) in zip(corpus.questions, found, strict=True)
    ]
    return Run(ingest_s, answers)


def hindsight(corpus: Corpus, *, rerank: bool) -> Run:
    program = programs_of("hindsight") / "hindsight-api"
    home = Home(Path(tempfile.mkdtemp(prefix="recollect-")))
    postgres = LocalPostgres(home)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    try:
        postgres.start()
        with psycopg.connect(postgres.url(), autocommit=True) as connection:
            connection.execute("CREATE EXTENSION vector")
        settings = _hindsight_settings(unquote(postgres.url()), port, rerank)
        child = processes.spawn([program], home.log("peer"), env=settings, cwd=home.path)
        process = psutil.Process(child.pid)
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{port}", timeout=900, trust_env=False
            ) as http:
                processes.wait_for(lambda: child.poll() is not None or _is_up(http), 300)
                if not _is_up(http):
                    raise processes.failure("Hindsight did not start", home.log("peer"))
                return _drive_hindsight(http, corpus)
        finally:
            processes.end(process)
    finally:
        postgres.discard()


def _hindsight_settings(database: str, port: int, rerank: bool) -> dict[str, str]:
    own = {
        "LLM_PROVIDER": "none",
        "HOST": "127.0.0.1",
        "PORT": str(port),
        "DATABASE_URL": database,
        "EMBEDDINGS_LOCAL_MODEL": EMBEDDER,
        "RERANKER_LOCAL_MODEL": RERANKER,
        "ENABLE_RERANKING": str(rerank).lower(),
        "MCP_ENABLED": "false",
        "OTEL_TRACES_ENABLED": "false",
        "LOG_LEVEL": "warning",
    }
    return offline(
        **{f"HINDSIGHT_API_{name}": value for name, value in own.items()},
        **{f"LITELLM_LOCAL_{name}": "True" for name in _LITELLM_TABLES},
        FASTMCP_CHECK_FOR_UPDATES="off",
        AWS_EC2_METADATA_DISABLED="true",
    )


def _is_up(http: httpx.Client) -> bool:
    try:
        return http.get("/health").is_success
    except httpx.TransportError:
        return False


def _drive_hindsight(http: httpx.Client, corpus: Corpus) -> Run:
    bank, started = "/v1/default/banks/corpus/memories", time.perf_counter()
    items = [{"content": text, "document_id": str(n)} for n, text in enumerate(_texts(corpus))]
    for at in range(0, len(items), 100):
        http.post(bank, json={"items": items[at : at + 100]}).raise_for_status()
    ingest_s = time.perf_counter() - started

    def search(query: str) -> list[str]:
        found = http.post(f"{bank}/recall", json={"query": query}).raise_for_status().json()
        return [corpus.names[int(one["document_id"])] for one in found["results"][:10]]

    return Run(ingest_s, _asked(corpus, search))
