"""One of PDFium's functions for each of a page's characters or objects, with no Python between.

PDFium has no bulk calls, and ctypes spends three times as long on checking a call's arguments
as on making it. So these take only `int` and `c_void_p`, which need no conversion.
"""

import ctypes
from collections import deque
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np

from etv_beam.imaging.arrays import Array

CALLS_AT_ONCE = 1024


def pointer(handle: Any) -> ctypes.c_void_p:
    return ctypes.cast(handle, ctypes.c_void_p)


def results(function: Any, *arguments: Iterable[Any]) -> list[Any]:
    """As `map` would give them. A pointer comes as its address, or as None."""
    return list(map(_unchecked(pointer(function).value, function.restype), *arguments))


def of_objects(function: Any, addresses: Iterable[int | None], *more: Any) -> list[Any]:
    """`function(object, *more)` for each object."""
    return results(function, map(ctypes.c_void_p, addresses), *map(repeat, more))


def outputs(function: Any, items: Sequence[Any], *handles: ctypes.c_void_p) -> Array:
    """A row of the numbers that `function(*handles, item, ...)` writes through its pointers."""
    call = _unchecked(pointer(function).value, None)
    kinds = function.argtypes[len(handles) + 1 :]
    rows, pointers = _scratch(kinds[0]._type_, len(kinds))
    found = np.empty((len(items), rows.shape[1]))
    for start in range(0, len(items), CALLS_AT_ONCE):
        some = items[start : start + CALLS_AT_ONCE]
        rows.fill(0)  # a call that fails writes nothing
        deque(map(call, *map(repeat, handles), some, *pointers), maxlen=0)
        found[start : start + len(some)] = rows[: len(some)]
    return found


@cache
def _unchecked(address: int, result: Any) -> Any:
    is_pointer = hasattr(result, "contents")
    function = ctypes.PYFUNCTYPE(ctypes.c_void_p if is_pointer else result)(address)
    function.argtypes = None  # type: ignore[assignment]
    return function


@cache
def _scratch(kind: Any, count: int) -> tuple[Array, list[list[Any]]]:
    """Rows of `count` numbers or structures, and for each column the pointers into it."""
    memory, size = (kind * count * CALLS_AT_ONCE)(), ctypes.sizeof(kind)
    number = kind._fields_[0][1] if issubclass(kind, ctypes.Structure) else kind
    pointers = [
        [ctypes.byref(memory, (row * count + column) * size) for row in range(CALLS_AT_ONCE)]
        for column in range(count)
    ]
    return np.frombuffer(memory, number).reshape(CALLS_AT_ONCE, -1), pointers
