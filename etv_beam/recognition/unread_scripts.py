"""What becomes of a page that has words in a script which nothing here can read."""

from collections.abc import Sequence

from etv_beam.recognition import languages
from etv_beam.recognition.other_scripts import named_scripts
from etv_beam.recognition.recognizer import Reading, Recognizer
from etv_beam.text.alphabet import count_stand_ins
from etv_beam.text.scripts import STOCK_MODELS, without_borrowed

FEW_WORDS, FEW_SHARE = 12, 0.1
MIN_WORDS_IN_SCENE = 3


class UnreadScriptError(Exception):
    """The page's fault and not the job's, as other pages may need no such model."""


def unread_scripts(
    readings: Sequence[Reading], others: int, on_paper: bool, recognizer: Recognizer
) -> list[str]:
    """Their names, if the page is readable without them. It has `others` words from elsewhere."""
    counts = without_borrowed(named_scripts(readings))
    # An explicit language rules: what is in another stays unread.
    is_auto = getattr(recognizer, "lang", None) == languages.AUTO
    for script, count in counts.most_common(1):
        read = others + sum(bool(r.text) and not count_stand_ins(r.text) for r in readings)
        is_many = count > min(read, max(FEW_WORDS, FEW_SHARE * read))
        if is_auto and is_many and (on_paper or count >= MIN_WORDS_IN_SCENE):
            models = STOCK_MODELS[script]
            if not languages.installed(models):
                advice = languages.how_to_install(models[:1])
                raise UnreadScriptError(f"the page is in the {script} script. {advice}")
            if on_paper and count > read:
                raise UnreadScriptError(
                    f"the page looks like the {script} script, but Tesseract's model for that"
                    " cannot read it: name its language with `lang`"
                )
    return list(counts)
