"""Inputs that the tests draw for themselves."""

import io

import numpy as np
import pikepdf
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from etv_beam import Page, Word
from etv_beam.imaging import geometry
from etv_beam.structure.blocks import arrange

NOTE = "Invoice number 7730\nSeven boxes of fresh lemons\nLeft at the side door"


def font(size):
    return ImageFont.truetype("DejaVuSans.ttf", size)


def draw(text, size=28, canvas=(560, 220), at=(40, 40)):
    image = Image.new("L", canvas, "white")
    ImageDraw.Draw(image).text(at, text, font=font(size), spacing=size // 2)
    return image


def encode(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def pdf(*painters, size=(300, 200), **options):
    """A page for each function, which takes a ReportLab canvas."""
    file = io.BytesIO()
    canvas = Canvas(file, size, **options)
    for paint in painters:
        paint(canvas)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def edited(data, change):
    with pikepdf.open(io.BytesIO(data)) as document:
        change(document, document.pages[0])
        document.save(file := io.BytesIO())
    return file.getvalue()


def typed(text, at=(30, 150), mode=0, colour=0):
    def paint(canvas):
        lines = canvas.beginText(*at)
        lines.setFont("Helvetica", 12, 18)
        lines.setFillGray(colour)
        lines.setTextRenderMode(mode)
        lines.textLines(text)
        canvas.drawText(lines)

    return paint


def scanned(text):
    return lambda canvas: canvas.drawImage(ImageReader(draw(text)), 0, 82, 300, 118)


def layered(*painters):
    return lambda canvas: [paint(canvas) for paint in painters]


def typeset(text, left=50, top=200, size=20):
    """Words in a fixed-pitch font, without pixels. Runs of spaces keep their width."""
    words = []
    for row, line in enumerate(text.split("\n")):
        column, y = 0, top + 1.3 * size * row
        for token in line.split(" "):
            if token:
                x = left + column * size / 2
                quad = geometry.box_quads(x, y, x + len(token) * size / 2, y + size)
                words.append(Word(token, geometry.flatten(quad), 0.9))
            column += len(token) + 1
    return words


def page_of(words, source="a.png", page=1, page_count=1, size=(1000, 1000)):
    blocks, rotation = arrange(words, *size)
    text = "\n\n".join(block.text for block in blocks)
    return Page(source, page, *size, text, blocks, page_count, rotation)


def centre(word):
    return np.reshape(word.quad, (4, 2)).mean(axis=0)


def written(format, *arguments):
    format.write(*arguments, file := io.BytesIO())
    return file.getvalue()


def text_of(reader, document):
    return "\f".join(page.text for page in reader.read(document))
