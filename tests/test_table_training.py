"""What the table network learns from, and its way from a run to LiteRT."""

import keras
import numpy as np
import pytest

from etv_beam.datasets.table_pages import PlacedTable, load_table_pages
from etv_beam.imaging import geometry
from etv_beam.records.page import Cell
from etv_beam.runtime.litert import load_runner
from etv_beam.structure.blocks import Looks
from etv_beam.structure.tables.graph import DOWN, RIGHT, routes
from etv_beam.training.tables.examples import UNKNOWN, example_of
from etv_beam.training.tables.pages import make_page
from tests.drawing import NOTE, typeset
from tests.running import command

PROSE = NOTE.split() * 20


def made_up(seed):
    paper = make_page(seed, PROSE)
    words, looks = paper.read()
    return example_of(words, paper.picture.shape[1], looks, paper.tables)


def test_links_are_labelled_by_the_cells_at_their_ends():
    words = typeset("Rye       2\nbread\nTea       1\n\n\nThanks")
    boxes = {(0, 0): (40, 195, 140, 249), (0, 1): (140, 195, 200, 249)}
    boxes |= {(1, 0): (40, 249, 140, 275), (1, 1): (140, 249, 200, 275)}
    cells = [Cell("", geometry.flatten(geometry.box_quads(*box)), *at) for at, box in boxes.items()]
    example = example_of(words, 1000, Looks(), [PlacedTable(np.r_[40, 195, 200, 275], cells, True)])
    rye, _, bread, tea, _, thanks = example.pairs.tolist()
    assert example.pieces[:, 0].tolist() == [1, 1, 1, 1, 1, 0]
    assert [rye[RIGHT], rye[DOWN], bread[DOWN]] == [[1, 0, 1, 0], [1, 1, 1, 1], [1, 0, 0, 1]]
    assert tea[DOWN] == [0, UNKNOWN, UNKNOWN, UNKNOWN]
    assert np.unique(thanks).tolist() == [UNKNOWN]


@pytest.mark.parametrize("seed", range(3))
def test_made_up_pages_follow_their_seed(seed):
    assert all(map(np.array_equal, made_up(seed), made_up(seed)))


def test_ctdars_ink_gives_rows_columns_and_spans(tmp_path):
    inks = [
        "60,0 140,10",
        "0,20 30,30",
        "50,20 80,30",
        "120,20 150,30",
        "0,40 40,50",
        "130,40 150,50",
    ]
    cells = "".join(f'<cell><Coords points="{ink}"/></cell>' for ink in inks)
    (tmp_path / "a.xml").write_text(f'<d><table><Coords points="0,0 150,50"/>{cells}</table></d>')
    (tmp_path / "a.jpg").touch()
    [(_, [table])] = load_table_pages(tmp_path)
    places = [(cell.row, cell.column, cell.column_span) for cell in table.cells]
    assert places == [(0, 1, 2), (1, 0, 1), (1, 1, 1), (1, 2, 1), (2, 0, 1), (2, 2, 1)]


def test_litert_says_what_the_trained_network_does(tmp_path):
    for seed in range(4):
        made_up(seed).save(tmp_path / f"{seed}.npz")
    flags = "--model=tables", "--start=random", "--widths=16,4,16", "--steps=2", "--batch-size=2"
    assert command("train", *flags, "--data", tmp_path, "--output", tmp_path / "run") == 0
    assert command("export", tmp_path / "run", "--output", tmp_path) == 0
    page = made_up(5)
    inputs = {"features": page.features.astype(np.float32), "routes": routes(page.links)}
    expected = keras.saving.load_model(tmp_path / "tables.keras", compile=False)([*inputs.values()])
    for name, found in load_runner(str(tmp_path / "tables.int8.tflite"))(**inputs).items():
        assert np.corrcoef(found.ravel(), np.ravel(expected[name]))[0, 1] > 0.99
