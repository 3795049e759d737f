"""The FastAPI application."""

from fastapi import FastAPI

from recollect import __version__
from recollect.runtime import Runtime
from recollect.store.database import ping
from recollect_api.http import admin_routes, brain_routes, claim_routes, erasure_routes, mcp_route
from recollect_api.http.guard import Guard
from recollect_api.http.problems import Problem, handle_errors


def create_app(runtime: Runtime) -> FastAPI:
    app = FastAPI(
        title="Recollect",
        version=__version__,
        # The interactive pages would load scripts from another host.
        docs_url=None,
        redoc_url=None,
        responses={"4XX": {"model": Problem}, "5XX": {"model": Problem}},
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.runtime = runtime
    app.add_middleware(Guard, runtime=runtime)
    handle_errors(app)
    app.include_router(admin_routes.router)
    app.include_router(brain_routes.router)
    app.include_router(claim_routes.router)
    app.include_router(erasure_routes.router)
    app.include_router(mcp_route.router)

    @app.get("/healthz")
    def health() -> dict[str, str]:
        with runtime.database.connection() as connection:
            ping(connection)
        return {"status": "ok"}

    return app
