"""The job's counters and timings."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from apache_beam.metrics import Metrics, MetricsFilter
from apache_beam.runners.runner import PipelineResult

NAMESPACE = "etv_beam"


def count(name: str, amount: int = 1) -> None:
    Metrics.counter(NAMESPACE, name).inc(amount)


@contextmanager
def timed(stage: str) -> Iterator[None]:
    started = time.perf_counter()
    try:
        yield
    finally:
        Metrics.distribution(NAMESPACE, f"{stage}_us").update(
            round(1e6 * (time.perf_counter() - started))
        )


def totals(result: PipelineResult) -> dict[str, int]:
    """Each counter, and each stage's microseconds, summed over the steps."""
    found = result.metrics().query(MetricsFilter().with_namespace(NAMESPACE))
    sums: dict[str, int] = {}
    for metric in (*found["counters"], *found["distributions"]):
        name = metric.key.metric.name
        sums[name] = sums.get(name, 0) + getattr(metric.result, "sum", metric.result)
    return sums
