"""The measures of tables, roles and order, and `evaluate` on their labels."""

import json

import pytest

from etv_beam import Cell
from etv_beam.datasets.tables import read_tables
from etv_beam.evaluation.checks import passes
from etv_beam.evaluation.roles import score_headings
from etv_beam.evaluation.scores import Tally
from etv_beam.evaluation.tables import score_tables, similarities
from etv_beam.evaluation.teds import teds
from etv_beam.pipelines.cli import main
from tests.drawing import page_of, typeset
from tests.test_roles import CELLS, report
from tests.test_tables import INVOICE


def cells(rows):
    return [Cell(text, [], y, x) for y, row in enumerate(rows) for x, text in enumerate(row)]


def evaluate(folder, capsys):
    assert main(["evaluate", str(folder), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_value_that_slips_into_an_empty_cell_costs_its_neighbours():
    slipped = [*CELLS[:2], ["Eastcliff", "125", ""]]
    assert score_tables([cells(CELLS)], [[cells(CELLS)]]) == Tally(10, 10, 10)
    assert score_tables([cells(slipped)], [[cells(CELLS)]]) == Tally(9, 10, 10)


def test_teds_counts_edits_to_a_tree_of_three_rows_and_nine_cells():
    misread = [*CELLS[:2], ["Eastcliff", "", "126"]]
    spanning = [
        cell._replace(column_span=1 + (cell.text == "Eastcliff"))
        for cell in cells(CELLS)
        if cell.text
    ]
    assert teds([cell for cell in cells(CELLS) if cell.text], cells(CELLS)) == 1
    assert teds(cells(misread), cells(CELLS)) == pytest.approx(1 - 1 / 3 / 12)
    assert teds(cells(CELLS[:2]), cells(CELLS)) == pytest.approx(1 - 4 / 12)
    assert teds(spanning, cells(CELLS)) == pytest.approx(1 - 2 / 12)


def test_a_table_that_is_found_once_counts_once():
    assert similarities([cells(CELLS)], [[cells(CELLS)] * 2]) == [1, 0]


def test_a_heading_matches_once():
    assert score_headings(["1 Boats", "1. Boats", "Nets"], ["1 BOATS", "Tides"]) == Tally(1, 3, 2)


@pytest.mark.parametrize(
    ("check", "expected"),
    [
        ({"type": "order", "before": "Rye bread", "after": "Delivery"}, True),
        ({"type": "order", "before": "Delivery", "after": "Rye bread"}, False),
        ({"type": "present", "text": "Rye breed", "max_diffs": 1}, True),
        ({"type": "present", "text": "Rye breed"}, False),
        ({"type": "absent", "text": "Delivery"}, False),
        ({"type": "absent", "text": "Delivery", "first_n": 20}, True),
        ({"type": "table", "cell": "6.80", "left": "3.40", "top_heading": "Amount"}, True),
        ({"type": "table", "cell": "4.00", "top_heading": "Qty"}, False),
    ],
)
def test_checks(check, expected):
    assert passes(page_of(typeset(INVOICE)), check) == expected


def test_evaluate_scores_tables(tmp_path, capsys):
    (tmp_path / "a.pdf").write_bytes(report())
    labels = "".join(
        f'<cell start-row="{c.row}" start-col="{c.column}"><content>{c.text}</content></cell>'
        for c in cells(CELLS)
    )
    (tmp_path / "a-str.xml").write_text(
        f"<document><table><region>{labels}</region></table></document>"
    )
    scores = evaluate(tmp_path, capsys)
    assert scores["tables"] == {"teds": 1, "found": 1, "of": 1}
    assert scores["cells, pooled"] == {
        "precision": 1,
        "recall": 1,
        "f": 1,
        "of": 10,
    }


def test_evaluate_scores_roles(tmp_path, capsys):
    (tmp_path / "a_black.pdf").write_bytes(report())
    (tmp_path / "a_0_ori.jpg").touch()
    (tmp_path / "a_0.txt").write_text(
        "Landings\t100\t160\t190\t178\t0\t0\t0\tBold\tsection\r\n"
        "boats\t115\t195\t150\t210\t0\t0\t0\tRoman\tcaption\r\n"
    )
    scores = evaluate(tmp_path, capsys)
    assert (scores["headings"]["f"], scores["title"]["f"], scores["caption"]["f"]) == (1, 1, 0)


def test_evaluate_scores_order_and_counts_a_bad_document_as_failed(tmp_path, capsys):
    (tmp_path / "pdfs").mkdir()
    (tmp_path / "pdfs/a.pdf").write_bytes(report())
    (tmp_path / "pdfs/b.pdf").write_bytes(b"%PDF-1.4")
    check = {"page": 1, "type": "order", "before": "Weighing", "after": "Catches"}
    lines = (json.dumps(check | {"pdf": name}) for name in ("a.pdf", "b.pdf"))
    (tmp_path / "dataset.jsonl").write_text("\n".join(lines))
    assert evaluate(tmp_path, capsys) == {"order": {"passed": 1, "of": 2}}


def test_bad_labels_are_named(tmp_path):
    (file := tmp_path / "a-str.xml").write_text("<table><region><cell/></region></table>")
    with pytest.raises(ValueError, match=r"a-str\.xml"):
        read_tables(file)
