import random

import apache_beam as beam
import pytest
from apache_beam.ml.rag.types import EmbeddableItem

from etv_beam.formats.chunks import chunks_of
from etv_beam.transforms import ChunkPages
from tests.documents import block, document_of, pages_of, stacked, table
from tests.drawing import pdf, typed
from tests.running import command, json_lines, run


def test_chunks_follow_the_sections():
    first = stacked(
        ("Report", "header"),
        ("Ports", "title", 1),
        ("Oban", "title", 2),
        ("It is busy.", "text"),
        ("Wick", "title", 2),
        ("It is quiet.", "text"),
    )
    second = stacked(("So is its fleet.", "text"), ("Fees", "title", 1), ("None.", "text"))
    chunks = list(chunks_of(document_of(first, second)))
    assert [(chunk.headings, chunk.pages, chunk.text) for chunk in chunks] == [
        (["Ports", "Oban"], [1], "Ports\n\nOban\n\nIt is busy."),
        (["Ports", "Wick"], [1, 2], "Wick\n\nIt is quiet.\n\nSo is its fleet."),
        (["Fees"], [2], "Fees\n\nNone."),
    ]
    assert chunks[2].boxes == [(2, [50, 152, 90, 172]), (2, [50, 204, 100, 224])]


def test_a_long_paragraph_is_cut_at_sentences_and_each_piece_knows_its_page():
    start = block("The boats go out at dawn every day.\nThey are back by noon, and then the")
    end = block("catch is sold. The rest is smoked in\nthe sheds behind the harbour wall.")
    assert [(c.pages, c.text) for c in chunks_of(document_of([start], [end]), 60)] == [
        ([1], "The boats go out at dawn every day."),
        ([1, 2], "They are back by noon, and then the catch is sold."),
        ([2], "The rest is smoked in the sheds behind the harbour wall."),
    ]


def test_a_split_table_repeats_its_header_and_its_labels():
    head = [[("Port", 2, 1), ("Tide", 1, 2), None], [None, "High", "Low"]]
    body = [[("Oban", 9, 1) if not row else None, f"{row}.5", f"{row}.1"] for row in range(9)]
    page = [block("Table 1: Tides", "caption", top=100), table(head + body, head=2)]
    chunks = list(chunks_of(document_of(page), 120))
    assert len(chunks) > 2
    assert chunks[0].text.startswith("Table 1: Tides\n\n|")
    parts = [c.text.split("| Port | Tide High | Tide Low |\n| --- | --- | --- |\n") for c in chunks]
    rows = [row for _, rest in parts for row in rest.split("\n")]
    assert rows == [f"| Oban | {row}.5 | {row}.1 |" for row in range(9)]
    assert chunks[-1].boxes[0].box[1] > chunks[0].boxes[-1].box[3]


def test_every_chunk_is_bounded_and_no_letter_is_lost():
    choose = random.Random(3)

    def text(most):
        lengths = choose.choices([1, 4, 9, 130], [9, 9, 9, 1], k=choose.randint(1, most))
        return " ".join("x" * length + choose.choice(["", "."]) for length in lengths)

    def any_block():
        role = choose.choice(["title", "caption", "text", "text", "code", "table"])
        if role == "table":
            return table(
                [["A" * choose.choice([1, 70]), "B"], *([text(4), text(4)] for _ in "123")]
            )
        return block(text(choose.choice([2, 40])), role, level=choose.randint(1, 3))

    for _ in range(150):
        pages, limit = [[any_block() for _ in range(5)] for _ in "12"], choose.randint(50, 400)
        chunks = list(chunks_of(document_of(*pages), limit))
        assert all(0 < len(c.text.strip()) <= len(c.text) <= limit and c.pages for c in chunks)
        letters = sum(block.text.count("x") for blocks in pages for block in blocks)
        assert sum(chunk.text.count("x") for chunk in chunks) == letters


def test_the_transform_gives_beams_items_with_stable_ids():
    blocks = stacked(("Oban", "title", 1), ("Busy.", "text"), ("Wick", "title", 1))
    pages = pages_of(blocks, [block("Quiet.")]) + pages_of(blocks, source="b.pdf")
    items, again = run(
        lambda p: (
            p | "Pages" >> beam.Create(pages) | "Chunk" >> ChunkPages(),
            p | "Reversed" >> beam.Create(pages[::-1]) | "Again" >> ChunkPages(),
        )
    )
    assert {type(item) for item in items} == {EmbeddableItem}
    assert len({item.id for item in items}) == 4
    assert {item.id: item for item in items} == {item.id: item for item in again}
    [last] = [item for item in items if item.content.text == "Wick\n\nQuiet."]
    assert (last.index, last.metadata["source"], last.metadata["pages"]) == (1, "a.pdf", [1, 2])
    with pytest.raises(ValueError, match="max_characters"):
        ChunkPages(0)


def test_the_command_writes_chunks_and_markdown(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(pdf(typed("Rope is *not* sold here.")))
    out = tmp_path / "out"
    assert command("extract", path, "--output", out, "--format", "chunks,markdown,csv") == 0
    [chunk] = json_lines(out, "chunks")
    assert (chunk["text"], chunk["source"]) == ("Rope is *not* sold here.", str(path))
    assert [file.read_text() for file in out.glob("*.md")] == ["Rope is \\*not\\* sold here.\n"]
