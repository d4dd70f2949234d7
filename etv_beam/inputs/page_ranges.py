"""Part of a document, written as in a print dialogue: `1-3,7,10-`."""

import re

_RANGE = re.compile(r"\s*([1-9]\d{0,8})\s*(-\s*([1-9]\d{0,8})?)?\s*")


def chosen_pages(ranges: str | int | None, page_count: int) -> list[int]:
    """In order, each once, and as far as the document goes. None chooses all."""
    if ranges is None:
        return list(range(1, page_count + 1))
    chosen: set[int] = set()
    # gcloud splits a template's parameters at commas, so a plus does as well.
    for part in re.split("[,+]", str(ranges)):
        found = _RANGE.fullmatch(part)
        if not found or int(found[3] or found[1]) < int(found[1]):
            raise ValueError(f"pages must be numbers from 1 or ranges, as in 1-3,7,10-: {ranges!r}")
        last = int(found[3] or page_count) if found[2] else int(found[1])
        chosen.update(range(int(found[1]), min(last, page_count) + 1))
    return sorted(chosen)
