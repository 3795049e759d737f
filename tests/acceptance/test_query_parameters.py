"""Every route refuses a query parameter that it does not take."""

import re
from uuid import uuid4

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from recollect_api.http.guard import OPEN_PATHS
from recollect_api.server.app import create_app
from tests.support import as_member, notes, refusal, statuses

APP = create_app(runtime=None, draining=None)
ROUTES = sorted(
    (method, route.path)
    for route in iter_route_contexts(APP.routes)
    for method in route.methods - {"HEAD"}
)
UNKNOWN = "unknown query parameter"


def declared(method, path):
    if path == "/mcp":
        return ["brain"]
    operation = APP.openapi()["paths"].get(path.replace(":path", ""), {}).get(method.lower(), {})
    return [one["name"] for one in operation.get("parameters", ()) if one["in"] == "query"]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_refuses_one_and_takes_its_own(server, brain, method, path):
    address = re.sub(r"\{.*?\}", str(uuid4()), path.replace("{name}", brain.name))
    refused = server.http.request(method, address, params={"scoep": "private-value"})
    assert refusal(refused, 422, "invalid_input") == f"scoep: {UNKNOWN}"
    if path not in OPEN_PATHS:
        stranger = {"Authorization": "Bearer rk_unknown"}
        refusal(server.http.request(method, f"{address}?scoep=1", headers=stranger), 401)

    taken = server.http.request(method, address, params=dict.fromkeys(declared(method, path), "1"))
    assert taken.status_code < 500
    assert UNKNOWN not in taken.text


def test_the_list_of_routes_has_those_outside_the_openapi_document():
    assert {("GET", "/openapi.json"), ("POST", "/mcp"), ("GET", "/metrics")} <= {*ROUTES}


def test_a_refused_request_does_nothing(brain):
    (source,) = notes(brain, "The ferry leaves at noon.")
    address = f"{brain.path}/sources/{source}"
    refusal(brain.http.delete(f"{address}?dry_run=true"), 422)
    refusal(brain.http.delete(f"{brain.path}?dry_run"), 422)
    assert statuses(brain, source) == ["current"]
    assert brain.http.get(address).json()["lifecycle"] == "active"
    assert brain.http.delete(f"{address}?").json()["lifecycle"] == "deleted"


def test_the_role_and_the_brain_are_checked_first(server, brain):
    reader, other = as_member(brain, "reader"), server.brain()
    refusal(reader.http.get(f"{brain.path}/audit?x=1"), 403, "role_too_low")
    refusal(reader.http.post(f"{other.path}/recall?x=1", json={"query": "a"}), 404)
    refusal(reader.http.post(f"{brain.path}/recall?x=1", json={"query": "a"}), 422)


def test_the_name_is_shown_safely(server):
    token = "ghp_" + "a1B2" * 9
    names = [f"one\n\x1b[2J{'x' * 5000}", token, "third", "fourth"]
    address = server.http.base_url.join("/healthz")
    answer = httpx.get(address, params=dict.fromkeys(names, ""), trust_env=False)
    detail = refusal(answer, 422)
    assert (detail.isprintable(), token in detail, len(detail) < 300) == (True, False, True)
    assert detail.endswith(f"third: {UNKNOWN} (and 1 more)")
