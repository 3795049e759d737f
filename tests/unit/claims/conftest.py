import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from recollect.claims.reader import Reader

_EMBEDDER = "Xenova/all-MiniLM-L6-v2"


@pytest.fixture(scope="session")
def reader() -> Reader:
    return Reader(Path(os.environ["RECOLLECT_PARSER_DIR"]))


@pytest.fixture(scope="session")
def similarity() -> Callable[[str, str], float]:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    tokenizer = Tokenizer.from_file(hf_hub_download(_EMBEDDER, "tokenizer.json"))
    tokenizer.no_padding()
    session = onnxruntime.InferenceSession(hf_hub_download(_EMBEDDER, "onnx/model_quantized.onnx"))

    @cache
    def embed(text: str) -> np.ndarray:
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = session.run(None, inputs)[0][0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector))

    return lambda one, other: float(embed(one) @ embed(other))
