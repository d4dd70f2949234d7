"""Loads LiteRT models."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from etv_beam.runtime.errors import SetupError

STANDARD_ERROR = 2
GREETING = b"INFO: Created TensorFlow Lite XNNPACK delegate"

_redirecting = threading.Lock()


def load_runner(file: str, signature: str | None = None) -> Callable[..., dict[str, Any]]:
    """A function of the model, on an interpreter of its own. One thread may call it at a time."""
    from ai_edge_litert.interpreter import Interpreter

    try:
        with _without_greeting():
            interpreter = Interpreter(file, num_threads=1)
            interpreter.allocate_tensors()
        runner: Callable[..., dict[str, Any]] = interpreter.get_signature_runner(signature)
    except ValueError as error:
        raise SetupError(f"{file} is not a LiteRT model of the right kind: {error}") from error
    return runner


@contextmanager
def _without_greeting() -> Iterator[None]:
    """LiteRT prints it from C, and has no switch. What else is printed meanwhile is passed on."""
    with _redirecting, tempfile.TemporaryFile() as held, open(os.dup(STANDARD_ERROR), "wb") as real:
        os.dup2(held.fileno(), STANDARD_ERROR)
        try:
            yield
        finally:
            os.dup2(real.fileno(), STANDARD_ERROR)
            held.seek(0)
            real.writelines(line for line in held if not line.startswith(GREETING))
