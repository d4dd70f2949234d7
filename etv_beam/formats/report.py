"""An HTML report that opens from disk: each page's boxes over its image, its text, and search."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from importlib.resources import files
from xml.etree.ElementTree import Element, tostring

import cv2

from etv_beam.formats.markup import add
from etv_beam.imaging.arrays import Pixels
from etv_beam.inputs.loading import render_page
from etv_beam.inputs.sources import Content
from etv_beam.records.page import Failure, Page, words_of

PAGES_PER_FILE = 500
IMAGE_FOLDER = "report-images"
PREVIEW_SIDE = 1400
PREVIEW_QUALITY = 80
DOUBTFUL = 0.6
POLICY = "default-src 'none'; img-src 'self' file: data:; style-src 'unsafe-inline'"


def file_name(part: int) -> str:
    return f"report-from-page-{part * PAGES_PER_FILE + 1}.html" if part else "report.html"


def preview_of(content: Content, number: int) -> bytes:
    """It opens the document, so it must run in a child process."""
    return preview(render_page(content, number))


def preview(pixels: Pixels) -> bytes:
    """A page's image as a JPEG of a size for the screen."""
    if (scale := PREVIEW_SIDE / max(pixels.shape)) < 1:
        size = [max(round(side * scale), 1) for side in pixels.shape[1::-1]]
        pixels = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    bgr = pixels if pixels.ndim == 2 else pixels[..., ::-1]
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1].tobytes()


def section(page: Page, image: str | None) -> str:
    """One page's part of the report. `image` is the relative address of its preview."""
    root = Element("section")
    heading = add(root, "h2", page.source)
    add(heading, "small", f"page {page.page} of {page.page_count}")
    figure = add(root, "figure", style=f"--shape:{page.width / page.height:.5f}")
    if image:
        add(figure, "img", src=image, alt="", loading="lazy")
    drawing = add(figure, "svg", viewBox=f"0 0 {page.width} {page.height}")
    for word in words_of(page):
        points = " ".join(f"{number:.0f}" for number in word.quad)
        box = add(
            drawing, "polygon", points=points, class_="doubtful" * (word.confidence < DOUBTFUL)
        )
        add(box, "title", f"{word.text} ({word.confidence:.0%})" if word.text else "not read")
    text = add(
        root, "div", None if page.text else "No text", class_="text" if page.text else "text empty"
    )
    for block in (block for block in page.blocks if block.text):
        add(text, "p", block.text, class_=block.role, dir="auto")
    return tostring(root, "unicode", method="html")


def render(sections: Iterable[str], failures: Sequence[Failure], page_count: int) -> bytes:
    """One file of the report, which has `page_count` pages in all its files together."""
    style, script = (
        files(__package__).joinpath(f"report.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"{POLICY}; script-src 'sha256-{digest}'"
    html = Element("html", lang="en")
    head = add(html, "head")
    add(head, "meta", charset="utf-8")
    add(head, "meta", name="viewport", content="width=device-width")
    add(head, "meta", http_equiv="Content-Security-Policy", content=policy)
    add(head, "title", "etv-beam report")
    add(head, "style", style)
    body = add(html, "body")
    header = add(body, "header")
    add(header, "h1", f"Pages read: {page_count:,}. Failures: {len(failures):,}.")
    add(
        header,
        "input",
        type="search",
        placeholder="Search text and file names",
        aria_label="Search",
    )
    add(header, "output")
    if page_count > PAGES_PER_FILE:
        links = add(header, "nav")
        for part, first in enumerate(range(0, page_count, PAGES_PER_FILE)):
            add(
                links,
                "a",
                f"{first + 1} to {min(first + PAGES_PER_FILE, page_count)}",
                href=file_name(part),
            )
    if failures:
        table = add(body, "table")
        add(table, "caption", "Failures")
        rows = [(f.source, str(f.page or "all"), f.stage, f.message) for f in failures]
        for tag, cells in [
            ("th", ("Source", "Page", "Stage", "Cause")),
            *(("td", row) for row in rows),
        ]:
            row = add(table, "tr")
            for cell in cells:
                add(row, tag, cell)
    add(body, "main")
    add(body, "script", script)
    before, _, after = tostring(html, "unicode", method="html").rpartition("</main>")
    return "".join(["<!DOCTYPE html>\n", before, *sections, "</main>", after]).encode()
