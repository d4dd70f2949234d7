"""Files that a folder brought and that are no documents: listed by name, apart from failures."""

from typing import Any

import apache_beam as beam

from etv_beam.records.page import Failure
from etv_beam.transforms.stages.reading import SKIP


def split_skipped(unread: beam.PCollection[Failure]) -> Any:
    """The pair (failures, skipped). `BundleBasedDirectRunner` mixes a `Partition`'s side inputs."""
    return (
        unread | "Failed" >> beam.Filter(lambda one: one.stage != SKIP),
        unread | "Skipped" >> beam.Filter(lambda one: one.stage == SKIP),
    )
