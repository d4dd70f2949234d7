"""A damaged file fails with its cause, and a sound one passes, however oddly it is made."""

import base64
import gzip
import io
import random
import struct
import tarfile
import zipfile
import zlib

import pikepdf
import pytest
from PIL import Image

from etv_beam import DocumentError
from etv_beam.inputs import group4
from etv_beam.inputs.loading import load_page
from tests.drawing import NOTE, draw, edited, encode, pdf, scanned, text_of, typed

SCAN = draw(NOTE)
JPEG = encode(SCAN, "JPEG")
FAX = group4.encode(SCAN.point(lambda shade: 255 * (shade < 128), "1"))
JBIG2 = b"".join(
    struct.pack(">IBBBI", number, kind, 0, 1, len(body)) + body
    for number, (kind, body) in enumerate(
        [
            (48, struct.pack(">4IBH", *SCAN.size, 0, 0, 0, 0)),  # the page
            (38, struct.pack(">4IBB", *SCAN.size, 0, 0, 0, 1) + FAX),  # a region in fax codes
        ]
    )
)
CODINGS = {
    "JBIG2": (JBIG2, {"Filter": pikepdf.Name.JBIG2Decode, "BitsPerComponent": 1}),
    "JPEG": (JPEG, {"Filter": pikepdf.Name.DCTDecode}),
    "JPEG 2000": (encode(SCAN, "JPEG2000"), {"Filter": pikepdf.Name.JPXDecode}),
    "Flate": (zlib.compress(SCAN.tobytes()), {"Filter": pikepdf.Name.FlateDecode}),
    "fax": (
        FAX,
        {
            "Filter": pikepdf.Name.CCITTFaxDecode,
            "DecodeParms": {"/K": -1, "/Columns": SCAN.width},
            "BitsPerComponent": 1,
        },
    ),
}
TEXT = b"BT /F1 12 Tf 30 190 Td 9 TL " + b"".join(b"(line %d) ' " % n**5 for n in range(20)) + b"ET"


def cut(data):
    return data[: len(data) // 2]


def zeroed(data):
    third = len(data) // 3
    return data[:third] + bytes(third) + data[2 * third :]


def garbled(data):
    third = len(data) // 3
    return data[:third] + random.Random(0).randbytes(third) + data[2 * third :]


def headless(data):
    return bytes(200) + data[200:]


UNNOTICED = [("fax", garbled), ("JBIG2", garbled), ("JBIG2", zeroed)]
"""These codings have no checksum, and most bytes are the code of something."""


def saved_as_is(data, change):
    with pikepdf.open(io.BytesIO(data)) as document:
        change(document, document.pages[0])
        none = pikepdf.StreamDecodeLevel.none
        document.save(file := io.BytesIO(), compress_streams=False, stream_decode_level=none)
    return file.getvalue()


def with_image(data, entries):
    def change(document, page):
        [name] = page.Resources.XObject.keys()
        usual = {"Width": SCAN.width, "Height": SCAN.height, "BitsPerComponent": 8}
        page.Resources.XObject[name] = document.make_stream(
            data, Subtype=pikepdf.Name.Image, ColorSpace=pikepdf.Name.DeviceGray, **usual | entries
        )

    return saved_as_is(pdf(scanned(NOTE), typed("Second")), change)


def with_content(data, **entries):
    def change(document, page):
        page.Contents = document.make_stream(data, **entries)

    return saved_as_is(pdf(typed("")), change)


@pytest.mark.parametrize(
    ("coding", "damage"),
    [
        (coding, damage)
        for coding in CODINGS
        for damage in (cut, zeroed, garbled, headless)
        if (coding, damage) not in UNNOTICED
    ],
)
def test_a_damaged_image_fails_its_page_alone(reader, coding, damage):
    data, entries = CODINGS[coding]
    failures = []
    pages = reader.read(with_image(damage(data), entries), on_failure=failures.append)
    assert [page.text for page in pages] == ["Second"]
    assert [(f.page, "corrupt or truncated" in f.message) for f in failures] == [(1, True)]


@pytest.mark.parametrize(
    ("data", "entries"),
    [
        *(pytest.param(*CODINGS[coding], id=coding) for coding in CODINGS),
        pytest.param(FAX[:-3], CODINGS["fax"][1], id="fax with no end mark"),
        pytest.param(CODINGS["Flate"][0][:-4], CODINGS["Flate"][1], id="no checksum"),
        pytest.param(SCAN.tobytes(), {}, id="plain"),
        pytest.param(
            encode(SCAN, "JPEG2000", tile_size=(64, 64), plt=True),
            CODINGS["JPEG 2000"][1],
            id="tiled",
        ),
        pytest.param(
            base64.a85encode(JPEG) + b"~>",
            {"Filter": [pikepdf.Name.ASCII85Decode, pikepdf.Name.DCTDecode]},
            id="two filters",
        ),
    ],
)
def test_a_sound_image_passes(data, entries):
    pixels = load_page(with_image(data, entries), 1).pixels
    assert 0.01 < (pixels < 128).mean() < 0.05


@pytest.mark.parametrize("compress", [True, False])
def test_an_image_with_too_few_rows_fails(compress):
    rows = cut(SCAN.tobytes())
    data = (
        with_image(zlib.compress(rows), CODINGS["Flate"][1]) if compress else with_image(rows, {})
    )
    with pytest.raises(OSError, match="truncated"):
        load_page(data, 1)


@pytest.mark.parametrize("use_layer", [True, False])
@pytest.mark.parametrize(
    "data",
    [
        *(
            pytest.param(
                with_content(damage(zlib.compress(TEXT)), Filter=pikepdf.Name.FlateDecode),
                id=damage.__name__,
            )
            for damage in (cut, zeroed, garbled)
        ),
        pytest.param(with_content(cut(TEXT)), id="plain, cut"),
        pytest.param(with_content(garbled(TEXT)), id="plain, garbled"),
        pytest.param(with_content(b"/Lost Do"), id="lost image"),
        pytest.param(with_content(TEXT).replace(b"5 0 obj", b"       "), id="lost content"),
    ],
)
def test_damaged_content_fails(data, use_layer):
    with pytest.raises(OSError, match=r"corrupt or truncated|missing"):
        load_page(data, 1, use_layer)


def test_damage_that_a_page_does_not_draw_is_not_its_own(reader):
    def share(document, page):
        document.pages[1].Resources.XObject = page.Resources.XObject

    assert load_page(edited(with_image(cut(JPEG), CODINGS["JPEG"][1]), share), 2).layer


def test_a_pdf_that_is_cut_within_an_update_does_not_pass_for_its_old_version(reader):
    whole = pdf(typed(NOTE))
    assert text_of(reader, whole + b"\0<html>trailing</html>" * 100) == NOTE
    with pytest.raises(DocumentError, match="cut short"):
        text_of(reader, whole + b"7 0 obj\n<</Length 900>>\nstream\nBT")


@pytest.mark.parametrize("damage", [zeroed, garbled, lambda data: cut(data) + b"\xff\xd9"])
@pytest.mark.parametrize("coding", ["JPEG", "JPEG 2000"])
def test_a_damaged_image_file_fails(coding, damage):
    with pytest.raises(OSError, match="corrupt or truncated"):
        load_page(damage(CODINGS[coding][0]), 1)


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(JPEG[:-2] + bytes(64) + JPEG[-2:], id="padded"),
        pytest.param(JPEG[:20] + b"odd" + JPEG[20:], id="bytes between its headers"),
        pytest.param(JPEG + JPEG[:900], id="followed by more"),
        pytest.param(encode(SCAN, "JPEG", restart_marker_rows=1, progressive=True), id="restarts"),
    ],
)
def test_a_jpeg_with_harmless_quirks_passes(data):
    assert load_page(data, 1).pixels.tobytes() == Image.open(io.BytesIO(JPEG)).tobytes()


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("letter.pdf", data)
    return file.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        (member := tarfile.TarInfo("letter.pdf")).size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def test_what_may_hold_text_fails_and_only_the_rest_is_skipped(reader, tmp_path):
    letter, office = pdf(typed(NOTE)), b"\xd0\xcf\x11\xe0" + bytes(600)
    failing = {
        "cut-pdf": letter[:900],
        "cut-png": encode(SCAN)[:20],
        "zip": zipped(letter),
        "tar": tarred(letter),
        "gzip": gzip.compress(letter),
        "office": office,
        "mail": b"From: a@example.org\nTo: b@example.org\n\nHello",
        **{f"named.{suffix}": b"anything" for suffix in ("xlsx", "ods", "eml", "epub", "7z")},
    }
    skipped = {"notes.txt": b"From: me", "empty": b"", "Thumbs.db": office, "~$a.docx": b"lock"}
    for name, data in (failing | skipped).items():
        (tmp_path / name).write_bytes(data)
    failures = []
    assert not list(reader.read(tmp_path, on_failure=failures.append))
    assert {failure.source for failure in failures} == {str(tmp_path / name) for name in failing}
