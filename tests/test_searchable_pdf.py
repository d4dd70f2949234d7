"""Searchable PDFs, through Poppler and pyHanko."""

import datetime
import io
import os
import re
import subprocess

import numpy as np
import pikepdf
import pytest
from asn1crypto import keys
from asn1crypto import x509 as asn1
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from PIL import ExifTags, Image
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.sign import fields, signers

from etv_beam import Reader, words_of
from etv_beam.formats import searchable_pdf
from etv_beam.formats.document import Document
from etv_beam.inputs.documents import open_document
from tests.drawing import (
    NOTE,
    centre,
    draw,
    edited,
    encode,
    layered,
    page_of,
    pdf,
    scanned,
    typed,
    typeset,
    written,
)
from tests.test_images import stored_with


def pdftotext(data, *options):
    return subprocess.run(
        ["pdftotext", *options, "-", "-"], input=data, capture_output=True, check=True
    ).stdout.decode()


def rendered(data):
    with open_document(data) as opened:
        return opened.render(1)[0]


def searchable(reader, original):
    return written(searchable_pdf, Document.gather(reader.read(original)), original)


def turned_and_cropped(_, page):
    page.Rotate, page.CropBox = 90, [10, 60, 290, 195]


@pytest.mark.parametrize(
    "original",
    [
        pytest.param(encode(draw(NOTE), dpi=(200, 200)), id="png"),
        *(pytest.param(stored_with(n, "JPEG", draw(NOTE)), id=f"exif {n}") for n in range(2, 9)),
        pytest.param(edited(pdf(scanned(NOTE)), turned_and_cropped), id="pdf"),
    ],
)
def test_a_searchable_pdf_has_each_word_over_its_ink(reader, original):
    data = searchable(reader, original)
    assert pdftotext(data).split() == NOTE.split()
    [seen] = Reader(ocr="always").read(data)
    boxes = re.findall(
        r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)"',
        pdftotext(data, "-bbox", "-cropbox"),
    )
    centres = np.array(boxes, float).reshape(-1, 2, 2).mean(axis=1) * 200 / 72
    assert centres == pytest.approx(np.array([centre(word) for word in words_of(seen)]), abs=12)


def test_a_searchable_pdf_looks_the_same_and_repeats_no_typed_word(reader):
    original = pdf(scanned(NOTE), typed("Typed already"))
    data = searchable(reader, original)
    assert (rendered(data) == rendered(original)).all()
    assert pdftotext(data).split() == [*NOTE.split(), "Typed", "already"]


def test_a_searchable_pdf_holds_any_script_and_notes_a_missing_page():
    blank = draw("", canvas=(1000, 1000))
    original = encode(blank, "TIFF", save_all=True, append_images=[blank])
    document = Document.gather([page_of(typeset("Größe Привет 漢字\nשלום"), page_count=2)])
    data = written(searchable_pdf, document, original)
    assert re.findall(r"\w+", pdftotext(data)) == ["Größe", "Привет", "漢字", "שלום"]
    with pikepdf.open(io.BytesIO(data)) as opened:
        assert str(opened.pages[1].Annots[0].Contents) == "Page 2 could not be read"


def test_a_pdf_whose_name_is_not_utf_8(reader, tmp_path):
    (path := tmp_path / os.fsdecode(b"caf\xe9.pdf")).write_bytes(pdf(scanned(NOTE)))
    assert pdftotext(searchable(reader, path)).split() == NOTE.split()


def signed(data):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=Harbour Office")
    dates = (datetime.datetime(year, 1, 1) for year in (2020, 2120))
    certificate = x509.CertificateBuilder(name, name, key.public_key(), 1, *dates)
    der, plain = serialization.Encoding.DER, serialization.NoEncryption()
    signer = signers.SimpleSigner(
        asn1.Certificate.load(certificate.sign(key, hashes.SHA256()).public_bytes(der)),
        keys.PrivateKeyInfo.load(key.private_bytes(der, serialization.PrivateFormat.PKCS8, plain)),
        None,
    )
    return signers.sign_pdf(
        IncrementalPdfFileWriter(io.BytesIO(data)),
        signers.PdfSignatureMetadata("Signature"),
        signer,
        new_field_spec=fields.SigFieldSpec("Signature", box=(20, 10, 280, 70)),
    ).getvalue()


@pytest.mark.parametrize("ocr", ["auto", "always"])
@pytest.mark.parametrize("seal", [bytes, signed])
def test_a_pdf_that_gains_no_word_is_copied_as_it_is(seal, ocr):
    original = seal(pdf(typed(NOTE)))
    assert searchable(Reader(ocr=ocr), original) == original


def test_a_signed_scan_fails_with_the_cause(reader):
    with pytest.raises(PermissionError, match="signed"):
        searchable(reader, signed(pdf(scanned(NOTE))))


def in_a_form(paint):
    def wrapped(canvas):
        canvas.beginForm("layer")
        paint(canvas)
        canvas.endForm()
        canvas.doForm("layer")

    return wrapped


@pytest.mark.parametrize(
    "paint",
    [
        pytest.param(layered(scanned(NOTE), typed(NOTE, mode=3)), id="invisible"),
        pytest.param(layered(scanned(NOTE), in_a_form(typed(NOTE, mode=3))), id="in a form"),
        pytest.param(layered(typed(NOTE), scanned(NOTE)), id="under the scan"),
    ],
)
def test_an_old_layer_gives_way_to_ours_and_typed_words_stay(reader, paint):
    def stamp(canvas):
        canvas.addLiteral("BT 0 Tr /F1 12 Tf 30 40 Td (Copy) Tj ET")

    once = searchable(reader, original := pdf(layered(paint, stamp)))
    for data in (once, searchable(reader, once)):
        assert pdftotext(data, "-raw").split() == ["Copy", *NOTE.split()]
        assert (rendered(data) == rendered(original)).all()


def test_taking_an_old_layer_off_moves_no_visible_text(reader):
    def mixed(canvas):
        canvas.addLiteral(
            "BT /F1 12 Tf 14 TL 30 70 Td 3 Tr (old) ' 0 Tr (first) '"
            " 3 Tr (indent) ' 0 Tr (second) Tj ET"
        )

    data = searchable(reader, original := pdf(layered(scanned(NOTE), mixed)))
    assert "old" not in pdftotext(data)
    assert (rendered(data) == rendered(original)).all()


@pytest.mark.parametrize("progressive", [False, True])
def test_a_photo_keeps_its_pixels_and_loses_its_metadata(reader, progressive):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret place"
    options = {"exif": exif, "xmp": b"secret", "comment": "secret", "progressive": progressive}
    photo = encode(draw(NOTE), "JPEG", **options) + b"secret clip"
    with pikepdf.open(io.BytesIO(searchable(reader, photo))) as opened:
        kept = opened.pages[0].Resources.XObject.Scan.read_raw_bytes()
    assert b"secret" not in kept
    assert (rendered(kept) == rendered(photo)).all()


@pytest.mark.parametrize("is_dithered", [False, True])
@pytest.mark.parametrize("rows_an_inch", [200, 100])
def test_a_fax_stays_as_small_and_looks_the_same(rows_an_inch, is_dithered):
    sheet = draw("\n".join([NOTE] * 15), canvas=(1728, 2200)).resize((1728, 11 * rows_an_inch))
    sheet = (
        sheet.point(lambda v: v * 0.75).convert("1")
        if is_dithered
        else sheet.point(lambda v: 255 * (v > 150), "1")
    )
    fax = encode(sheet, "TIFF", compression="group4", dpi=(200, rows_an_inch))
    page = page_of(typeset(NOTE), size=(1728, 2200))._replace(dpi=200)
    data = written(searchable_pdf, Document.gather([page]), fax)
    assert len(data) < len(fax) + 3000
    shown, expected = (Image.fromarray(rendered(d)).convert("L").reduce(8) for d in (data, fax))
    assert np.abs(np.asarray(shown, int) - np.asarray(expected)).mean() < 2
