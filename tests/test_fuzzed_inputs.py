"""Seeded changes to sound files give a result or a refusal from the parsers that we wrote."""

import io
import json
import random
from contextlib import suppress

import pytest
from PIL import Image

from etv_beam import DocumentError
from etv_beam.engine.enrichment import enrich_layout
from etv_beam.inputs import jpeg, jpeg2000, layout
from etv_beam.inputs.documents import count_pages, open_document
from etv_beam.inputs.sources import Source, Storage
from tests.drawing import draw, encode, pdf, typed

REFUSALS = (OSError, ValueError, OverflowError)
SHADES = (40, 120, 200)
ODD_VALUES = (None, True, "", "7", -1, 0, 0.5, 1e308, 10**400, float("nan"), [], [[]], {}, "\ud800")


def mutated(data, rng, places=None):
    data = bytearray(data)
    for at in rng.choices(places or range(len(data)), k=rng.randint(1, 3)):
        data[at] = rng.choice([0, 1, 255, rng.randrange(256)])
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.2 else data)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"big_tiff": True}, {"compression": "tiff_lzw"}])
def test_a_tiffs_pages_are_those_that_pillow_walks_to(options):
    first, *others = (Image.new("L", (8, 8), shade) for shade in SHADES)
    tiff, rng, compared = (
        encode(first, "TIFF", save_all=True, append_images=others, **options),
        random.Random(0),
        0,
    )
    for _ in range(300):
        data = mutated(tiff, rng)
        try:
            count = count_pages(data)
        except REFUSALS:
            continue
        assert 1 <= count <= len(SHADES) + 1
        for number in range(1, count + 1):
            with open_document(data) as document, Image.open(io.BytesIO(data)) as walked:
                try:
                    walked.seek(number - 1)
                    if (
                        walked.size != first.size
                        or walked.mode != "L"
                        or walked.getexif().keys() & {254, 274}
                    ):
                        break
                    expected = walked.tobytes()
                except Exception:
                    with pytest.raises(REFUSALS):
                        document.render(number)
                    continue
                assert document.stored_pixels(number).tobytes() == expected
                compared += 1
    assert compared > 300


def test_a_tiff_whose_pages_form_a_loop_ends():
    tiff = bytearray(encode(Image.new("L", (8, 8)), "TIFF"))
    link = 10 + 12 * tiff[8]
    tiff[link : link + 4] = tiff[4:8]
    assert count_pages(bytes(tiff)) == 1


@pytest.mark.parametrize(("format", "check"), [("JPEG", jpeg.check), ("JPEG2000", jpeg2000.check)])
def test_an_images_segments(format, check):
    data, rng, refused = (
        encode(draw("Tide", canvas=(64, 48), at=(0, 0)), format),
        random.Random(0),
        0,
    )
    for _ in range(300):
        try:
            check(mutated(data, rng))
        except OSError:
            refused += 1
    assert 30 < refused < 270


def places_in(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places_in(node[key])


def sound_layout():
    span = {"category_id": 15, "poly": [0, 0, 300, 0, 300, 200, 0, 200], "text": ""}
    return [{"layout_dets": [span], "page_info": {"page_no": 0, "width": 300, "height": 200}}]


def test_a_layouts_bytes():
    data, rng, accepted = json.dumps(sound_layout()).encode(), random.Random(0), 0
    for changed in (b"[" * 100_000, *(mutated(data, rng) for _ in range(3000))):
        with suppress(ValueError):
            loaded = layout.load(changed)
            assert layout.load(layout.dump(loaded)) == loaded
            accepted += 1
    assert accepted


@pytest.mark.filterwarnings("error")
def test_a_layouts_values(reader):
    document, rng, filled = Source.of(pdf(typed("Tide"))), random.Random(0), 0
    for _ in range(150):
        entries = sound_layout()
        node, key = rng.choice(list(places_in(entries)))
        node[key] = rng.choice(ODD_VALUES)
        try:
            result = enrich_layout(
                Source.of(json.dumps(entries).encode()), document, reader, Storage()
            )
        except DocumentError as error:
            assert (error.failure.error, "layout" in error.failure.message) == ("ValueError", True)  # noqa: PT017
        else:
            filled += b"Tide" in result
    assert filled
