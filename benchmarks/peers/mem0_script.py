"""Runs in Mem0's own environment: reads a job from a folder, and writes its result beside it."""

import json
import sys
import time
from pathlib import Path

from mem0 import Memory


def main(folder: Path) -> None:
    job = json.loads((folder / "job.json").read_text())
    store = {"path": str(folder / "qdrant"), "embedding_model_dims": 384}
    memory = Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": job["embedder"]}},
            "vector_store": {"provider": "qdrant", "config": store},
            # It insists on a language model, which `infer=False` never calls.
            "llm": {
                "provider": "openai",
                "config": {"api_key": "unused", "openai_base_url": job["nowhere"]},
            },
        }
    )
    started = time.perf_counter()
    for number, text in enumerate(job["texts"]):
        memory.add(text, user_id="corpus", metadata={"number": number}, infer=False)
    ingest_s, answers = time.perf_counter() - started, []
    for question in job["questions"]:
        started = time.perf_counter()
        found = memory.search(question, filters={"user_id": "corpus"}, top_k=10)["results"]
        ms = (time.perf_counter() - started) * 1000
        answers.append([[one["metadata"]["number"] for one in found], ms])
    (folder / "result.json").write_text(json.dumps([ingest_s, answers]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
