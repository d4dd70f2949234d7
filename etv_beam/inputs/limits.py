"""The largest inputs that are read. Each is checked before the memory for it is taken."""

from etv_beam.runtime.errors import LimitError

MAX_BYTES = 2 * 2**30
MAX_PAGES = 20_000
MAX_PIXELS = 600_000_000
"""An A0 drawing scanned at 600 DPI has 558 million."""


def check(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise LimitError(f"{amount:,.0f} {unit} is past the limit of {limit:,} {unit}")
