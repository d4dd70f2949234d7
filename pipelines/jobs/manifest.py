"""What a run was asked to do, as its output folder keeps it for `--resume`."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from etv_beam.engine.settings import DESCRIPTIONS, Settings
from etv_beam.formats.registry import FORMATS

FILE_NAME = ".etv-beam-run"
VERSION = 2
"""Version 1 has inputs and settings alone, and its folders have no ledger."""
INPUTS_SHOWN = 5

Value = str | float | int | bool | None


@dataclass(frozen=True)
class Manifest:
    inputs: dict[str, str]
    """Each as it was named, with its place: a relative name depends on the working directory."""
    settings: dict[str, Value]
    formats: list[str] = field(default_factory=list)
    table: str | None = None
    filled_tables: list[str] = field(default_factory=list)
    """The only ones whose rows a later run may replace."""
    version: int = VERSION

    def conflict_with(self, earlier: "Manifest") -> str | None:
        """What keeps this run's pages from standing beside an earlier one's."""
        if not earlier.inputs.items() <= self.inputs.items():
            return (
                f"inputs, from the same directory: {', '.join(list(earlier.inputs)[:INPUTS_SHOWN])}"
            )
        for name, value in earlier.settings.items():
            if DESCRIPTIONS[name].shapes_records and self.settings.get(name) != value:
                return f"settings: {name} was {value!r}"
        return None

    def encode(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    @staticmethod
    def decode(data: bytes) -> "Manifest":
        """Raises `ValueError` for anything but a manifest of this or an earlier version."""
        try:
            fields = json.loads(data)
            version = fields["version"]
            if type(version) is int and version > VERSION:
                raise ValueError(f"it has version {version}: upgrade etv-beam")
            manifest = Manifest(**fields)
        except (TypeError, KeyError, RecursionError, json.JSONDecodeError, UnicodeError) as error:
            raise ValueError("it is damaged") from error
        if not manifest._is_well_formed():
            raise ValueError("it is damaged")
        unknown = {*manifest.settings} - {*DESCRIPTIONS} | {*manifest.formats} - {*FORMATS}
        if unknown:
            raise ValueError(f"it names {min(unknown)!r}, which is unknown: upgrade etv-beam")
        return manifest

    def _is_well_formed(self) -> bool:
        return (
            type(self.version) is int
            and self.version > 0
            and _holds(self.inputs, dict, str)
            and _holds(self.settings, dict, Value)
            and all(_fits(name, value) for name, value in self.settings.items())
            and _holds(self.formats, list, str)
            and _holds(self.filled_tables, list, str)
            and isinstance(self.table, str | None)
        )


def _fits(name: str, value: Value) -> bool:
    """Whether a value is text or a number, as the setting's default is."""
    default = getattr(Settings, name) if name in DESCRIPTIONS else value
    return default is None or (
        isinstance(value, str) == isinstance(default, str) and value is not None
    )


def _holds(values: Any, container: type, kind: Any) -> bool:
    items = values.values() if isinstance(values, dict) else values
    return isinstance(values, container) and all(isinstance(item, kind) for item in items)
