"""The `etv-beam` command. Each subcommand is a module that is imported only when it runs."""

import argparse
import gc
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from types import ModuleType

from etv_beam import __version__
from etv_beam.pipelines import exits
from etv_beam.runtime.child import OBJECTS_BETWEEN_COLLECTIONS

COMMANDS = {
    "extract": "read photos, scans and PDFs into located text",
    "enrich": "fill the empty text spans of a layout JSON",
    "evaluate": "score results against labels",
    "train": "train or fine-tune the detector or the recogniser",
    "export": "turn a checkpoint into the Keras and int8 weights",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Given `argv`, it runs within a caller's process, and leaves that as it is."""
    if argv is not None:
        return _run(argv, import_module)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    can_resume = sys.argv[1:2] in (["extract"], ["train"])
    with exits.owning_process("; run it again with --resume to go on" * can_resume):
        return _run(sys.argv[1:], _import_for_good)


def _run(argv: Sequence[str], load: Callable[[str], ModuleType]) -> int:
    parser = argparse.ArgumentParser("etv-beam", description="OCR for Apache Beam.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(argv[:1]).command
    own = argparse.ArgumentParser(
        f"etv-beam {command}", description=COMMANDS[command], allow_abbrev=False
    )
    module = f"etv_beam.pipelines.commands.{command}"
    return exits.status_of(own.prog, lambda: load(module).main(own, argv[1:]))


def _import_for_good(name: str) -> ModuleType:
    """Beam's modules last as long as the process, and searching them for garbage costs a second."""
    gc.disable()
    # Beam takes a fifth longer if it finds pandas, for type hints that no command uses.
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
    try:
        return import_module(name)
    finally:
        if sys.modules["pandas"] is None:
            del sys.modules["pandas"]
        gc.freeze()
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        gc.enable()
