"""Takes an earlier OCR's text off a page, where it would be found beside ours."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pikepdf
import pypdfium2.raw as raw
from pikepdf import ContentStreamInstruction, Name, Operator, Pdf, Stream

from etv_beam.inputs.loaded_page import ZOOM
from etv_beam.inputs.pdf import bulk
from etv_beam.inputs.pdf.document import PdfPage
from etv_beam.inputs.pdf.objects import MAX_DEPTH, entry, number
from etv_beam.inputs.pdf.previews import hidden

SHOWING = ("Tj", "TJ", "'", '"')
STARTING_ANEW = ("Td", "TD", "Tm", "T*", "'", '"', "ET")
"""After these, the text's place does not depend on what was shown before."""
CODING = ("/Length", "/Filter", "/DecodeParms")
INVISIBLE = raw.FPDF_TEXTRENDERMODE_INVISIBLE


def remove_old_layer(pdf: Pdf, sheet: pikepdf.Page, page: PdfPage) -> None:
    """OCR programs set their text in invisible ink, or lay the scan over it."""
    objects = list(page.drawn_objects())
    kinds = [kind for kind, _ in objects]
    first_image = kinds.index(raw.FPDF_PAGEOBJ_IMAGE) if raw.FPDF_PAGEOBJ_IMAGE in kinds else 0
    below = [item for kind, item in objects[:first_image] if kind == raw.FPDF_PAGEOBJ_TEXT]
    is_buried = False
    if below:
        with hidden(below):
            without = page.render(ZOOM)
        is_buried = np.array_equal(without, page.render(ZOOM))
    text = [item for kind, item in objects if kind == raw.FPDF_PAGEOBJ_TEXT]
    modes = bulk.of_objects(raw.FPDFTextObj_GetTextRenderMode, text)
    if is_buried or INVISIBLE in modes:
        content = _Eraser(pdf, is_buried).erase(sheet, sheet.resources)
        if content is not None:
            sheet.obj.Contents = pdf.make_stream(content)


@dataclass
class _Eraser:
    pdf: Pdf
    is_buried: bool
    """Whether the text so far lies under an image that is yet to be drawn."""

    def erase(self, drawing: Any, resources: Any, mode: float = 0, depth: int = 0) -> bytes | None:
        """The content of a page or a form without its hidden text, or None if it has none."""
        kept: list[list[Any]] = []
        unseen: list[int] = []
        modes, has_changed = [mode], False
        for instruction in pikepdf.parse_content_stream(drawing):
            operator, operands = str(instruction.operator), list(instruction.operands)
            if operator in STARTING_ANEW:
                for at in unseen:
                    kept[at], has_changed = _without_showing(*kept[at]), True
                unseen = []
            if operator in SHOWING:
                # Text that shows later in the line needs those before it, to keep its place.
                is_hidden = modes[-1] == INVISIBLE or (self.is_buried and modes[-1] < INVISIBLE)
                unseen = [*unseen, len(kept)] if is_hidden else []
            elif operator == "Tr" and operands:
                modes[-1] = number(operands[0])
            elif operator == "q":
                modes.append(modes[-1])
            elif operator == "Q" and len(modes) > 1:
                modes.pop()
            elif operator == "INLINE IMAGE":
                self.is_buried = False
            elif operator == "Do" and (
                name := self._erase_in(operands, resources, modes[-1], depth)
            ):
                instruction, has_changed = ContentStreamInstruction([name], Operator("Do")), True
            kept.append([instruction])
        return (
            pikepdf.unparse_content_stream([i for own in kept for i in own])
            if has_changed
            else None
        )

    def _erase_in(self, names: list[Any], resources: Any, mode: float, depth: int) -> Name | None:
        """The name of a changed copy of a form, as other pages may draw it too."""
        form = entry(resources, "/XObject", *names)
        if not isinstance(form, Stream) or form.get("/Subtype") != Name.Form or depth > MAX_DEPTH:
            self.is_buried = False
            return None
        content = self.erase(form, form.get("/Resources") or resources, mode, depth + 1)
        if content is None:
            return None
        entries = {key: value for key, value in form.items() if key not in CODING}
        copy = self.pdf.make_stream(content, entries)
        resources.XObject[copy_name := Name(f"/EtvBeamForm{copy.objgen[0]}")] = copy
        return copy_name


def _without_showing(instruction: Any) -> list[Any]:
    """Two of the operators that show text also start a line, and one sets the spacing."""
    operator = str(instruction.operator)
    spacing = zip(instruction.operands, ("Tw", "Tc"), strict=False) if operator == '"' else ()
    rest = [ContentStreamInstruction([value], Operator(name)) for value, name in spacing]
    return rest + [ContentStreamInstruction([], Operator("T*"))] * (operator in STARTING_ANEW)
