"""hOCR 1.2, as XHTML."""

from collections.abc import Sequence
from typing import IO
from xml.etree.ElementTree import Element

from etv_beam import __version__
from etv_beam.formats.document import Document, shown_blocks
from etv_beam.formats.markup import add, bounds, make, write_tree
from etv_beam.records.page import Page
from etv_beam.records.roles import Role

AREA_CLASSES: dict[str, str] = {
    Role.HEADER: "ocr_header",
    Role.FOOTER: "ocr_footer",
    Role.TABLE: "ocr_table",
    Role.FIGURE: "ocr_image",
}
"""Of what stands outside the flow of the text. Any other block is an `ocr_carea`."""
LOGICAL_CLASSES: dict[str, str] = {
    Role.TITLE: "ocr_title",
    Role.CAPTION: "ocr_caption",
    Role.FORMULA: "ocr_display",
}
"""Of an element within the area."""
CAPABILITIES = " ".join(
    [
        "ocr_page ocr_carea ocr_par ocr_line ocrx_word ocrp_wconf",
        *AREA_CLASSES.values(),
        *LOGICAL_CLASSES.values(),
    ]
)


def write(document: Document, file: IO[bytes]) -> None:
    html = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = add(html, "head")
    add(head, "meta", http_equiv="Content-Type", content="text/html; charset=utf-8")
    add(head, "title", document.source)
    add(head, "meta", name="ocr-system", content=f"etv-beam {__version__}")
    add(head, "meta", name="ocr-capabilities", content=CAPABILITIES)
    add(head, "meta", name="ocr-number-of-pages", content=len(document.numbers))
    file.write(b"<!DOCTYPE html>\n")
    write_tree(html, add(html, "body"), (_sheet(*entry) for entry in document), file)


def _sheet(number: int, page: Page | str) -> Element:
    def div(properties: str, **more: str) -> Element:
        title = f"{properties}; ppageno {number - 1}"
        # The space keeps an empty page from being written as <div/>, which HTML does not close.
        return make("div", " ", class_="ocr_page", id=f"page_{number}", title=title, **more)

    if isinstance(page, str):
        return div("bbox 0 0 0 0", data_error=page)
    resolution = f"; scan_res {page.dpi:.0f} {page.dpi:.0f}" if page.dpi else ""
    sheet = div(f"bbox 0 0 {page.width} {page.height}{resolution}")
    _add_blocks(sheet, page)
    return sheet


def _add_blocks(sheet: Element, page: Page) -> None:
    def bbox(quad: Sequence[float]) -> str:
        return "bbox {} {} {} {}".format(*bounds(quad, page))

    angle = f"; textangle {-round(page.rotation) % 360}" if abs(page.rotation) > 45 else ""
    for block in shown_blocks(page):
        kind = AREA_CLASSES.get(block.role, "ocr_carea")
        area = add(sheet, "div", " ", class_=kind, title=bbox(block.quad), data_role=block.role)
        if block.level:
            area.set("data-level", str(block.level))
        if not block.text:
            continue
        if block.role in LOGICAL_CLASSES:
            area = add(area, "div", class_=LOGICAL_CLASSES[block.role], title=bbox(block.quad))
        paragraph = add(area, "p", class_="ocr_par", title=bbox(block.quad))
        for line in (line for line in block.lines if line.text):
            span = add(paragraph, "span", class_="ocr_line", title=bbox(line.quad) + angle)
            for word in (word for word in line.words if word.text):
                title = f"{bbox(word.quad)}; x_wconf {round(100 * word.confidence)}"
                add(span, "span", word.text, class_="ocrx_word", title=title)
