"""Prometheus metrics. No label holds a Brain's name or anything else that a user chose."""

from collections.abc import Iterator
from contextlib import suppress

import prometheus_client as prometheus
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from recollect.errors import Unavailable
from recollect.models.recall import Diagnosis
from recollect.services.admin import health
from recollect.services.process.runtime import Runtime
from recollect.store import operations
from recollect.store.wall import EVERY_BRAIN

_SECONDS = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60)


class Metrics:
    def __init__(self, runtime: Runtime) -> None:
        self._registry = registry = prometheus.CollectorRegistry()
        prometheus.ProcessCollector(registry=registry)
        registry.register(_Stores(runtime))
        self._requests = prometheus.Histogram(
            "recollect_request_seconds",
            "The time to answer, by HTTP route and status.",
            ["method", "route", "status"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._routes = prometheus.Histogram(
            "recollect_recall_route_seconds",
            "The time that each route of a recall took, by its state.",
            ["route", "state"],
            buckets=_SECONDS,
            registry=registry,
        )

    def request(self, method: str, route: str, status: int, seconds: float) -> None:
        self._requests.labels(method, route, status).observe(seconds)

    def recall(self, diagnosis: Diagnosis) -> None:
        for route, report in diagnosis.routes.items():
            if report.state != "off":
                self._routes.labels(route, report.state).observe(report.ms / 1000)

    def text(self) -> bytes:
        return prometheus.generate_latest(self._registry)


class _Stores(Collector):
    """Read at each scrape. These are the installation's, so every process reports the same."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    def collect(self) -> Iterator[GaugeMetricFamily]:
        up = GaugeMetricFamily("recollect_check_ok", "0 if a check is failing.", labels=["check"])
        found = health.checks(self._runtime)
        for check in found:
            up.add_metric([check.name], check.state != "failing")
        yield up
        if found[0].state != "failing":
            with suppress(Unavailable):
                yield from self._queues()
                lag = health.graph_lag(self._runtime)
                yield GaugeMetricFamily("recollect_graph_lag", "Changes not yet in the graph.", lag)

    def _queues(self) -> Iterator[GaugeMetricFamily]:
        with self._runtime.database.connection(EVERY_BRAIN) as connection:
            queues = operations.queues(connection)
        jobs = GaugeMetricFamily("recollect_jobs", "Unfinished jobs.", labels=["kind", "state"])
        age = GaugeMetricFamily(
            "recollect_oldest_job_seconds", "The age of the oldest pending job.", labels=["kind"]
        )
        for queue in queues:
            jobs.add_metric([queue.kind, "pending"], queue.pending - queue.retrying)
            jobs.add_metric([queue.kind, "retrying"], queue.retrying)
            jobs.add_metric([queue.kind, "failed"], queue.failed)
            age.add_metric([queue.kind], queue.oldest_s)
        yield from (jobs, age)
