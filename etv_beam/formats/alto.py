"""ALTO 4."""

from collections.abc import Sequence
from typing import IO, Any
from xml.etree.ElementTree import Element

from etv_beam import __version__
from etv_beam.formats.document import Document, shown_blocks
from etv_beam.formats.markup import add, bounds, legal, make, write_tree
from etv_beam.records.page import Page
from etv_beam.records.roles import Role

COMPOSED = (Role.TABLE, Role.FIGURE)


def write(document: Document, file: IO[bytes]) -> None:
    alto = Element("alto", xmlns="http://www.loc.gov/standards/alto/ns-v4#")
    description = add(alto, "Description")
    add(description, "MeasurementUnit", "pixel")
    add(add(description, "sourceImageInformation"), "fileName", document.source)
    software = add(add(description, "Processing", ID="ocr"), "processingSoftware")
    add(software, "softwareName", "etv-beam")
    add(software, "softwareVersion", __version__)
    tags = add(alto, "Tags")
    for role in Role:
        add(tags, "LayoutTag", ID=role, LABEL=role)
    file.write(b"<?xml version='1.0' encoding='UTF-8'?>\n")
    write_tree(alto, add(alto, "Layout"), (_sheet(*entry) for entry in document), file)


def _sheet(number: int, page: Page | str) -> Element:
    sheet = make("Page", ID=f"page_{number}", PHYSICAL_IMG_NR=number)
    if isinstance(page, str):
        sheet.attrib.update(QUALITY="Missing", QUALITY_DETAIL=legal(page))
    else:
        sheet.attrib.update(WIDTH=str(page.width), HEIGHT=str(page.height))
        _add_blocks(sheet, page)
    return sheet


def _add_blocks(sheet: Element, page: Page) -> None:
    def box(quad: Sequence[float]) -> dict[str, Any]:
        left, top, right, bottom = bounds(quad, page)
        return {"HPOS": left, "VPOS": top, "WIDTH": right - left, "HEIGHT": bottom - top}

    space = add(sheet, "PrintSpace", HPOS=0, VPOS=0, WIDTH=page.width, HEIGHT=page.height)
    for index, block in enumerate(shown_blocks(page)):
        name, parent = f"page_{page.page}_block_{index + 1}", space
        tagged = {"TAGREFS": block.role, **box(block.quad)}
        if block.role in COMPOSED:
            parent = add(space, "ComposedBlock", ID=f"{name}_whole", TYPE=block.role, **tagged)
        if block.role == Role.FIGURE:
            add(parent, "Illustration", ID=f"{name}_picture", **tagged)
        if not block.text:
            continue
        text_block = add(parent, "TextBlock", ID=name, **tagged)
        for line in (line for line in block.lines if line.text):
            text_line = add(text_block, "TextLine", **box(line.quad))
            for word in (word for word in line.words if word.text):
                if len(text_line):
                    add(text_line, "SP")
                add(text_line, "String", CONTENT=word.text, WC=word.confidence, **box(word.quad))
