"""Command-line arguments that several commands share."""

import argparse
import os
from typing import Any, NoReturn

from etv_beam.engine.settings import DESCRIPTIONS, Options, Settings


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    """A flag for each option of `Settings`."""
    group = parser.add_argument_group("reading")
    for name, description in DESCRIPTIONS.items():
        if description.is_secret:
            _add_secret(group, name, description.meaning)
            continue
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
    return {
        name: _secret(arguments, name) if description.is_secret else getattr(arguments, name)
        for name, description in DESCRIPTIONS.items()
    }


def _add_secret(group: Any, name: str, meaning: str) -> None:
    variable = _variable_for(name)

    def refuse(_: str) -> NoReturn:
        raise argparse.ArgumentTypeError(f"others could see it: use --{name}-file or {variable}")

    # Without it, argparse would repeat the value in its message.
    group.add_argument(f"--{name}", type=refuse, help=argparse.SUPPRESS)
    about = f"a file, by path or URI, with the {name} that {meaning}; or set {variable}"
    group.add_argument(f"--{name}-file", f"--{name}_file", metavar="FILE", help=about)


def _secret(arguments: argparse.Namespace, name: str) -> str | None:
    if (path := getattr(arguments, f"{name}_file")) is None:
        return os.environ.get(_variable_for(name))
    from etv_beam.transforms import files  # slow to import

    try:
        return files.read(path).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeError:  # its message would quote a byte
        raise ValueError(f"{path} is not text in UTF-8") from None


def _variable_for(name: str) -> str:
    return f"ETV_BEAM_{name.upper()}"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1: {text}")
    return int(text)
