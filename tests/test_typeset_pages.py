import numpy as np
from reportlab.lib.utils import ImageReader

from etv_beam.datasets.folders import load_folder
from etv_beam.evaluation.protocols import score_pages
from etv_beam.training.typeset_pages import write_pages
from tests.drawing import draw, layered, pdf, scanned, typed

PROSE = "\n".join(['Each of these lines has plain words, "quoted"'] * 5)


def labelled(folder, *painters):
    (file := folder / "book.pdf").write_bytes(pdf(*painters, size=(600, 400)))
    write_pages(file, folder)
    return load_folder(folder)


def test_the_labels_hold_the_words_and_all_their_ink(reader, tmp_path):
    [image] = labelled(tmp_path, layered(typed(PROSE), typed("Cropped away", (30, 450))))
    assert [label.text for label in image.labels] == PROSE.split()
    assert score_pages(reader.read(image.path), [image])["end to end"].f == 1
    is_ink = image.load()[..., 0] < 128
    for label in image.labels:
        (left, top), _, (right, bottom), _ = label.quad.round().astype(int)
        is_ink[top:bottom, left:right] = False
    assert not is_ink.any()


def test_a_picture_is_ignored_and_a_page_whose_words_it_covers_is_left_out(tmp_path):
    def picture(canvas):
        canvas.drawImage(ImageReader(draw("Lemons")), 300, 300, 150, 50)

    covered = layered(typed(PROSE), scanned("Lemons"))
    [image] = labelled(tmp_path, layered(typed(PROSE), picture), covered)
    [quad] = [label.quad for label in image.labels if label.ignored]
    assert np.allclose(quad[::2] * 600 / image.load().shape[1], [(300, 50), (450, 100)], atol=1)
