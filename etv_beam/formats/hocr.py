"""hOCR 1.2, as XHTML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, indent, tostring

from etv_beam import __version__
from etv_beam.formats.document import Document
from etv_beam.formats.markup import add, bounds, legal
from etv_beam.records.page import Page

AREA_CLASSES = {"header": "ocr_header", "footer": "ocr_footer"}
CAPABILITIES = "ocr_page ocr_carea ocr_header ocr_footer ocr_par ocr_line ocrx_word ocrp_wconf"


def render(document: Document) -> bytes:
    html = Element("html", xmlns="http://www.w3.org/1999/xhtml")
    head = add(html, "head")
    add(head, "meta", http_equiv="Content-Type", content="text/html; charset=utf-8")
    add(head, "title", document.source)
    add(head, "meta", name="ocr-system", content=f"etv-beam {__version__}")
    add(head, "meta", name="ocr-capabilities", content=CAPABILITIES)
    add(head, "meta", name="ocr-number-of-pages", content=document.page_count)
    body = add(html, "body")
    for number, page in document:
        if isinstance(page, str):
            _add_sheet(body, number, "bbox 0 0 0 0").set("data-error", legal(page))
        else:
            resolution = f"; scan_res {page.dpi:.0f} {page.dpi:.0f}" if page.dpi else ""
            _add_blocks(
                _add_sheet(body, number, f"bbox 0 0 {page.width} {page.height}{resolution}"), page
            )
    indent(html, " ")
    return f"<!DOCTYPE html>\n{tostring(html, 'unicode')}\n".encode()


def _add_sheet(body: Element, number: int, properties: str) -> Element:
    # The space keeps an empty page from being written as <div/>, which HTML does not close.
    return add(
        body,
        "div",
        " ",
        class_="ocr_page",
        id=f"page_{number}",
        title=f"{properties}; ppageno {number - 1}",
    )


def _add_blocks(sheet: Element, page: Page) -> None:
    def bbox(quad: Sequence[float]) -> str:
        return "bbox {} {} {} {}".format(*bounds(quad, page))

    angle = f"; textangle {-round(page.rotation) % 360}" if abs(page.rotation) > 45 else ""
    for block in (block for block in page.blocks if block.text):
        area = add(
            sheet, "div", class_=AREA_CLASSES.get(block.role, "ocr_carea"), title=bbox(block.quad)
        )
        paragraph = add(area, "p", class_="ocr_par", title=bbox(block.quad))
        for line in (line for line in block.lines if line.text):
            span = add(paragraph, "span", class_="ocr_line", title=bbox(line.quad) + angle)
            for word in (word for word in line.words if word.text):
                title = f"{bbox(word.quad)}; x_wconf {round(100 * word.confidence)}"
                add(span, "span", word.text, class_="ocrx_word", title=title)
