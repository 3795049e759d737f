"""Takes the client's modules from the main package, so that there is one copy of their source."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_MODULES = (
    *("__init__.py", "errors.py", "types.py", "py.typed"),
    *("client/*.py", "frameworks/*.py", "models/*.py"),
    *("text/__init__.py", "text/cleaning.py", "text/secret*.py"),
)
# These describe what a server stores, and import its code.
_OF_THE_SERVER = {"models/export.py", "models/journal.py"}


class ClientModules(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # A source distribution has the modules beside this file, and a checkout has them above.
        here = Path(self.root)
        root = here if (here / "recollect").is_dir() else here.parents[1]
        paths = [path for pattern in _MODULES for path in (root / "recollect").glob(pattern)]
        for path in paths:
            if path.relative_to(root / "recollect").as_posix() not in _OF_THE_SERVER:
                build_data["force_include"][str(path)] = path.relative_to(root).as_posix()
        licence = "LICENSE" if self.target_name == "sdist" else "recollect/LICENSE"
        build_data["force_include"][str(root / "LICENSE")] = licence
