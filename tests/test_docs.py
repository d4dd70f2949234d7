import re
from pathlib import Path

import pytest

from etv_beam.pipelines.samples import draw_samples

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    *sorted(ROOT.glob("docs/*.md")),
    ROOT / "etv_beam/weights/MODEL_CARD.md",
]
EXAMPLES = [
    pytest.param(code, id=f"{page.name} {number}")
    for page in PAGES
    for number, code in enumerate(
        re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL), 1
    )
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_each_example_gives_output(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    draw_samples(Path("samples"))
    exec(code, {"__name__": "example"})
    assert capsys.readouterr().out.strip() or list(Path("out").iterdir())


def test_links_lead_to_files():
    links = [p.parent / to for p in PAGES for to in re.findall(r"\]\(([^):#]+)[)#]", p.read_text())]
    assert [link for link in links if not link.exists()] == []
