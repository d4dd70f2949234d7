"""MinerU's layout JSON: a list of pages, each with its regions and spans of text."""

import json
from typing import Any, TypeAlias

Entry: TypeAlias = dict[str, Any]
Layout: TypeAlias = list[Entry]

TEXT_SPAN = 15
MAX_NUMBER = 2**31


def load(data: bytes) -> Layout:
    """Check the fields that we use. All others stay as they are."""
    try:
        # Real files have raw line breaks inside their strings.
        layout: Layout = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the layout is not JSON in Unicode: {error}") from error
    if not isinstance(layout, list):
        raise ValueError("the layout must be a list of pages")
    for index, page in enumerate(layout):
        match page:
            case {
                "layout_dets": [*detections],
                "page_info": {"page_no": number, "width": width, "height": height},
            } if all(map(_is_number, (number, width, height))) and all(
                map(_is_detection, detections)
            ):
                continue
        raise ValueError(
            f"entry {index} of the layout needs page_info with page_no, width and height, and"
            " layout_dets that each have a category_id and a poly of eight numbers"
        )
    return layout


def dump(layout: Layout | Entry) -> bytes:
    return json.dumps(layout, ensure_ascii=False).encode(errors="backslashreplace")


def _is_detection(detection: object) -> bool:
    match detection:
        case {"category_id": int() | float(), "poly": [*poly]}:
            return len(poly) == 8 and all(map(_is_number, poly))
    return False


def _is_number(value: object) -> bool:
    """Python's JSON also has NaN, infinities, and whole numbers too large for a float."""
    return isinstance(value, int | float) and abs(value) < MAX_NUMBER
