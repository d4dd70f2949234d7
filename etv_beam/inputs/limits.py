"""The largest inputs that are read. Each is checked before the memory for it is taken."""

from etv_beam.runtime.child import allow_memory
from etv_beam.runtime.errors import LimitError

MAX_BYTES = 2 * 2**30
MAX_PAGES = 20_000
MAX_PIXELS = 600_000_000
"""An A0 drawing scanned at 600 DPI has 558 million."""
BYTES_A_PIXEL = 24
"""The most that decoding takes, as with JPEG 2000."""


def check(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise LimitError(f"{amount:,.0f} {unit} is past the limit of {limit:,} {unit}")


def admit_pixels(count: float) -> None:
    """Refuse an image that is too large, and let the process grow for one that is not."""
    check(count, MAX_PIXELS, "pixels")
    allow_memory(BYTES_A_PIXEL * count)
