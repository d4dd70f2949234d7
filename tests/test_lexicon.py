"""Known words settle what the network doubts, and nothing else."""

import numpy as np
import pytest

from etv_beam import Reading
from etv_beam.recognition.lexicon import Lexicon
from etv_beam.text.alphabet import BLANK, CLASSES

GERMAN = "wir haben eine neue rechnung nicht bitte zahlen kisten heute"


def respelt(*letters, page="", on_paper=True):
    """Each letter is sure, or is the chances of several with the likeliest first."""
    steps = [{letter: 1.0} if isinstance(letter, str) else letter for letter in letters]
    chances = np.zeros((2 * len(steps), len(CLASSES)), np.float32)
    chances[1::2, BLANK] = 1
    for row, step in zip(chances[::2], steps, strict=True):
        row[[*map(CLASSES.index, step)]] = list(step.values())
    text = "".join(next(iter(step)) for step in steps)
    word = Reading(text, float(chances.max(axis=1).prod()))
    lexicon = Lexicon(Reading(known, 1.0) for known in page.split())
    return lexicon.respelt(word, [chances], on_paper)


def test_a_known_word_wins_a_close_call_and_keeps_its_case_and_marks():
    word = respelt(*"(A", {"n": 0.6, "m": 0.4}, *"ount:")
    assert word.text == "(Amount:"
    assert 0.4 < word.confidence < 0.95
    assert respelt(*"TOT", {"4": 0.6, "A": 0.4}, "L", on_paper=False).text == "TOTAL"


@pytest.mark.parametrize(
    "letters",
    [
        pytest.param([*"A", {"n": 0.96, "m": 0.04}, *"ount"], id="plain to see"),
        pytest.param([*"TOT", {"4": 0.6, "A": 0.4}, "L"], id="code"),
        pytest.param([{"5": 0.6, "S": 0.4}, *"0", {"5": 0.6, "S": 0.4}], id="number"),
        pytest.param(["m", {"ü": 0.6, "u": 0.4}, *"st"], id="accent"),
    ],
)
def test_what_is_no_slip_stays(letters):
    read = "".join(next(iter(letter)) for letter in letters)
    assert respelt(*letters).text == read


def test_a_page_in_another_language_goes_by_its_own_words():
    assert respelt(*"ha", {"t": 0.6, "s": 0.4}, *"ten").text == "hasten"
    assert respelt(*"ha", {"t": 0.6, "s": 0.4}, *"ten", page=GERMAN).text == "hatten"
    assert respelt(*"Rech", {"m": 0.6, "n": 0.4}, *"ung", page=GERMAN).text == "Rechnung"
