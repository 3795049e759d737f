"""What the local models share: each is loaded once, and can say why it is not ready."""

import threading
from abc import ABC, abstractmethod

from recollect.errors import Unavailable


class LocalModel(ABC):
    def __init__(self, name: str) -> None:
        self._name = name
        self._loading = threading.Lock()
        self._problem: str | None = f"the model {name} is not loaded yet"

    def problem(self) -> str | None:
        return self._problem

    def load(self) -> None:
        """Raises `Unavailable` with the reason, and may then be called again."""
        with self._loading:
            if self._problem is None:
                return
            try:
                self._open()
            except Unavailable as error:
                self._problem = str(error)
                raise
            self._problem = None

    @abstractmethod
    def _open(self) -> None: ...
