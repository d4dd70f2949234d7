"""FUNSD's links from questions to their answers."""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from etv_beam.imaging import geometry
from etv_beam.imaging.arrays import Quads


class Link(NamedTuple):
    question: str
    answer: str
    quad: Quads
    """The answer's."""


def read_links(path: Path) -> list[Link]:
    try:
        linked = [one for one in json.loads(path.read_bytes())["form"] if one.get("linking")]
        entities = {entity["id"]: entity for entity in linked}
        # Each link is listed at both of its ends.
        ids = {(start, end) for entity in linked for start, end in entity["linking"]}
        links = [
            Link(question["text"], answer["text"], _quad(answer["box"]))
            for question, answer in ((entities[start], entities[end]) for start, end in sorted(ids))
            if (question["label"], answer["label"]) == ("question", "answer")
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path}: expected FUNSD's JSON, with form, id, label, text, box and linking"
        ) from error
    return links


def _quad(box: list[float]) -> Quads:
    return geometry.box_quads(*np.asarray_chkfinite(box, float))
