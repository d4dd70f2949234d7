"""A PDF's digital signatures, which any change to its pages would break."""

from typing import Any

import numpy as np
from pikepdf import Name, Pdf

from etv_beam.imaging.arrays import Quads
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.objects import MAX_DEPTH, entry, inherited, listed, rectangle_of


def is_signed(pdf: Pdf) -> bool:
    is_certified = entry(pdf.Root, "/Perms", "/DocMDP") is not None
    return is_certified or _holds_signature(entry(pdf.Root, "/AcroForm", "/Fields"))


def signature_quads(page: PdfPage) -> Quads:
    """Where signatures show their signer and date."""
    widgets = listed(entry(page.objects.page, "/Annots"))
    rectangles = (rectangle_of(w) for w in widgets if inherited(w, "/FT") == Name.Sig)
    return np.reshape([page.quad_of(box) for box in rectangles if box], (-1, 4, 2))


def _holds_signature(fields: Any, depth: int = 0) -> bool:
    return depth < MAX_DEPTH and any(
        entry(field, "/V", "/ByteRange") is not None
        or _holds_signature(entry(field, "/Kids"), depth + 1)
        for field in listed(fields)
    )
