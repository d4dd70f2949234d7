"""The detector as a model for `RunInference`."""

from collections.abc import Iterable, Sequence
from typing import Any

from apache_beam.ml.inference.base import ModelHandler, PredictionResult

from etv_beam.detection.detector import Detector
from etv_beam.engine.settings import Settings
from etv_beam.imaging.arrays import Pixels
from etv_beam.imaging.ink import is_print
from etv_beam.imaging.suppression import suppress
from etv_beam.transforms import metrics
from etv_beam.transforms.storage import with_local_weights

MAX_BATCH_PIXELS = 8_000_000


class EastModelHandler(ModelHandler[Pixels, PredictionResult, Detector]):
    """Takes uint8 arrays, grey or RGB. Each `inference` is a `Boxes`, with quads and scores.

    `RunInference` restamps elements and fails a batch as a whole; `DetectText` does neither.
    """

    def __init__(self, *, max_batch_pixels: int = MAX_BATCH_PIXELS, **options: Any) -> None:
        super().__init__(max_batch_weight=max_batch_pixels, element_size_fn=_pixel_count)
        self._settings = Settings(**options)

    def load_model(self) -> Detector:
        detector = with_local_weights(self._settings.detector)
        detector.load()
        return detector

    def run_inference(
        self, batch: Sequence[Pixels], model: Detector, inference_args: dict[str, Any] | None = None
    ) -> Iterable[PredictionResult]:
        for image in batch:
            if image.dtype != "uint8" or image.ndim < 2 or image.shape[2:] not in ((), (3,)):
                raise ValueError(
                    f"expected uint8 of (h, w) or (h, w, 3), not {image.dtype} of {image.shape}"
                )
        max_overlap = self._settings.max_overlap
        return [
            PredictionResult(image, suppress(model(image, is_print(image)), max_overlap))
            for image in batch
        ]

    def get_num_bytes(self, batch: Sequence[Pixels]) -> int:
        return sum(image.nbytes for image in batch)

    def get_metrics_namespace(self) -> str:
        return metrics.NAMESPACE


def _pixel_count(element: Any) -> int:
    image = element[1] if isinstance(element, tuple) else element  # under KeyedModelHandler
    return int(image.shape[0] * image.shape[1])
