"""A Python environment for each peer, and settings that keep it on this machine."""

import subprocess
import sys
from pathlib import Path

from benchmarks.server import clean_environment
from recollect_api.local.home import cache_folder
from recollect_api.local.programs import installed

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Their requirements conflict, so they cannot share one environment.
REQUIREMENTS = {
    "mem0": ["mem0ai==2.2.1", "sentence-transformers"],
    "hindsight": ["hindsight-api==1.1.0", "sentence-transformers"],
}
_QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}
_FETCH = (
    "import sentence_transformers as s;"
    f"s.SentenceTransformer({EMBEDDER!r}); s.CrossEncoder({RERANKER!r})"
)


def programs_of(peer: str) -> Path:
    """The environment's `bin` folder. The first time, it installs some GB."""

    def install(folder: Path) -> None:
        python = str(folder / "bin/python")
        subprocess.run([sys.executable, "-m", "venv", str(folder)], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS[peer]], check=True)
        subprocess.run([python, "-c", _FETCH], check=True, env=clean_environment() | _QUIET)

    name = REQUIREMENTS[peer][0].replace("==", "-")
    return installed(cache_folder() / "peers" / name, name, install) / "bin"


def offline(**settings: str) -> dict[str, str]:
    own = {name: value for name, value in clean_environment().items() if name != "PYTHONPATH"}
    return own | _QUIET | {"HF_HUB_OFFLINE": "1"} | settings
