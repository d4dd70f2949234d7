"""What the XML and HTML formats share. Building a tree keeps users' text from becoming markup."""

import math
import re
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement

from etv_beam.records.page import Page

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """Append an element. HTML's names are spelt as Python allows: `class_`, `http_equiv`."""
    named = {
        name.rstrip("_").replace("_", "-") if name.islower() else name: legal(str(value))
        for name, value in attributes.items()
    }
    element = SubElement(parent, tag, named)
    element.text = text and legal(text)
    return element


def bounds(quad: Sequence[float], page: Page) -> tuple[int, int, int, int]:
    """The upright box around a quad, within the page: left, top, right and bottom."""
    xs = [min(max(x, 0), page.width) for x in quad[::2]]
    ys = [min(max(y, 0), page.height) for y in quad[1::2]]
    return math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))


def legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
