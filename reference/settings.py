"""The settings."""

from recollect.settings import MIB, OTHER_VARIABLES, Settings
from reference.page import Page, code
from reference.schemas import choices, default_of

_INTRODUCTION = """\
Each is an environment variable. A running server keeps the settings that it started with, so run
`recollect stop` after changing one. `recollect doctor` points out a misspelt name."""


def page() -> Page:
    made = Page("Settings", _INTRODUCTION)
    fields = {name: {"description": text} for name, text in OTHER_VARIABLES.items()}
    rows = []
    for name, field in (fields | Settings.model_json_schema()["properties"]).items():
        variable, default = f"RECOLLECT_{name.upper()}", field.get("default")
        made.name(variable, choices(field))
        in_mib = isinstance(default, int) and default % MIB == 0
        shown = f"{default // MIB:,} MiB" if in_mib else default_of(field)
        rows.append([code(variable), shown, field["description"]])
    made.table(["Variable", "Default", "Meaning"], rows)
    return made
