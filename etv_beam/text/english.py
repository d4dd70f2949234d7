"""The shipped list of English words."""

from functools import cache

from etv_beam.weights import WORDS_FILE


@cache
def english_words() -> frozenset[str]:
    return frozenset(WORDS_FILE.read_text("ascii").split())
