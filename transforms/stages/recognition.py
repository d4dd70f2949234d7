"""From boxes to a page's record."""

from collections.abc import Iterator

from etv_beam.engine.stages import RECOGNIZE
from etv_beam.engine.state import PageImage
from etv_beam.records.page import Page
from etv_beam.transforms.stages.base import OneFn, StepFn, count_page


class RecognizeTextFn(StepFn):
    step = RECOGNIZE
    output_type = Page

    def outputs(self, page: PageImage) -> Iterator[Page]:
        record = self.advance(page, self.settings).record
        assert record is not None
        count_page(record)
        yield record


class RecognizeText(OneFn):
    """Reads each `PageImage`'s boxes and lays them out as a `Page`."""

    fn = RecognizeTextFn
