"""The facts that the proof writes and erases."""

import json
import secrets
from dataclasses import dataclass

from recollect.client.endpoint import Json


@dataclass
class Fact:
    """A fact that no other text holds, with a name that makes it an entity."""

    name: str
    text: str
    id: str = ""

    @classmethod
    def about(cls, wording: str) -> "Fact":
        name = "".join(secrets.choice("bdfgklmnprstvz") + secrets.choice("aeiou") for _ in range(6))
        return cls(name.title(), wording.format(name.title()))

    @property
    def source(self) -> Json:
        return {"kind": "note", "text": self.text}

    def is_in(self, answer: object) -> bool:
        """Say whether any part of some JSON holds its name."""
        return self.name.lower() in json.dumps(answer).lower()
