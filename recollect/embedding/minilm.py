"""The default embedder: all-MiniLM-L6-v2, int8, on ONNX Runtime."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from recollect.embedding.loading import LocalModel
from recollect.embedding.space import Embedding, Purpose, Recipe, Space
from recollect.errors import Unavailable
from recollect.text.hashing import content_digest

MODEL = "Xenova/all-MiniLM-L6-v2"
_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_SHA256 = {
    _WEIGHTS: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    _TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
}
# Passages are split to about 256 tokens by an estimate. Where that runs low, the model's 512
# positions still take in the whole passage.
_POSITIONS = 512


def model_files(folder: Path | None) -> dict[str, Path]:
    """The model's files, from `folder` or else the hub's cache, downloaded once if need be."""
    return {name: folder / name if folder else _from_hub(name) for name in _SHA256}


def _from_hub(name: str) -> Path:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(MODEL, name, revision=_REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hf_hub_download(MODEL, name, revision=_REVISION))
    except Exception as error:
        raise Unavailable(
            f"the model {MODEL} could not be downloaded ({type(error).__name__}); "
            "check the network, or set RECOLLECT_MODEL_DIR to a copy"
        ) from error


def _read_checked(name: str, path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Unavailable(f"the model file {name} cannot be read: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != _SHA256[name]:
        raise Unavailable(f"the model file {name} is damaged or is not that of {MODEL}")
    return content


class MiniLM(LocalModel):
    space = Space(
        MODEL, content_digest("mean", *_SHA256.values()).hex(), 384, Recipe(library="builtin")
    )

    def __init__(self, folder: Path | None = None) -> None:
        super().__init__(MODEL)
        self._folder = folder
        self._session: Any = None
        self._tokenizer: Any = None

    def _open(self) -> None:
        files = model_files(self._folder)
        content = {name: _read_checked(name, path) for name, path in files.items()}
        # ONNX Runtime reports usage to its maker unless this is set before it is imported.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_str(content[_TOKENIZER].decode())
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_POSITIONS)
        options = onnxruntime.SessionOptions()
        # Callers run texts side by side, which uses cores better than splitting one text.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            content[_WEIGHTS], options, providers=["CPUExecutionProvider"]
        )

    def embed_all(self, texts: Sequence[str], purpose: Purpose) -> list[Embedding]:
        return [self.embed(text) for text in texts]

    def embed(self, text: str) -> Embedding:
        """One text a call: in a batch, an int8 vector would depend on its batch mates."""
        if self._problem:
            raise Unavailable(self._problem)
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self._session.run(None, feed)[0][0].mean(axis=0)
        return Embedding(mean / np.linalg.norm(mean), ids.size)
