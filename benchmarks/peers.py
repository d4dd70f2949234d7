"""Other ways to read a folder, each written as our records: `peers NAME FOLDER OUTPUT [LANG]`."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from etv_beam import Block, Line, Page, Reader, Word, words_of
from etv_beam.imaging import geometry
from etv_beam.imaging.crops import Crop
from etv_beam.records.codec import to_json

Peer = Callable[[Path], Iterator[Word]]


def reader() -> Peer:
    """Our engine without Beam."""
    engine = Reader()
    return lambda path: words_of(next(engine.read(path)))


def rapidocr() -> Peer:
    from rapidocr import RapidOCR

    # One thread takes the least CPU time.
    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    engine = RapidOCR(params=threads)

    def read(path: Path) -> Iterator[Word]:
        result = engine(str(path), return_word_box=True)
        for line in result.word_results if result.txts else ():
            yield from (
                Word(text, geometry.flatten(np.array(box)), float(c)) for text, c, box in line
            )

    return read


def tesseract(lang: str = "eng") -> Peer:
    """Tesseract alone, with its own page layout analysis, in process."""
    from tesserocr import RIL, PyTessBaseAPI, iterate_level

    from etv_beam.recognition.languages import tessdata

    api = PyTessBaseAPI(f"{tessdata()}/", lang, variables={"preserve_interword_spaces": "1"})

    def read(path: Path) -> Iterator[Word]:
        api.SetImageFile(str(path))
        api.Recognize()
        # Its Korean words are syllables, but its lines have the right spaces.
        level = RIL.TEXTLINE if lang == "kor" else RIL.WORD
        for part in iterate_level(api.GetIterator(), level):
            if not part.Empty(level) and (text := part.GetUTF8Text(level).strip()):
                yield Word(
                    text, geometry.flatten(geometry.box_quads(*part.BoundingBox(level))), 1.0
                )

    return read


def textbook() -> Peer:
    """Our network in float32 TensorFlow, with one pytesseract call a box."""
    import pytesseract

    finder = Reader(runtime="tensorflow", recognizer="none")

    def read(path: Path) -> Iterator[Word]:
        pixels = np.asarray(Image.open(path).convert("RGB"))
        for word in words_of(next(finder.read(path))):
            strip = Crop(pixels, geometry.unflatten([word.quad])[0]).cut()
            yield word._replace(text=pytesseract.image_to_string(strip, config="--psm 7").strip())

    return read


PEERS = {peer.__name__: peer for peer in (reader, rapidocr, tesseract, textbook)}

if __name__ == "__main__":
    read, folder, output = PEERS[sys.argv[1]](*sys.argv[4:]), Path(sys.argv[2]), Path(sys.argv[3])
    output.mkdir()
    with (output / "pages.jsonl").open("w") as file:
        for path in sorted(folder.iterdir()):
            block = Block("", [], "text", [Line("", [], 0.0, list(read(path)))])
            print(to_json(Page(str(path), 1, 0, 0, "", [block])), file=file)
