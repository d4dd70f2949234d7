"""Imports a command in a process of its own, in which that is most of a short run's time."""

import gc
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from etv_beam.runtime.child import OBJECTS_BETWEEN_COLLECTIONS

CLOUD_CLIENTS = (
    "apache_beam.io.gcp",
    "apitools",
    "azure",
    "boto3",
    "google.api_core",
    "google.auth",
    "google.cloud",
)
MAY_REACH_A_CLOUD = re.compile(r"://|^--(runner|table|resume)\b")
"""In an argument. A resumed run takes its inputs and its table from its folder."""


def idle_packages(argv: Sequence[str]) -> list[str]:
    """Those that Beam imports wherever it finds them, and that this command will not use."""
    if argv[:1] == ["yaml"]:
        return ["tensorflow"]
    is_local = not any(map(MAY_REACH_A_CLOUD.search, argv))
    return ["pandas", "pymongo", *CLOUD_CLIENTS * is_local]


def import_without(packages: Sequence[str], name: str) -> ModuleType:
    """As if `packages` were not installed. They can be imported afterwards."""
    hidden = [package for package in packages if package not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    # The modules last as long as the process, and searching them for garbage costs a second.
    gc.disable()
    try:
        return import_module(name)
    finally:
        for package in hidden:
            del sys.modules[package]
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
