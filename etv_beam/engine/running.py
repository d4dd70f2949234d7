"""Runs the steps within their limits. `Reader` and the DoFns both go through here."""

from dataclasses import replace
from functools import partial
from typing import Any

from etv_beam.engine import guard
from etv_beam.engine.settings import Settings
from etv_beam.engine.stages import READ, Step
from etv_beam.engine.state import PageImage
from etv_beam.inputs import documents
from etv_beam.inputs.page_ranges import chosen_pages
from etv_beam.inputs.sources import Content
from etv_beam.runtime import deadlines
from etv_beam.runtime.errors import Origin, as_document_error
from etv_beam.runtime.isolation import in_child


def find_pages(content: Content, document: Origin, settings: Settings) -> tuple[list[int], int]:
    """The numbers of the pages to read, and how many the document has."""
    with guard.guarded(READ.name, document, settings.page_timeout):
        count = guard.decode(READ.name, document, content, documents.count_pages, settings)
        if not (numbers := chosen_pages(settings.pages, count)):
            raise ValueError(f"the document ends at page {count}, before pages {settings.pages}")
        return numbers, count


def advance(page: PageImage, step: Step, settings: Settings) -> PageImage:
    """The page after one more step, or a `DocumentError`. Its steps share one time limit."""
    allowed = settings.page_timeout - page.seconds
    with guard.guarded(step.name, page.origin, allowed):
        started = deadlines.worked()
        given = page if step.sees_pixels else replace(page, pixels=None)
        work = partial(_changes, given, step, settings)
        changes = in_child(work) if settings.isolate else work()
        return replace(page, **changes, seconds=page.seconds + deadlines.worked() - started)


def _changes(page: PageImage, step: Step, settings: Settings) -> dict[str, Any]:
    """Only the fields that the step replaced, so that a child never sends pixels back again."""
    before = vars(page)
    with as_document_error(page.origin, step.name):
        for stage in step.stages:
            page = stage(page, settings)
    return {name: value for name, value in vars(page).items() if value is not before[name]}
