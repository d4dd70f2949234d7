"""What the XML and HTML formats share. Building a tree keeps users' text from becoming markup."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import IO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from etv_beam.records.page import Page

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def make(tag: str, text: str | None = None, **attributes: object) -> Element:
    """HTML's names are spelt as Python allows: `class_`, `http_equiv`."""
    named = {
        name.rstrip("_").replace("_", "-") if name.islower() else name: legal(str(value))
        for name, value in attributes.items()
    }
    element = Element(tag, named)
    element.text = text and legal(text)
    return element


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    parent.append(element := make(tag, text, **attributes))
    return element


def write_tree(
    root: Element, parent: Element, children: Iterable[Element], file: IO[bytes]
) -> None:
    """Write `root`, with `children` in its child `parent`, holding one of them at a time."""
    gap = tostring(SubElement(parent, "children"), "unicode")
    indent(root, " ")
    before, after = tostring(root, "unicode").split(gap)
    file.write(before.rstrip().encode())
    for child in children:
        indent(child, " ", level=2)
        file.write(f"\n  {tostring(child, 'unicode')}".encode())
    file.write(f"{after}\n".encode())


def bounds(quad: Sequence[float], page: Page) -> tuple[int, int, int, int]:
    """The upright box around a quad, within the page: left, top, right and bottom."""
    xs = [min(max(x, 0), page.width) for x in quad[::2]]
    ys = [min(max(y, 0), page.height) for y in quad[1::2]]
    return math.floor(min(xs)), math.floor(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))


def legal(text: str) -> str:
    return _NOT_XML.sub("\ufffd", text)
