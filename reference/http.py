"""The routes, and the shapes that they take and return."""

import inspect
from typing import Any

from fastapi import FastAPI
from fastapi.routing import APIRoute

from recollect.client.endpoint import Json
from recollect_api.http.dependencies import Admin, Reader, Writer
from recollect_api.http.problems import Problem
from recollect_api.server.app import ROUTERS
from reference.page import Page, code
from reference.schemas import add_fields, description_of, type_of

_INTRODUCTION = """\
`B` stands for `/v1/brains/{name}`. The [guide](../http.md) covers keys, paging and errors, and
`GET /openapi.json` has each field's bounds."""
_ROLES: dict[Any, str] = {Reader: "reader", Writer: "writer", Admin: "admin"}


def page() -> Page:
    made, app = Page("HTTP routes and shapes", _INTRODUCTION), FastAPI()
    for router in ROUTERS:
        app.include_router(router, responses={"4XX": {"model": Problem}})
    document = app.openapi()
    for router in ROUTERS:
        routes = [r for r in router.routes if isinstance(r, APIRoute) and r.include_in_schema]
        if routes:
            module = inspect.getmodule(routes[0].endpoint)
            made.add(f"## {str(inspect.getdoc(module)).removesuffix('.')}")
            rows = [_route(made, route, document["paths"][route.path_format]) for route in routes]
            made.table(["Route", "Does", "Takes", "Answers"], rows)

    made.add("## Shapes")
    for name, schema in document["components"]["schemas"].items():
        if name.startswith("Page_"):
            made.name("a page", schema["properties"])
            continue
        made.add(f"### {name}", description_of(schema))
        is_request = schema.get("additionalProperties") is False
        add_fields(made, name, schema, defaults=is_request)
    return made


def _route(made: Page, route: APIRoute, operations: Json) -> list[str]:
    ((method, operation),) = (
        (method, operations[method.lower()]) for method in route.methods or ()
    )
    title = f"{method} {route.path_format.replace('/v1/brains/{name}', 'B')}"
    query = [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]
    status, answer = next(iter(operation["responses"].items()))
    made.name(title, [status, *(f"?{name}" for name in query)])

    does = operation.get("description") or f"{operation['summary']}."
    access = inspect.signature(route.endpoint).parameters.get("access")
    needs = f" Role: {_ROLES[access.annotation]}." if access else ""
    takes = _body(operation.get("requestBody", {})) or ", ".join(code(f"?{n}") for n in query)
    return [code(title), does + needs, takes, f"{status} {_body(answer)}"]


def _body(message: Json) -> str:
    schema = message.get("content", {}).get("application/json", {}).get("schema")
    return type_of(schema).removesuffix(" or null") if schema else ""
