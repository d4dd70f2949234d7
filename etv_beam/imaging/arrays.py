"""Names for the NumPy arrays that pass between the stages."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

Pixels: TypeAlias = NDArray[Any]
"""Eight-bit values: (height, width, 3) for RGB, or (height, width) for grey."""

Quads: TypeAlias = NDArray[Any]
"""(..., 4, 2) corners as x and y, clockwise from the top left of the text as it is read.

Pixel (0, 0) covers the square from (0, 0) to (1, 1).
"""
