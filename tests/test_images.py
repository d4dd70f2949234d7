"""A file as people save it gives the text of a clean one."""

import io
import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image, ImageOps

from etv_beam import DocumentError
from etv_beam.inputs import limits
from etv_beam.inputs.documents import count_pages, open_document
from etv_beam.inputs.loading import load_page
from etv_beam.runtime.errors import LimitError
from tests.drawing import NOTE, draw, encode, text_of

UNDO_ORIENTATION = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}


def shown(data):
    with open_document(data) as document:
        return Image.fromarray(document.render(1)[0]).convert("L")


def stored_with(orientation, format, image):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return encode(image.transpose(UNDO_ORIENTATION[orientation]), format, exif=exif)


def assert_looks_like(actual, expected):
    assert actual.size == expected.size
    assert np.abs(np.asarray(actual, int) - np.asarray(expected, int)).mean() < 1.5


@pytest.mark.parametrize(
    "format", ["JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "JPEG2000", "HEIF", "PDF"]
)
def test_formats_are_known_by_content(reader, tmp_path, format):
    pillow_heif.register_heif_opener()
    path = tmp_path / "misnamed.txt"
    path.write_bytes(encode(draw(NOTE).convert("RGB"), format))
    assert text_of(reader, path) == NOTE


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_every_exif_orientation(orientation, format):
    assert_looks_like(shown(stored_with(orientation, format, draw(NOTE))), draw(NOTE))


@pytest.mark.parametrize("mode", ["RGB", "RGBA"])
def test_a_page_is_grey_unless_any_of_it_has_colour(mode):
    image = draw(NOTE).convert(mode)
    with open_document(encode(image)) as document:
        assert np.array_equal(document.render(1)[0], draw(NOTE))
    image.putpixel((5, image.height - 1), (255, 255, 254, 255)[: len(mode)])
    with open_document(encode(image)) as document:
        assert np.array_equal(document.render(1)[0], image.convert("RGB"))


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "CMYK", "YCbCr", "LAB"])
def test_every_pixel_mode(mode):
    image = draw(NOTE).convert("RGB").convert(mode, palette=Image.Palette.ADAPTIVE)
    assert_looks_like(shown(encode(image, "TIFF")), draw(NOTE))


@pytest.mark.parametrize(
    ("dtype", "white"), [("<u2", 65535), (">u2", 65535), ("<u2", 4095), ("i4", 2**24), ("f4", 1)]
)
def test_every_depth(dtype, white):
    values = (np.asarray(draw(NOTE)) / 255 * white).astype(dtype)
    assert_looks_like(shown(encode(Image.fromarray(values), "TIFF")), draw(NOTE))


@pytest.mark.parametrize("colour", ["black", "white"])
def test_text_on_a_transparent_ground(reader, colour):
    image = Image.new("RGBA", draw(NOTE).size, colour)
    image.putalpha(ImageOps.invert(draw(NOTE)))
    assert text_of(reader, encode(image)) == NOTE


def test_a_fax_with_unequal_dpi_and_two_pages(reader):
    first, second = (
        draw(text, 36, (720, 300)).resize((720, 150)).point(lambda v: 255 * (v > 150), "1")
        for text in (NOTE, "Second sheet")
    )
    fax = encode(
        first, "TIFF", save_all=True, append_images=[second], dpi=(200, 100), compression="group4"
    )
    pages = [(p.page, p.page_count, p.height, p.dpi, p.text) for p in reader.read(fax)]
    assert pages == [(1, 2, 300, 200, NOTE), (2, 2, 300, 200, "Second sheet")]


@pytest.mark.parametrize("settings", [{}, {"compression": "tiff_lzw"}, {"big_tiff": True}])
def test_a_tiffs_pages_open_in_any_order_and_follow_a_rewritten_file(tmp_path, settings):
    path = tmp_path / "scan.tif"
    pages = [draw(f"Page {n}", 20 + 4 * n).convert(m) for n, m in enumerate(("L", "RGB", "1", "L"))]
    for first, *others in (pages, pages[:0:-1]):
        first.save(path, save_all=True, append_images=others, **settings)
        assert count_pages(path) == 1 + len(others)
        with open_document(path) as document:
            for number in (3, 1, 2):
                found = Image.fromarray(document.render(number)[0]).convert("L")
                assert_looks_like(found, [first, *others][number - 1].convert("L"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tiff_that_is_cut_short_keeps_its_whole_pages(reader):
    tiff = encode(
        draw("First"), "TIFF", save_all=True, append_images=[draw("Second")], compression="tiff_lzw"
    )
    failures = []
    assert [page.text for page in reader.read(tiff[:-400], on_failure=failures.append)] == ["First"]
    assert [failure.page for failure in failures] == [2]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        pytest.param(b"", "empty", id="empty"),
        pytest.param(b"<html>404</html>", "not an image or a PDF", id="web page"),
        pytest.param(encode(draw(NOTE), "JPEG")[:3000], "truncated", id="cut short"),
    ],
)
def test_a_bad_file_fails_with_its_name_and_cause(reader, tmp_path, data, cause):
    (tmp_path / "bad.jpg").write_bytes(data)
    with pytest.raises(DocumentError, match=f"bad.jpg.*{cause}"):
        list(reader.read(tmp_path))


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [25_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(reader, side):
    png = bytearray(encode(Image.new("1", (1, 1))))
    png[16:24] = struct.pack(">2I", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(DocumentError, match="limit of 600,000,000 pixels"):
        list(reader.read(bytes(png)))


def test_too_many_bytes_are_refused_unread(reader, tmp_path):
    with (tmp_path / "huge.png").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(DocumentError, match="limit of 2,147,483,648 bytes"):
        list(reader.read(tmp_path))


def test_too_many_pages_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    page = Image.new("L", (8, 8))
    with pytest.raises(LimitError, match="limit of 2 pages"):
        count_pages(encode(page, "PDF", save_all=True, append_images=[page, page]))


def test_importing_leaves_pillow_as_it_was():
    program = (
        "from PIL import Image; limit = Image.MAX_IMAGE_PIXELS; import etv_beam.inputs.loading;"
        " assert Image.MAX_IMAGE_PIXELS == limit and 'HEIF' not in Image.OPEN"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


@pytest.mark.parametrize("stamp", [None, (0, 0), (2000, 2000)])
def test_a_large_jpeg_is_grey_unless_it_has_colour_somewhere(stamp):
    image = draw(NOTE, canvas=(2100, 2100)).convert("RGB")
    if stamp:
        image.paste(Image.new("RGB", (12, 12), "red"), stamp)
    data = encode(image, "JPEG")
    expected = Image.open(io.BytesIO(data)).convert("RGB" if stamp else "L")
    assert np.array_equal(load_page(data, 1).pixels, expected)
