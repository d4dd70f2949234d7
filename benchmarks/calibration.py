"""How many words and figures are wrong at each confidence, in labelled folders."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from unicodedata import normalize

import numpy as np

from etv_beam import Page, Reader, words_of
from etv_beam.datasets.folders import LabelledImage, load_folder
from etv_beam.evaluation.scores import figures, fold
from etv_beam.imaging import geometry
from etv_beam.pipelines.commands.evaluate import stored_pages
from etv_beam.recognition import calibration, signs

THRESHOLDS = (0, 0.5, 0.8, 0.9, 0.95, 0.99)
MIN_OVERLAP = 0.3


def verdicts(page: Page, truth: LabelledImage) -> Iterator[tuple[float, bool, bool]]:
    """Each labelled word's confidence, whether it is right, and whether it holds a figure.

    It is right if its letters, digits and figures are those of words that follow one another in
    the labels under it: data sets differ in where they put spaces.
    """
    words = [word for word in words_of(page) if fold(word.text)]
    quads = geometry.unflatten(word.quad for word in words)
    labels = np.reshape([label.quad for label in truth.labels], (-1, 4, 2))
    found, expected, shared = geometry.overlaps(quads, labels)
    smaller = np.minimum(geometry.areas(quads)[found], geometry.areas(labels)[expected])
    under = defaultdict(list)
    for word, label in np.c_[found, expected][shared > MIN_OVERLAP * smaller]:
        under[word].append(truth.labels[label])
    for at, own in under.items():
        if not any(label.ignored for label in own):
            own.sort(key=lambda label: label.quad[0, 0])
            tokens = [token for label in own for token in label.text.split()]
            texts = ("".join(tokens[a:b]) for a, b in combinations(range(len(tokens) + 1), 2))
            text = words[at].text
            # Joined labels no longer show which digits were raised.
            own_figures = figures(text), figures(normalize("NFKC", text))
            is_right = any(fold(t) == fold(text) and figures(t) in own_figures for t in texts)
            yield words[at].confidence, is_right, bool(figures(text))


def fit(raw: np.ndarray, is_right: np.ndarray) -> list[float]:
    """The share that is right around each knot, made to rise from 0 to 1."""
    knots = np.eye(len(calibration.RAW))
    weights = np.array([np.interp(raw, calibration.RAW, knot) for knot in knots])
    shares = (weights @ is_right + np.array(calibration.RAW)) / (weights.sum(axis=1) + 1)
    return [0.0, *np.maximum.accumulate(shares)[1:].round(3).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--held-out", type=Path, nargs="*", default=[], help="their part alone")
    parser.add_argument("--results", type=Path, help="an output of extract, to read nothing")
    parser.add_argument("--every", type=int, default=1, help="of the other folders' images")
    parser.add_argument("--fit", action="store_true", help="print a new table; never on test data")
    options = parser.parse_args()
    images = []
    for folder in options.folders:
        labelled = load_folder(folder)
        is_split = folder in options.held_out
        images += [i for i in labelled if i.is_held_out] if is_split else labelled[:: options.every]
    if options.fit:
        calibration.ON_PAPER = calibration.IN_SCENES = calibration.RAW
        signs.MIN_CONFIDENCE = 0
    reader = Reader()
    pages = (
        stored_pages(options.results, images)
        if options.results
        else (next(reader.read(i.as_stored(), on_failure=print), None) for i in images)
    )
    rows = [row for pair in zip(pages, images, strict=True) if pair[0] for row in verdicts(*pair)]
    confidence, is_right, is_figure = map(np.array, zip(*rows, strict=True))
    if options.fit:
        print(fit(confidence, is_right))
    for name, chosen in (("words", np.ones_like(is_figure)), ("figures", is_figure)):
        for least in THRESHOLDS:
            kept = chosen & (confidence >= least)
            share, wrong = kept.sum() / chosen.sum(), (kept & ~is_right).sum()
            print(f"{name} from {least}: {share:.1%} kept, {wrong} wrong of {kept.sum()}")


if __name__ == "__main__":
    main()
