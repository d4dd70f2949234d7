"""Transforms that add a document's text to something that the user already has."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.typehints.row_type import RowTypeConstraint
from apache_beam.typehints.schemas import named_fields_from_element_type

from etv_beam.engine.enrichment import enrich_layout
from etv_beam.engine.reader import Reader
from etv_beam.records.codec import to_dict
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import Origin, as_document_error
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.stages.base import EngineFn, OneFn, count_page, on_this_machine
from etv_beam.transforms.stages.reading import to_source
from etv_beam.transforms.storage import BeamStorage


class _ReaderFn(EngineFn):
    """Reads a whole document in one call. With no shuffle, no window or trigger can split a row."""

    def local_reader(self) -> Reader:
        return Reader(**on_this_machine(self.settings).options())


class _EnrichRowFn(_ReaderFn):
    def __init__(self, field: str, added: tuple[str, str], **options: Any) -> None:
        super().__init__(**options)
        self._field, self._added = field, added

    def outputs(self, row: Any) -> Iterator[Any]:
        with as_document_error(Origin(f"<field {self._field}>"), "read"):
            fields = dict(row if isinstance(row, Mapping) else row._asdict())
            _check_names(list(fields), self._field, self._added)
            if fields[self._field] is None:
                raise ValueError(f"the field {self._field!r} is null")
        source, reader = to_source(fields[self._field]), self.local_reader()
        with metrics.timed("enrich"), BeamStorage().fetch(source) as content:
            pages = [
                reader.read_page(content, page) for page in reader.pages_of(content, source.origin)
            ]
        metrics.count("documents")
        for page in pages:
            count_page(page)
        text_field, pages_field = self._added
        fields[text_field] = "\n\f".join(page.text for page in pages)
        if isinstance(row, Mapping):
            yield fields | {pages_field: [to_dict(page) for page in pages]}
        else:
            yield beam.Row(**fields, **{pages_field: pages})

    def failure_record(self, row: Any, failure: Failure) -> tuple[Any, Failure]:
        return row, failure

    def display_data(self) -> dict[str, str]:
        return super().display_data() | {"field": self._field}


class EnrichWithText(FallibleTransform):
    """Schema rows or dicts in; the same rows out, with their document's text and pages added.

    `field` holds a path, a URI or bytes. Each row gives one row or one failure, which is the
    pair (row, `Failure`). The other options are the fields of `Settings`.
    """

    failure_type = tuple[Any, Failure]

    def __init__(
        self,
        field: str,
        *,
        text_field: str = "text",
        pages_field: str = "pages",
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._field, self._added = field, (text_field, pages_field)

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        fn = _EnrichRowFn(self._field, self._added, **self.settings.options())
        try:
            fields = named_fields_from_element_type(pcoll.element_type)
        except (TypeError, ValueError):
            return steps.apply(pcoll, fn)  # no schema
        _check_names([name for name, _ in fields], self._field, self._added)
        fn.output_type = RowTypeConstraint.from_fields(
            [*fields, *zip(self._added, (str, Sequence[Page]), strict=True)]
        )
        return steps.apply(pcoll, fn)


def _check_names(names: list[str], field: str, added: tuple[str, str]) -> None:
    if field not in names:
        raise ValueError(f"the row has no field {field!r}")
    if taken := sorted(set(names) & set(added)):
        raise ValueError(
            f"the row already has {taken}: set text_field and pages_field to other names"
        )


class _EnrichLayoutFn(_ReaderFn):
    output_type = tuple[str, bytes]

    def outputs(self, pair: tuple[Any, Any]) -> Iterator[tuple[str, bytes]]:
        layout, document = map(to_source, pair)
        with metrics.timed("enrich"):
            enriched = enrich_layout(layout, document, self.local_reader(), BeamStorage())
        yield layout.origin.source, enriched


class EnrichLayout(OneFn):
    """Pairs of a layout JSON and its document in; (the layout's name, the filled layout) out.

    Each of the two is a path, a URI or bytes.
    """

    fn = _EnrichLayoutFn
