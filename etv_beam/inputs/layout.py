"""MinerU's layout JSON: a list of pages, each with its regions and spans of text.

Up to MinerU 2, a detection has a `category_id` and a `poly`. In 3, it has a `label` and a `bbox`.
"""

import json
from typing import Any, TypeAlias

Entry: TypeAlias = dict[str, Any]
Layout: TypeAlias = list[Entry]

TEXT_SPAN = 15
TEXT_SPAN_LABEL = "ocr_text"
ORIGIN = "the model.json of MinerU 1 to 3, from its pipeline backend"
MAX_NUMBER = 2**31


def load(data: bytes) -> Layout:
    """Check the fields that we use. All others stay as they are."""
    try:
        # Real files have raw line breaks inside their strings.
        layout: Layout = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the layout is not JSON in Unicode: {error}") from error
    if not isinstance(layout, list):
        raise ValueError(f"the layout must be a list of pages, as in {ORIGIN}")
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
            " layout_dets that each have a category_id and a poly of eight numbers, or a label"
            f" and a bbox of four, as in {ORIGIN}"
        )
    return layout


def dump(layout: Layout | Entry) -> bytes:
    return json.dumps(layout, ensure_ascii=False).encode(errors="backslashreplace")


def text_spans(entry: Entry) -> list[Entry]:
    return [
        detection
        for detection in entry["layout_dets"]
        if detection.get("category_id") == TEXT_SPAN or detection.get("label") == TEXT_SPAN_LABEL
    ]


def quad_of(detection: object) -> list[float]:
    """Empty for anything but a detection."""
    match detection:
        case {"category_id": int() | float(), "poly": [*poly]}:
            return poly
        case {"label": str(), "bbox": [left, top, right, bottom]}:
            return [left, top, right, top, right, bottom, left, bottom]
    return []


def _is_detection(detection: object) -> bool:
    quad = quad_of(detection)
    return len(quad) == 8 and all(map(_is_number, quad))


def _is_number(value: object) -> bool:
    """Python's JSON also has NaN, infinities, and whole numbers too large for a float."""
    return isinstance(value, int | float) and abs(value) < MAX_NUMBER
