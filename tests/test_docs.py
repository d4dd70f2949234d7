import re
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from etv_beam.pipelines.samples import draw_samples
from tests import onnx_embeddings

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "etv_beam/weights/MODEL_CARD.md",
]
# What each example must print or write as text, by the heading above it.
EXPECTED = {
    "etv-beam": r"Green apples 2\.15",
    "Without Beam": r"(?s)1 Corner Grocery.*\('apples', \[\d.*2 Island Ferry Service",
    "ExtractText": r"PLATFORM 14",
    "Enriching rows": r"(?s)7 Corner Grocery.*\fIsland Ferry Service",
    "RunInference": r"(?s)\A\[(\[\[[\d\s.\[\]]+?\]\]\s*){4}\]\n\Z",
    "Invoices to a table of line items": re.escape(
        "[('Coffee beans', '11.90'), ('Green apples', '2.15'), ('Rye bread', '3.40')]"
    ),
    "A form to a row": re.escape("[('48213', 'Maria Santos', 'Yes', 'LC-48213')]"),
    "Fields": r"(?s)barcode QR Code LC-48213.*text Claim No 48213.*checkbox Yes checked",
    "Claims to Parquet, with the doubtful ones set aside": (
        r"\[\(7, 'Island Ferry Service'\)\]\n\[\(8, 'FileNotFoundError'\)\]"
    ),
    "A search index": r"sail\? \('\S*scans.pdf', \[2\]\)\n.*cost\? \('\S*scans.pdf', \[1\]\)",
    "Your own recogniser": r"\A(\d+\s+){4}\Z",
}


def examples(page):
    parts = re.findall(r"^#+ (.+?)$|^```(\w*)\n(.*?)^```", page.read_text(), re.M | re.S)
    heading = None
    for title, language, code in parts:
        heading = title or heading
        if language == "python":
            yield pytest.param(heading, code, id=f"{page.name}: {heading}")


@pytest.mark.parametrize(("heading", "code"), [found for page in PAGES for found in examples(page)])
def test_each_example_reads_the_samples(heading, code, tmp_path, monkeypatch, capsys):
    if "sentence_transformers" in code and not find_spec("sentence_transformers"):
        onnx_embeddings.download()
        monkeypatch.setitem(sys.modules, "sentence_transformers", onnx_embeddings)
    monkeypatch.chdir(tmp_path)
    draw_samples(Path("samples"))
    exec(code, {"__name__": "example"})
    written = "".join(file.read_text() for file in Path("out").glob("*.txt"))
    assert re.search(EXPECTED[heading], capsys.readouterr().out + written)


def test_links_lead_to_files():
    links = [p.parent / to for p in PAGES for to in re.findall(r"\]\(([^):#]+)[)#]", p.read_text())]
    assert [link for link in links if not link.exists()] == []
