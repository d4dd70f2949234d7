"""Makes labelled pages from real PDFs with Poppler: `printed_pages FOLDER PAGES PDF...`."""

import html
import re
import subprocess
import sys
import unicodedata
from pathlib import Path

DPI = 300
WORD = re.compile(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>')
PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2212", "''\"\"-")


def label_page(pdf: Path, page: str, folder: Path) -> None:
    name, only = f"{pdf.stem.replace('.', '-')}-{page}", ["-f", page, "-l", page]
    subprocess.run(
        ["pdftoppm", *only, "-r", str(DPI), "-gray", "-png", "-singlefile", pdf, folder / name],
        check=True,
    )
    words = subprocess.check_output(["pdftotext", *only, "-bbox", pdf, "-"], text=True)
    with (folder / f"gt_{name}.txt").open("w") as labels:
        for *box, marked_up in WORD.findall(words):
            left, top, right, bottom = (round(float(points) * DPI / 72) for points in box)
            text = unicodedata.normalize("NFKC", html.unescape(marked_up)).translate(PLAIN_MARKS)
            if any(map(str.isalnum, text)):
                print(
                    left, top, right, top, right, bottom, left, bottom, text, sep=",", file=labels
                )


if __name__ == "__main__":
    (target := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for file in sys.argv[3:]:
        for number in sys.argv[2].split(","):
            label_page(Path(file), number, target)
