"""The `etv-beam` command. Each subcommand is a module that is imported only when it runs."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType

from etv_beam import DocumentError, SetupError, __version__

COMMANDS = {
    "extract": "read photos, scans and PDFs into located text",
    "enrich": "fill the empty text spans of a layout JSON",
    "evaluate": "score results against labels",
    "train": "train or fine-tune the detector or the recogniser",
    "export": "turn a checkpoint into the Keras and int8 weights",
}
FAILED, WRONG_USAGE, INTERRUPTED = 1, 2, 130


def main(argv: Sequence[str] | None = None) -> int:
    load = _import_for_good if argv is None else import_module  # a caller's objects are its own
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser("etv-beam", description="OCR for Apache Beam.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    command = parser.parse_args(argv[:1]).command
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    # Without the gcp extra, importing Beam warns of a client that most runs never use.
    logging.getLogger().addFilter(lambda record: "apitools not found" not in str(record.msg))
    own = argparse.ArgumentParser(
        f"etv-beam {command}", description=COMMANDS[command], allow_abbrev=False
    )
    try:
        status: int = load(f"etv_beam.pipelines.commands.{command}").main(own, argv[1:])
    except (ValueError, OSError, SetupError, DocumentError) as error:
        print(f"{own.prog}: {error}", file=sys.stderr)
        return WRONG_USAGE if isinstance(error, ValueError | SetupError) else FAILED
    except KeyboardInterrupt:
        print(
            f"\n{own.prog}: interrupted; run it again with --resume to go on",
            file=sys.stderr,
            flush=True,
        )
        os._exit(INTERRUPTED)  # the runner's threads would work on to the end
    return status


def _import_for_good(name: str) -> ModuleType:
    """Beam's modules last as long as the process, and searching them for garbage costs a second."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
