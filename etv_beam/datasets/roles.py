"""Pages whose words are labelled with roles, as in DocBank."""

from pathlib import Path
from typing import NamedTuple

from etv_beam.records.roles import Role

IMAGE, DOCUMENT = "_ori.jpg", "_black.pdf"
EXTENT = 1000
"""DocBank's coordinates run to this across a page, and down it."""
ROLES = {
    "title": Role.TITLE,
    "section": Role.TITLE,
    "list": Role.LIST_ITEM,
    "caption": Role.CAPTION,
    "footer": Role.FOOTNOTE,
    "table": Role.TABLE,
    "figure": Role.FIGURE,
    "equation": Role.FORMULA,
    "reference": None,
}
"""Any other class is text. That of references takes in heading and list alike: it has no role."""
RULE = "##LTLine##"


class Token(NamedTuple):
    text: str
    x: float
    """Of its centre, as a share of the page's width. `y` is a share of the height."""
    y: float
    role: Role | None


class LabelledRoles(NamedTuple):
    image: Path
    document: Path
    page: int
    """From 1."""
    tokens: list[Token]


def load_roles(folder: Path) -> list[LabelledRoles]:
    """`NAME_N_ori.jpg` shows page N, from 0, of `NAME_black.pdf`. `NAME_N.txt` labels it."""
    pages = []
    for image in sorted(folder.rglob(f"*{IMAGE}")):
        stem = image.name.removesuffix(IMAGE)
        name, _, index = stem.rpartition("_")
        tokens = _read_tokens(image.with_name(f"{stem}.txt"))
        pages.append(LabelledRoles(image, image.with_name(name + DOCUMENT), int(index) + 1, tokens))
    return pages


def _read_tokens(file: Path) -> list[Token]:
    tokens = []
    for number, line in enumerate(file.read_text("utf-8-sig").split("\n"), start=1):
        if not line.strip():
            continue
        try:
            text, left, top, right, bottom, *_, label = line.rstrip().split("\t")
            x, y = ((int(a) + int(b)) / 2 / EXTENT for a, b in ((left, right), (top, bottom)))
        except ValueError as error:
            raise ValueError(
                f"{file}, line {number}: expected a word, its box and a class"
            ) from error
        if text != RULE:
            tokens.append(Token(text, x, y, ROLES.get(label, Role.TEXT)))
    return tokens
