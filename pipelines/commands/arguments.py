"""Command-line arguments that several commands share."""

import argparse
from typing import Any

from etv_beam.engine.settings import DESCRIPTIONS, Options, Settings


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """A flag for each option of `Settings`."""
    group = parser.add_argument_group("reading")
    for name, description in DESCRIPTIONS.items():
        default = getattr(Settings, name)
        form: dict[str, Any] = {"action": "store_true", "help": description.meaning}
        if not isinstance(default, bool):
            form = {
                "type": str if default is None else type(default),
                "choices": description.choices,
                "metavar": description.metavar,
                "help": description.meaning + f" (default: {default})" * (default is not None),
            }
        # A template passes each parameter under its own name, as Beam's options are spelt.
        flags = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        group.add_argument(*flags, default=default, **form)


def reading_options(arguments: argparse.Namespace) -> Options:
    return {name: getattr(arguments, name) for name in DESCRIPTIONS}


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1: {text}")
    return int(text)
