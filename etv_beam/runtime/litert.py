"""Loads LiteRT models."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from etv_beam.runtime.errors import SetupError

STANDARD_ERROR = 2
GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate"

_redirecting = threading.Lock()
_has_greeted = threading.Event()


def load_runner(file: str, signature: str | None = None) -> Callable[..., dict[str, Any]]:
    """A function of the model, on an interpreter of its own. One thread may call it at a time."""
    runner = _signature(file, signature)

    def run(**inputs: Any) -> dict[str, Any]:
        with nullcontext() if _has_greeted.is_set() else _without_greeting():
            return dict(runner(**inputs))

    return run


def input_shape(file: str, signature: str, name: str) -> list[int]:
    return list(_signature(file, signature).get_input_details()[name]["shape"])


def _signature(file: str, name: str | None) -> Any:
    from ai_edge_litert.interpreter import Interpreter

    try:
        return Interpreter(file, num_threads=1).get_signature_runner(name)
    except ValueError as error:
        raise SetupError(f"{file} is not a LiteRT model: {error}") from error


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT prints it at a process's first run, with no switch. Other lines are passed on."""
    with _redirecting, tempfile.TemporaryFile() as held, open(os.dup(STANDARD_ERROR), "wb") as real:
        os.dup2(held.fileno(), STANDARD_ERROR)
        try:
            yield
        finally:
            os.dup2(real.fileno(), STANDARD_ERROR)
            _has_greeted.set()
            held.seek(0)
            real.writelines(line for line in held if not line.startswith(GREETING))
