"""Finds the product's regular expressions, and how each is used, by reading its modules."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import regex

PACKAGES = ("recollect", "recollect_graph", "recollect_workers", "recollect_api")
_ENGINES = {"re": re, "regex": regex}
_SCANNING = {"finditer", "findall", "sub", "subn", "split"}
_METHODS = _SCANNING | {"search", "match", "fullmatch"}


@dataclass(frozen=True)
class Found:
    name: str
    pattern: Any
    """A compiled pattern of either engine. It is None if it is built from a caller's input."""
    methods: frozenset[str]
    """`finditer` stands for every method that goes through all matches."""


def product_modules() -> Iterator[ModuleType]:
    """Import and yield every module of the product."""
    for package in PACKAGES:
        root = Path(import_module(package).__path__[0])
        for path in sorted(root.rglob("*.py")):
            parts = path.relative_to(root).with_suffix("").parts
            if parts[-1] != "__main__":
                yield import_module(".".join([package, *parts]).removesuffix(".__init__"))


def find(modules: list[ModuleType]) -> list[Found]:
    """Return the patterns that these modules hold, alone or in tables, or compile in a call."""
    names: dict[Any, str] = {}
    methods: dict[Any, set[str]] = defaultdict(set)
    built = []
    for module in modules:
        tree = ast.parse(Path(str(module.__file__)).read_text())
        for name, pattern, used in [*_held(module, tree), *_inline(module, tree)]:
            if pattern is None:
                built.append(Found(f"{module.__name__}{name}", None, frozenset(used)))
                continue
            names.setdefault(pattern, f"{module.__name__}{name}")
            methods[pattern] |= {"finditer" if one in _SCANNING else one for one in used}
    held = [
        Found(name, one, frozenset(methods[one] or {"finditer"})) for one, name in names.items()
    ]
    return held + built


def _held(module: ModuleType, tree: ast.Module) -> Iterator[tuple[str, Any, set[str]]]:
    """Yield each global pattern. One that is passed around gets every method used on a local."""
    nodes = list(ast.walk(tree))
    attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
    owners = {id(node.value) for node in attributes}
    passed = {
        node.id
        for node in nodes
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and id(node) not in owners
    }
    called = defaultdict(set)
    for node in attributes:
        owner = node.value.id if isinstance(node.value, ast.Name) else ""
        if node.attr in _METHODS:
            called[owner if owner in vars(module) else ""].add(node.attr)
    # Strings have a method of this name too.
    indirect = called[""] - {"split"}
    for name, value in vars(module).items():
        for path, pattern in _within(value) if not name.startswith("__") else ():
            yield (
                f".{name}{path}",
                pattern,
                called[name] | (indirect if path or name in passed else set()),
            )


def _within(value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, re.Pattern | regex.Pattern):
        yield "", value
    elif isinstance(value, dict | list | tuple):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from ((f"[{key}]{path}", pattern) for path, pattern in _within(inner))


def _inline(module: ModuleType, tree: ast.Module) -> Iterator[tuple[str, Any, set[str]]]:
    """Yield the pattern of each call such as `re.sub(...)`, and of each compiled in a function."""
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.Lambda))
    enclosed = {id(node) for function in functions for node in ast.walk(function)}
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(ast.Name(engine), method), [source, *rest]) if (
                engine in _ENGINES
                and (method in _METHODS or (method == "compile" and id(node) in enclosed))
            ):
                given = [*rest, *(keyword.value for keyword in node.keywords)]
                flags = [one for one in given if ast.unparse(one).startswith(f"{engine}.")][:1]
                try:
                    values = [eval(ast.unparse(one), vars(module)) for one in (source, *flags)]
                    pattern = _ENGINES[engine].compile(*values)
                except NameError:
                    pattern = None
                yield f":{node.lineno}", pattern, {method} & _METHODS
