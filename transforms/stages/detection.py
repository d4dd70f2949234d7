"""Finding the words' boxes."""

from collections.abc import Iterator

from etv_beam.engine.stages import DETECT, SUPPRESS
from etv_beam.engine.state import PageImage
from etv_beam.transforms.stages.base import OneFn, StepFn, on_this_machine


class DetectTextFn(StepFn):
    step = DETECT

    def outputs(self, page: PageImage) -> Iterator[PageImage]:
        yield self.advance(page, on_this_machine(self.settings))


class DetectText(OneFn):
    """Adds the detector's boxes to each `PageImage`."""

    fn = DetectTextFn


class SuppressOverlapsFn(StepFn):
    step = SUPPRESS


class SuppressOverlaps(OneFn):
    """Drops each box that shares over `max_overlap` of the smaller area with a better one."""

    fn = SuppressOverlapsFn
