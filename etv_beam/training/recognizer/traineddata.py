"""Writes the Keras recogniser in Tesseract's own int8 format."""

import struct
from collections.abc import Iterable
from typing import NamedTuple

import keras
import numpy as np

from etv_beam import __version__
from etv_beam.imaging.arrays import Array
from etv_beam.imaging.crops import CONTEXT_HEIGHT
from etv_beam.text.alphabet import ALPHABET, BLANK, CLASSES
from etv_beam.training.recognizer import dictionary
from etv_beam.training.recognizer.network import CEILING, folded

# Places in a .traineddata file's table of contents.
ENTRIES = 24
LSTM, PUNCTUATION, WORDS, NUMBERS, UNICHARSET, RECODER, VERSION = range(17, ENTRIES)
INT8_WEIGHTS = 1 | 128  # with their scales as doubles
INT8_AND_RECODED = 1 | 64
SPACE_PENALTY = 1.5
"""Off its logit, or the search would break a name into words of the dictionary."""


class _Layer(NamedTuple):
    inputs: int
    outputs: int
    data: bytes


def to_traineddata(model: keras.Model, words: Iterable[str]) -> bytes:
    stem, stem_bias = folded(model, "stem")
    letters, letters_bias = folded(model, "letters")
    # A 6x6 layer of stride 2 is a 3x3 layer over cells of 2x2 pixels.
    stem = stem.reshape(3, 2, 3, 2, -1).transpose(0, 2, 3, 1, 4).reshape(3, 3, 4, -1) / CEILING
    # Tesseract has a first and a last row too, which saw its padding. Regrouping drops the last.
    letters = np.pad(letters, ((1, 0), (0, 0), (0, 0), (0, 0)))
    rows, _, depth, width = letters.shape
    letters = letters.transpose(1, 0, 2, 3).reshape(1, 3, rows * depth, width)
    forward, backward = _lstm(model, "forward"), _lstm(model, "backward")
    classes, classes_bias = model.get_layer("classes").get_weights()
    classes_bias[CLASSES.index(" ")] -= SPACE_PENALTY
    network = _stack(
        "Series",
        _layer("Input", CONTEXT_HEIGHT, 1, struct.pack("<5i", 1, CONTEXT_HEIGHT, 0, 1, 0)),
        _regroup("Reconfig", 1, across=2, down=2),
        *_convolution(stem, stem_bias),
        _regroup("Maxpool", stem.shape[-1], across=2, down=2),
        *_convolution(*folded(model, "strokes")),
        *_convolution(*folded(model, "shapes")),
        _regroup("Maxpool", depth, across=1, down=2),
        _regroup("Reconfig", depth, across=1, down=rows),
        *_convolution(letters, letters_bias),
        *_convolution(*folded(model, "pairs")),
        _stack(
            "ParBidiLSTM", forward, _stack("RTLReversed", backward), outputs=2 * forward.outputs
        ),
        _dense("Softmax", classes, classes_bias),
    )
    training_state = struct.pack("<4i3f", INT8_AND_RECODED, 0, 0, BLANK, 0, 0, 0)
    codes = b"".join(struct.pack("<b2i", 1, 1, code) for code in range(len(CLASSES)))
    unicharset = _unicharset()
    return _archive(
        {
            LSTM: network.data + _string("etv-beam") + training_state,
            PUNCTUATION: dictionary.to_dawg(dictionary.PUNCTUATION, unicharset),
            WORDS: dictionary.to_dawg(words, unicharset),
            NUMBERS: dictionary.to_dawg(dictionary.NUMBERS, unicharset),
            UNICHARSET: unicharset,
            RECODER: struct.pack("<I", len(CLASSES)) + codes,
            VERSION: f"etv-beam {__version__}".encode(),
        }
    )


def _convolution(kernel: Array, bias: Array) -> list[_Layer]:
    """Tesseract stacks a neighbourhood, column by column, and applies a dense layer to it."""
    height, width, depth, filters = kernel.shape
    # Stacking the rows first leaves Tesseract a third of the padding to draw noise for.
    rows = _layer("Convolve", depth, height * depth, struct.pack("<2i", 0, height // 2))
    columns = _layer(
        "Convolve", rows.outputs, width * rows.outputs, struct.pack("<2i", width // 2, 0)
    )
    dense = _dense("Relu", kernel.transpose(1, 0, 2, 3).reshape(-1, filters), bias)
    return [rows, columns, dense] if height > 1 else [columns, dense]


def _lstm(model: keras.Model, name: str) -> _Layer:
    kernel, bias = model.get_layer(f"{name}_gates").get_weights()
    [recurrent] = model.get_layer(name).get_weights()
    weights = np.concatenate([kernel * CEILING, recurrent])
    entry, forget, cell, output = map(_matrix, np.split(weights, 4, axis=1), np.split(bias, 4))
    return _layer(
        "LSTM",
        len(kernel),
        len(recurrent),
        struct.pack("<i", len(weights)) + cell + entry + forget + output,
    )


def _dense(kind: str, kernel: Array, bias: Array) -> _Layer:
    return _layer(kind, len(kernel), len(bias), _matrix(kernel, bias))


def _regroup(kind: str, depth: int, across: int, down: int) -> _Layer:
    outputs = depth if kind == "Maxpool" else depth * across * down
    return _layer(kind, depth, outputs, struct.pack("<2i", across, down))


def _stack(kind: str, *parts: _Layer, outputs: int | None = None) -> _Layer:
    data = struct.pack("<I", len(parts)) + b"".join(part.data for part in parts)
    return _layer(kind, parts[0].inputs, outputs or parts[-1].outputs, data)


def _layer(kind: str, inputs: int, outputs: int, data: bytes) -> _Layer:
    header = (
        b"\0" + _string(kind) + struct.pack("<2b4i", 0, 0, 0, inputs, outputs, 0) + _string(kind)
    )
    return _Layer(inputs, outputs, header + data)


def _matrix(kernel: Array, bias: Array) -> bytes:
    """A row for each output, with its bias last and a scale of its own."""
    rows = np.column_stack([kernel.T, bias]).astype("<f8")
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-9) / 127
    values = np.rint(rows / scales[:, None]).astype(np.int8)
    header = struct.pack("<B2Ib", INT8_WEIGHTS, *rows.shape, 0)
    return bytes(header + values.tobytes() + struct.pack("<I", len(scales)) + scales.tobytes())


def _unicharset() -> bytes:
    lines = [str(len(CLASSES)), "NULL 0 Common 0", "Joined 7 Latin 1", "|Broken|0|1 f Common 2"]
    for code, letter in enumerate(ALPHABET, start=len(CLASSES) - len(ALPHABET)):
        kinds = (
            letter.isalpha(),
            letter.islower(),
            letter.isupper(),
            letter.isdigit(),
            not letter.isalnum(),
        )
        flags = sum(is_kind << bit for bit, is_kind in enumerate(kinds))
        lines.append(f"{letter} {flags:x} {'Latin' if letter.isalpha() else 'Common'} {code}")
    return "".join(f"{line}\n" for line in lines).encode()


def _string(text: str) -> bytes:
    return struct.pack("<I", len(text)) + text.encode()


def _archive(entries: dict[int, bytes]) -> bytes:
    offsets, body = [-1] * ENTRIES, b""
    for place, data in sorted(entries.items()):
        offsets[place] = struct.calcsize(f"<i{ENTRIES}q") + len(body)
        body += data
    return struct.pack(f"<i{ENTRIES}q", ENTRIES, *offsets) + body
