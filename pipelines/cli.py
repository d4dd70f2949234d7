"""The `etv-beam` command. Each subcommand is a module that is imported only when it runs."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from types import ModuleType

from etv_beam import __version__
from etv_beam.pipelines import exits, startup

COMMANDS = {
    "extract": "read photos, scans and PDFs into located text",
    "enrich": "fill the empty text spans of a layout JSON",
    "yaml": "run a pipeline that is written in Beam YAML",
    "evaluate": "score results against labels",
    "train": "train or fine-tune the detector or the recogniser",
    "export": "turn a checkpoint into the Keras and int8 weights",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Given `argv`, it runs within a caller's process, and leaves that as it is."""
    if argv is not None:
        return _run(argv, import_module)
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    argv = sys.argv[1:]
    can_resume = argv[:1] in (["extract"], ["train"])
    with exits.owning_process("; run it again with --resume to go on" * can_resume):
        return _run(argv, partial(startup.import_without, startup.idle_packages(argv)))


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
