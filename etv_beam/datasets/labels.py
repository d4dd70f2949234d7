"""The label files of public data sets, each read into a list of `Label`."""

import csv
import json
import math
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Array, Quads

UNREADABLE = "###"
MIN_STRAIGHTNESS = 0.5
"""The share of its rectangle that a curved word must fill for the rectangle to stand for it."""


class Label(NamedTuple):
    quad: Quads
    text: str
    ignored: bool = False


def read_quads(path: Path) -> list[Label]:
    """ICDAR2015 and SROIE: lines of `x1,y1,...,x4,y4,text`."""

    def parse(line: str) -> Label:
        [fields] = csv.reader([line])
        text = ",".join(fields[8:]).strip()
        return Label(np.array(fields[:8], float).reshape(4, 2), text, text == UNREADABLE)

    return _parse_lines(path, parse, "x1,y1,x2,y2,x3,y3,x4,y4,text")


def label_line(quad: Quads, text: str) -> str:
    """What `read_quads` reads."""
    corners = ",".join(f"{value:.1f}" for value in quad.flat)
    return '{},"{}"\n'.format(corners, text.replace('"', '""'))


def read_polygons(path: Path) -> list[Label]:
    """Total-Text: any number of points, along the top and back along the bottom, then the text."""

    def parse(line: str) -> Label:
        match = re.fullmatch(r"((?:-?\d+,-?\d+,)+)(.*)", line)
        if not match:
            raise ValueError
        points = np.array(match[1].split(",")[:-1], np.float32).reshape(-1, 2)
        return _outlined(points, match[2], match[2] in ("#", UNREADABLE))

    return _parse_lines(path, parse, "x1,y1,...,xn,yn,text")


def read_td500(path: Path) -> list[Label]:
    """MSRA-TD500: lines of text, each a box turned about its centre."""

    def parse(line: str) -> Label:
        _, difficult, x, y, width, height, angle = map(float, line.split())
        level = geometry.box_quads(-width / 2, -height / 2, width / 2, height / 2)
        centre = np.array([x + width / 2, y + height / 2])
        return Label(geometry.rotate(level, angle) + centre, "", bool(difficult))

    return _parse_lines(path, parse, "index difficult x y width height radians")


def read_funsd(path: Path) -> list[Label]:
    """FUNSD: form fields that hold words. Words without text are marks, such as tick boxes."""
    try:
        words = [word for field in json.loads(path.read_bytes())["form"] for word in field["words"]]
        quads = [geometry.box_quads(*np.asarray_chkfinite(w["box"], float)) for w in words]
        return [
            Label(q, w["text"], not w["text"].strip()) for q, w in zip(quads, words, strict=True)
        ]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path}: expected FUNSD's JSON, with form, words, box and text"
        ) from error


def read_coco_text(path: Path) -> dict[int, tuple[str, list[Label]]]:
    """COCO-Text's one file, in version 1 or 2: the split and the labels of each image, by id."""

    def parse(word: dict[str, Any]) -> Label:
        points = np.asarray_chkfinite(word.get("mask") or word["polygon"], np.float32).reshape(
            -1, 2
        )
        is_legible = word["legibility"] == "legible" and word["language"] == "english"
        text = (is_legible and word.get("utf8_string")) or UNREADABLE
        return _outlined(points, text, text == UNREADABLE)

    try:
        content = json.loads(path.read_bytes())
        images: dict[int, tuple[str, list[Label]]] = {
            int(image["id"]): (image["set"], []) for image in content["imgs"].values()
        }
        for word in content["anns"].values():
            images[int(word["image_id"])][1].append(parse(word))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path}: expected COCO-Text's JSON, with imgs and anns") from error
    if any(split not in ("train", "val", "test") for split, _ in images.values()):
        raise ValueError(f"{path}: expected each image's set to be train, val or test")
    return images


def _outlined(points: Array, text: str, ignored: bool) -> Label:
    """The rectangle around points that run along a word's top and back along its bottom."""
    dx, dy = points[max(len(points) // 2 - 1, 0)] - points[0]
    tilt = math.radians(cv2.minAreaRect(points)[2])
    quarters = round((math.atan2(dy, dx) - tilt) / (math.pi / 2))
    quad = geometry.enclose(points, tilt + quarters * math.pi / 2)
    area = geometry.widths(quad) * geometry.heights(quad)
    return Label(quad, text, bool(ignored or cv2.contourArea(points) < MIN_STRAIGHTNESS * area))


def _parse_lines(path: Path, parse: Callable[[str], Label], expected: str) -> list[Label]:
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8: save it in that encoding") from error
    labels = []
    for number, line in enumerate(lines, start=1):
        if line.strip(", \t"):
            try:
                labels.append(parse(line.strip()))
                np.asarray_chkfinite(labels[-1].quad)
            except ValueError as error:
                raise ValueError(
                    f"{path}, line {number}: expected the fields {expected!r}"
                ) from error
    return labels
