"""Files that make a decoder hang, crash or fill the memory."""

import io

import pikepdf
from pikepdf import Dictionary, Name
from PIL import Image

from tests.drawing import encode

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
    pdf = pikepdf.new()
    faint = Dictionary(ExtGState=Dictionary(G=Dictionary(ca=0.01, BM=Name.Hue)))
    return _saved(pdf, b"/G gs 1 0 0 rg " + b"0 0 m 612 1 l 611 792 l 1 791 l f " * 20_000, faint)


def exhausting():
    """Forms that each draw the next ten times: a million million lines in a few kilobytes."""
    pdf = pikepdf.new()
    content, resources = b"0 0 m 9 9 l S " * 100, Dictionary()
    for _ in range(10):
        form = pdf.make_stream(content, Subtype=Name.Form, BBox=[0, 0, 9, 9], Resources=resources)
        content, resources = b"/X Do " * 10, Dictionary(XObject=Dictionary(X=form))
    return _saved(pdf, content, resources)


def _saved(pdf, content, resources):
    page = pdf.add_blank_page()
    page.Contents, page.Resources = pdf.make_stream(content), resources
    pdf.save(file := io.BytesIO())
    return file.getvalue()
