"""The time from the network's maps to suppressed boxes, for a photo and for a dense page."""

import timeit

import numpy as np

from etv_beam.detection.decoding import decode
from etv_beam.detection.maps import TextMaps
from etv_beam.detection.orientation import orient
from etv_beam.imaging import geometry
from etv_beam.imaging.suppression import suppress
from etv_beam.training.detector.targets import make_targets
from etv_beam.training.sample import Sample


def milliseconds(shape: tuple[int, int], rows: int, columns: int) -> float:
    y, x = np.indices((rows, columns)).reshape(2, -1) * np.array(
        [[shape[0] / rows], [shape[1] / columns]]
    )
    # Neighbours overlap a little, as real boxes do, which gives the suppression work.
    quads = geometry.box_quads(x, y, x + min(shape[1] / columns + 2, 150), y + 18)
    targets = make_targets(Sample(np.empty(shape), quads, np.zeros(len(quads), bool)))
    maps = TextMaps(**{name: target[..., :-1].copy() for name, target in targets.items()})
    maps = maps._replace(score=20 * maps.score - 10)
    assert len(suppress(decode(maps)).scores) == rows * columns
    return 1000 * float(
        np.median(timeit.repeat(lambda: suppress(orient(decode(maps))), number=1, repeat=30))
    )


if __name__ == "__main__":
    print(f"a photo of 20 words: {milliseconds((736, 1280), 5, 4):.1f} ms")
    print(f"a page of 1,000 words: {milliseconds((1280, 992), 50, 20):.1f} ms")
