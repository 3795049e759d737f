"""What `recollect` and its public modules export."""

import dataclasses
import inspect
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Any, Unpack, get_args, get_origin, get_type_hints, is_typeddict

import recollect
from recollect import extraction, types
from recollect.frameworks import langchain, langgraph
from reference.page import Page, code

_INTRODUCTION = """\
These names are the whole Python surface; every other module is internal. The
[guide](../python.md) has examples. An argument means what the API's field of that name does."""


def page() -> Page:
    made = Page("Python names", _INTRODUCTION)
    made.name("recollect", recollect.__all__)
    made.name("recollect.types", types.__all__)
    made.name("AsyncClient", _methods(recollect.AsyncClient))

    made.add("## Client", code(_call(made, "Client", recollect.Client.__init__)))
    made.add(str(inspect.getdoc(recollect.Client)))
    rows = []
    for name, method in _methods(recollect.Client).items():
        returns = _type_name(inspect.signature(method).return_annotation)
        call = _call(made, f"Client.{name}", method).removeprefix("Client.")
        rows.append([code(call), code(returns), str(inspect.getdoc(method))])
    made.table(["Method", "Returns", "Does"], rows)

    made.add("## AsyncClient", str(inspect.getdoc(recollect.AsyncClient)))

    made.add("## Errors")
    exported = [getattr(recollect, name) for name in recollect.__all__]
    errors = [one for one in exported if isinstance(one, type) and issubclass(one, Exception)]
    for error in errors:
        made.name(error.__name__, [f"is_a={error.__bases__[0].__name__}"])
    made.table(
        ["Class", "Is a", "When"],
        ([code(e.__name__), code(e.__bases__[0].__name__), str(e.__doc__)] for e in errors),
    )

    made.add("## recollect.types", "Their fields are those of the [API's shapes](http.md#shapes).")
    made.add(", ".join(map(code, types.__all__)))
    for name in types.__all__:
        shape = getattr(types, name)
        made.name(name, get_type_hints(shape) if is_typeddict(shape) else shape.model_fields)

    made.add(
        "## recollect.extraction", "For a package that supplies an [extractor](../extractors.md)."
    )
    made.add(", ".join(map(code, extraction.__all__)))
    made.name("recollect.extraction", extraction.__all__)
    for name in extraction.__all__:
        made.name(name, _members(getattr(extraction, name)))

    made.add("## recollect.frameworks", "For [LangGraph and LangChain](../frameworks.md).")
    made.name("recollect.frameworks.langgraph", langgraph.__all__)
    made.name("recollect.frameworks.langchain", langchain.__all__)
    store, retriever = langgraph.RecollectStore, langchain.RecollectRetriever
    made.add(code("langgraph." + _call(made, store.__name__, store.__init__)))
    made.add(str(inspect.getdoc(store)))
    made.name(store.__name__, _methods(store))
    made.add(code(f"langchain.{retriever.__name__}({', '.join(retriever.__annotations__)})"))
    made.add(str(inspect.getdoc(retriever)))
    made.name(retriever.__name__, retriever.__annotations__)
    return made


def _members(shape: type) -> list[str]:
    if dataclasses.is_dataclass(shape):
        return [field.name for field in dataclasses.fields(shape)]
    return list(getattr(shape, "__members__", None) or _methods(shape))


def _methods(client: type) -> dict[str, Callable[..., Any]]:
    public = {name: one for name, one in vars(client).items() if not name.startswith("_")}
    return {name: getattr(one, "fget", one) for name, one in public.items()}


def _call(made: Page, name: str, function: Callable[..., Any]) -> str:
    """How it is called. The place of an argument that may go by position is public too."""
    parameters = list(_parameters(function))
    made.name(name, (one.name for one in parameters))
    placed = [one for one in parameters if one.kind is Parameter.POSITIONAL_OR_KEYWORD]
    made.name(name, (f"{one.name}@{place}" for place, one in enumerate(placed, 1)))
    return name + str(inspect.Signature(parameters)).replace("=Ellipsis", "=…")


def _parameters(function: Callable[..., Any]) -> Iterator[Parameter]:
    for one in list(inspect.signature(function).parameters.values())[1:]:
        if get_origin(one.annotation) is Unpack:
            for name in get_type_hints(get_args(one.annotation)[0]):
                yield Parameter(name, Parameter.KEYWORD_ONLY, default=...)
        else:
            yield one.replace(annotation=Parameter.empty)


def _type_name(annotation: Any) -> str:
    origin, parts = get_origin(annotation), [_type_name(one) for one in get_args(annotation)]
    if origin in (list, dict):
        return f"{origin.__name__}[{', '.join(parts)}]"
    return " | ".join(parts) or str(getattr(annotation, "__name__", annotation))
