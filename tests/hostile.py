"""Files that make a decoder hang, crash or fill the memory."""

import io

import pikepdf
from pikepdf import Dictionary, Name
from PIL import Image

from tests.drawing import encode, layered, pdf, typed

FATAL_SIZE = (13, 13)
# No file is known to crash today's decoders, so this plants such a bug in every Python process
# that finds it as `sitecustomize`.
PLANTED_BUG = f"""
import ctypes
from PIL.PngImagePlugin import PngImageFile

load_end = PngImageFile.load_end
PngImageFile.load_end = lambda im: ctypes.string_at(0) if im.size == {FATAL_SIZE} else load_end(im)
"""


def crashing():
    return encode(Image.new("L", FATAL_SIZE))


def hanging():
    """Twenty thousand translucent fills of the whole page."""
    document = pikepdf.new()
    faint = Dictionary(ExtGState=Dictionary(G=Dictionary(ca=0.01, BM=Name.Hue)))
    return _saved(
        document, b"/G gs 1 0 0 rg " + b"0 0 m 612 1 l 611 792 l 1 791 l f " * 20_000, faint
    )


def exhausting():
    """Forms that each draw the next ten times: a million million lines in a few kilobytes."""
    document = pikepdf.new()
    content, resources = b"0 0 m 9 9 l S " * 100, Dictionary()
    for _ in range(10):
        form = document.make_stream(
            content, Subtype=Name.Form, BBox=[0, 0, 9, 9], Resources=resources
        )
        content, resources = b"/X Do " * 10, Dictionary(XObject=Dictionary(X=form))
    return _saved(document, content, resources)


def piled():
    """A text layer that is quick to read, but whose words all touch one another."""
    return pdf(layered(*(typed(f"{n} of {n}", at=(30 + n % 7, 150 + n % 3)) for n in range(4000))))


def _saved(document, content, resources):
    page = document.add_blank_page()
    page.Contents, page.Resources = document.make_stream(content), resources
    document.save(file := io.BytesIO())
    return file.getvalue()
