"""The FastAPI application."""

import threading
from weakref import WeakValueDictionary

from fastapi import Depends, FastAPI

from recollect import __version__
from recollect.services.process.runtime import Runtime
from recollect_api.console.app import Fork, create_console
from recollect_api.http import (
    admin_routes,
    brain_routes,
    claim_routes,
    embedder_routes,
    entity_routes,
    erasure_routes,
    extractor_routes,
    mcp_route,
    model_routes,
    operation_routes,
    replacement_routes,
)
from recollect_api.http.guard import Guard
from recollect_api.http.metrics import Metrics
from recollect_api.http.observer import Observer
from recollect_api.http.parameters import refuse_unknown
from recollect_api.http.problems import Problem, handle_errors

ROUTERS = [
    module.router
    for module in (
        operation_routes,
        admin_routes,
        brain_routes,
        claim_routes,
        entity_routes,
        replacement_routes,
        embedder_routes,
        extractor_routes,
        model_routes,
        erasure_routes,
        mcp_route,
    )
]


def create_app(runtime: Runtime, draining: threading.Event, *, api: bool = True) -> FastAPI:
    """Without the `api`, it only reports on its process."""
    app = FastAPI(
        title="Recollect",
        version=__version__,
        # The framework's own route would skip the dependencies, and its interactive pages would
        # load scripts from another host.
        openapi_url=None,
        dependencies=[Depends(refuse_unknown)],
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.runtime, app.state.draining = runtime, draining
    app.state.metrics, app.state.queues = Metrics(runtime), WeakValueDictionary()
    app.add_middleware(Guard, runtime=runtime)
    if api:
        app.add_middleware(Fork, console=create_console(app.state))
    app.add_middleware(Observer, metrics=app.state.metrics)
    handle_errors(app)
    for router in ROUTERS if api else [operation_routes.router]:
        app.include_router(router)
    return app
