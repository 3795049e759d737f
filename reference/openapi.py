"""Prints the OpenAPI document, from which the TypeScript client's types are made."""

import json
from typing import Any

from recollect_api.server.app import create_app

if __name__ == "__main__":
    unused: Any = None
    print(json.dumps(create_app(unused, unused).openapi()))
