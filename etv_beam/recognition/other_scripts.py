"""Has Tesseract's stock models read the lines in the scripts that our model only names."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from etv_beam.imaging.crops import Crop
from etv_beam.recognition import languages
from etv_beam.recognition.recognizer import Reading, mean_confidence
from etv_beam.recognition.stock_models import StockModels
from etv_beam.recognition.tesseract import BackEnd
from etv_beam.text.alphabet import count_stand_ins
from etv_beam.text.scripts import STOCK_MODELS, without_borrowed

# What shows that a page has a script, and not a signature or a smudge.
MIN_CONFIDENCE, MIN_WORDS, MIN_SHARE = 0.7, 2, 0.2
MIN_STOCK_CONFIDENCE = 0.5
SAMPLES = 3
"""Of lines, to choose among the models of one script."""


def read_other_scripts(
    crops: Sequence[Crop], ours: list[list[Reading]], tesseract: BackEnd
) -> list[list[Reading]]:
    """A line keeps its stand-ins where no model is installed, or where that cannot read it."""
    if not named_scripts(chain(*ours), 0):
        return ours
    evidence = [named_scripts(line, 0) for line in ours]
    page = sum(evidence, Counter[str]())
    sure = without_borrowed(named_scripts(chain(*ours)), page)
    enough = min(MIN_WORDS, MIN_SHARE * sum(map(len, ours)))
    lines_of = defaultdict(list)
    for at, own in enumerate(evidence):
        for script, _ in without_borrowed(own, page).most_common(1):
            lines_of[script].append(at)
    results = list(ours)
    for script, lines in lines_of.items():
        if sure[script] >= enough and (models := languages.installed(STOCK_MODELS[script])):
            longest = sorted(lines, key=lambda at: -evidence[at].total())[:SAMPLES]
            lang = _surest(models, [crops[at] for at in longest], tesseract)
            for at in lines:
                has_latin = any(c.isascii() and c.isalpha() for w in ours[at] for c in w.text)
                names = "+".join([lang, *languages.installed(["eng"] * has_latin)])
                [theirs] = StockModels(tesseract, names).read([crops[at]])
                if mean_confidence(theirs) >= MIN_STOCK_CONFIDENCE:
                    results[at] = theirs
    return results


def named_scripts(words: Iterable[Reading], least: float = MIN_CONFIDENCE) -> Counter[str]:
    """The stand-ins of each script, in the words that reach a confidence."""
    return count_stand_ins("".join(word.text for word in words if word.confidence >= least))


def _surest(models: list[str], samples: list[Crop], tesseract: BackEnd) -> str:
    def confidence(lang: str) -> float:
        return sum(map(mean_confidence, StockModels(tesseract, lang).read(samples)))

    return max(models, key=confidence) if len(models) > 1 else models[0]
