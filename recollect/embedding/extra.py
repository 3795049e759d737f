"""The `models` extra, which is imported only when one of its models is asked for."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from recollect.errors import Unavailable

NEEDS_EXTRA = "needs the `models` extra: run `pip install '.[models]'` in Recollect's folder"


def is_installed() -> bool:
    return find_spec("sentence_transformers") is not None


def load_model(name: str, kind: Callable[[Any], Any]) -> Any:
    """`kind` picks the library's class. It runs on a GPU if there is one.

    The cache is tried first, so that a start needs no network once the model is there.
    """
    if not is_installed():
        raise Unavailable(f"the model {name} {NEEDS_EXTRA}", code="model_unavailable")
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    # Its progress bars would break up the log's JSON lines.
    os.environ["HF_HUB_DISABLE_PROGRESS_BARS"] = "1"
    import sentence_transformers

    cause = ""
    for cached in (True, False):
        try:
            model = kind(sentence_transformers)
            return model(name, local_files_only=cached, trust_remote_code=False)
        except Exception as error:
            cause = type(error).__name__
    raise Unavailable(
        f"the model {name} could not be loaded ({cause}); check its name or path, and the network",
        code="model_unavailable",
    )
