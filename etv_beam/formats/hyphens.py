"""Joins the lines of a paragraph. The document's own spelling decides which hyphens stay."""

import re
from collections.abc import Iterable

from etv_beam.text import direction
from etv_beam.text.english import english_words

SOFT_HYPHEN = "\u00ad"
HYPHENS = "-\u2010"
TIGHT_DASHES = "\u2013\u2014/"
CONJUNCTIONS = {"and", "or", "und", "oder", "och", "og", "et", "ou"}
"""They follow a hyphen that stands for a word's end, as in "pre- and post-war"."""
MIN_PART = 3
"""Letters of each of two words that make a compound. Shorter ones are as likely syllables."""
MIN_TELLING_TAIL = 5
"""Letters of a word that shows a compound by itself, as "based" does, after more than a prefix."""

COMPOUND = re.compile(
    r"(self|well|non|cross|long|short|high|low|full|half|large|small|real|open|first|second|third"
    r"|two|three|four|five|six|year|world)-(?!ing|ness|est|ment|er|en[sei]|light|ly|tion)\w{4,}"
    r"|\w{4,}ly-\w{3,}ed"
    r"|\w{3,}-(based|related|oriented|driven|specific|dimensional|friendly|level|scale|term|known"
    r"|like|free|making|owned|sized|dependent)"
)
"""English ones, by a part that is seldom a mere syllable."""

_WORD = r"[^\W\d_]+"
_LINE_END = re.compile(rf"[{HYPHENS}{SOFT_HYPHEN}]\n+")
_BROKEN = re.compile(rf"\b({_WORD}){SOFT_HYPHEN}({_WORD})")
_PAIRS = re.compile(rf"\b({_WORD})(?=[{HYPHENS}]({_WORD}))")


class Spelling:
    """The words that a document writes whole, and the pairs that it writes with a hyphen."""

    def __init__(self, texts: Iterable[str]) -> None:
        tokens: set[str] = set()
        for text in map(str.lower, texts):
            tokens.update(_LINE_END.sub(SOFT_HYPHEN, text).split())
        # Most words recur, so each is searched only once.
        text = " ".join(tokens)
        broken = set(_BROKEN.findall(text))
        whole = _BROKEN.sub(" ", text)
        self._words, self._pairs = set(re.findall(_WORD, whole)), set(_PAIRS.findall(whole))
        # Many word processors break a line only at a hyphen that is there already.
        divided = sum(head + tail in self._words for head, tail in broken)
        compounds = len(broken & self._pairs)
        self._divides_words = divided > compounds or not compounds

    def leading_to(self, line: str, following: str) -> str:
        """A line, with the end that lets `following` be appended to it."""
        if line.endswith(SOFT_HYPHEN):
            return line[:-1]
        last_word, next_word = line.rsplit(" ", 1)[-1], following.split(" ", 1)[0]
        if len(last_word) > 1 and line[-1] in HYPHENS and next_word not in CONJUNCTIONS:
            return line[:-1] if self._is_one_word(last_word[:-1], next_word) else line
        if len(last_word) > 1 and line[-1] in TIGHT_DASHES:
            return line
        return line[:-1] + direction.join([line[-1], following[0]])[:-1]

    def _is_one_word(self, start: str, end: str) -> bool:
        before, after = re.search(rf"(?<![^\W\d_]){_WORD}$", start), re.match(_WORD, end)
        if not before or not after or re.search(r"://|@|^www\.", start + end):
            return False
        head, tail = before[0].lower(), after[0].lower()
        if (head, tail) in self._pairs:
            return False
        if head + tail in self._words:
            return True
        if COMPOUND.fullmatch(f"{head}-{tail}"):
            return False
        english = english_words()
        if head + tail in english and after[0].islower():
            return True
        if {head, tail} <= english and min(len(head), len(tail)) > MIN_PART:
            return False
        are_words = tail in self._words and (
            (head in self._words and min(len(head), len(tail)) >= MIN_PART)
            or (len(head) > MIN_PART and len(tail) >= MIN_TELLING_TAIL)
        )
        is_a_chain = any(hyphen in start + end.rstrip(HYPHENS) for hyphen in HYPHENS)
        keeps_its_case = before[0].isupper() == after[0][0].isupper()
        return self._divides_words and keeps_its_case and not are_words and not is_a_chain
