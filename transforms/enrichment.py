"""Transforms that add a document's text to something that the user already has."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import apache_beam as beam
from apache_beam.typehints.row_type import RowTypeConstraint

from etv_beam.engine.enrichment import enrich_layout
from etv_beam.engine.reader import Reader
from etv_beam.engine.settings import Options
from etv_beam.records.codec import to_dict
from etv_beam.records.page import Failure, Page
from etv_beam.runtime.errors import Origin, SetupError, as_document_error
from etv_beam.transforms import metrics
from etv_beam.transforms.failures import FallibleTransform, Steps
from etv_beam.transforms.rows import schema_fields
from etv_beam.transforms.stages.base import EngineFn, OneFn, count_page, on_this_machine
from etv_beam.transforms.stages.reading import to_source
from etv_beam.transforms.storage import BeamStorage


class _ReaderFn(EngineFn):
    """Reads a whole document in one call. With no shuffle, no window or trigger can split a row."""

    def local_reader(self, **options: Any) -> Reader:
        return Reader(**on_this_machine(self.settings).options() | options)


class _Columns(NamedTuple):
    """The names of the fields that are read, and of those that are added."""

    document: str
    text: str
    pages: str | None
    lang: str | None
    password: str | None

    def check(self, names: Collection[str]) -> None:
        for name in (self.document, self.lang, self.password):
            if name is not None and name not in names:
                raise ValueError(f"the row has no field {name!r}")
        if taken := [name for name in (self.text, self.pages) if name in names]:
            raise ValueError(
                f"the row already has {taken}: set text_field and pages_field to other names"
            )

    def options(self, fields: Mapping[str, Any]) -> Options:
        """Those that a row sets for itself."""
        names = {"lang": self.lang, "password": self.password}
        values = {option: fields[name] for option, name in names.items() if name is not None}
        return {option: str(value) for option, value in values.items() if value not in (None, "")}

    def kept(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if name != self.password}

    def added(self, text: Any, pages: Any) -> dict[str, Any]:
        return {self.text: text} | ({} if self.pages is None else {self.pages: pages})


class _EnrichRowFn(_ReaderFn):
    def __init__(self, columns: _Columns, **options: Any) -> None:
        super().__init__(**options)
        self._columns = columns

    def outputs(self, row: Any) -> Iterator[Any]:
        columns = self._columns
        with as_document_error(Origin(f"<field {columns.document}>"), "read"):
            fields = _fields_of(row)
            columns.check(fields)
            if fields[columns.document] is None:
                raise ValueError(f"the field {columns.document!r} is null")
        source, reader = to_source(fields[columns.document]), self.local_reader()
        if own := columns.options(fields):
            with as_document_error(source.origin, "read"):
                try:
                    reader = self.local_reader(**own)
                except SetupError as error:  # the other rows may not need that language
                    raise ValueError(str(error)) from error
        with metrics.timed("enrich"), BeamStorage().fetch(source) as content:
            pages = [
                reader.read_page(content, page) for page in reader.pages_of(content, source.origin)
            ]
        metrics.count("documents")
        for page in pages:
            count_page(page)
        text = "\n\f".join(page.text for page in pages)
        if isinstance(row, Mapping):
            yield columns.kept(fields) | columns.added(text, [to_dict(page) for page in pages])
        else:
            yield beam.Row(**columns.kept(fields), **columns.added(text, pages))

    def failure_record(self, row: Any, failure: Failure) -> tuple[Any, Failure]:
        if self._columns.password is not None:
            kept = self._columns.kept(_fields_of(row))
            row = kept if isinstance(row, Mapping) else beam.Row(**kept)
        return row, failure

    def display_data(self) -> dict[str, str]:
        return super().display_data() | {"field": self._columns.document}


def _fields_of(row: Any) -> Mapping[str, Any]:
    return row if isinstance(row, Mapping) else dict(row._asdict())


class EnrichWithText(FallibleTransform):
    """Schema rows or dicts in; the same rows out, with their document's text and pages added.

    `field` holds a path, a URI or bytes. `pages_field=None` leaves the pages out. `lang_field`
    and `password_field` hold each row's own `lang` and `password`; the password's field is left
    out of both outputs. Each row gives one row or one failure, which is the pair (row, `Failure`).
    The other options are the fields of `Settings`.
    """

    def __init__(
        self,
        field: str,
        *,
        text_field: str = "text",
        pages_field: str | None = "pages",
        lang_field: str | None = None,
        password_field: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        if text_field == pages_field:
            raise ValueError(f"text_field and pages_field are both {text_field!r}")
        self._columns = _Columns(field, text_field, pages_field, lang_field, password_field)

    def build(self, pcoll: Any, steps: Steps) -> beam.PCollection[Any]:
        fn = _EnrichRowFn(self._columns, **self.settings.options())
        steps.failure_type = tuple[Any, Failure]
        if (fields := schema_fields(pcoll.element_type)) is not None:
            self._columns.check(dict(fields))
            kept, added = self._columns.kept(dict(fields)), self._columns.added(str, Sequence[Page])
            fn.output_type = RowTypeConstraint.from_fields([*kept.items(), *added.items()])
            is_whole = self._columns.password is None
            row = pcoll.element_type if is_whole else RowTypeConstraint.from_fields([*kept.items()])
            steps.failure_type = beam.typehints.Tuple[row, Failure]
        return steps.apply(pcoll, fn)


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
