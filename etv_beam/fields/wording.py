"""What the spelling of a few words says about their being a label, a value or prose."""

import re
from collections.abc import Sequence

from etv_beam.fields import vocabulary
from etv_beam.fields.vocabulary import Asks
from etv_beam.structure import marks
from etv_beam.text.direction import printed_length

COLONS = (":", "\uff1a")
QUESTION_MARKS = ("?", "\uff1f", "\u061f")
MAX_LABEL_LENGTH = 60
MIN_SENTENCE_WORDS = 6

REMARK = re.compile(
    r"(?i)\W*(notes?|n\.?b|sources?|warning|caution|important|tip|hint|examples?|see( also)?|usage"
    r"|abstract|key ?words|index terms|proof|returns?|default|syntax|doi|arxiv|https?|url|p\.?s"
    r"|(dear|for|if|when|where|the|this|these|we|you|it|in|see) .*|.* (follows?|following|is|are)"
    r"|(chapter|section|part|appendix|annex|step|case|example|exercise|theorem|lemma|definition"
    r"|phase|box|article|fig\.?|figure|table|chart|exhibit|listing|algorithm) \S+)"
)
"""What prose puts before a colon."""
PROSE = re.compile(r"^\d+(\.\d+)+ |^[•▪]|(\d{4}|[a-z]{5}|\))\. |[。\uff0c]|\bhttps?$")
"""A section's number, a bullet, or the end of a sentence."""
CODE = re.compile(r"[{}<>=;\\`|\[\]\"\u201c\u201d]|::|\w_\w|\w\(\)|^-|\$[A-Za-z]")
AMOUNT = re.compile(
    rf"[-\u2212(]?(?:[A-Z]{{2,3}} ?)?[{marks.CURRENCIES}]? ?[-\u2212]?(?:\d[\d.,' ]*|[.,]\d+)"
    rf" ?(?:[{marks.CURRENCIES}]|[A-Z]{{2,3}})?[-)]?"
)
MONEY = re.compile(rf"[{marks.CURRENCIES}]|\d[.,]\d\d(?![\d%])")
CURRENCY = re.compile(rf"[{marks.CURRENCIES}]|RM|USD|EUR|GBP|CHF|CAD|AUD|INR|Rs\.?")
MONTH = re.compile(
    r"(?i)(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t(ember)?)?"
    r"|oct(ober)?|nov(ember)?|dec(ember)?)\b"
)
ENUMERATOR = re.compile(r"^(?:\(?\d{1,2}[a-z]?[.)]|\(?[a-z]\)) +")
HINT = re.compile(r"\([^\d()][^()]*\)?")
"""Such as `(please print)`."""
LOWER_WORD = re.compile(r" [a-zß-öø-ÿ\u0430-\u044f]")


def name_of(label: str) -> str:
    return ENUMERATOR.sub("", label).strip(" *-\u2013=" + "".join(COLONS))


def could_be_label(name: str) -> bool:
    """As against the start of a sentence, a caption or a line of code."""
    return (
        printed_length(name) <= MAX_LABEL_LENGTH
        and any(map(str.isalpha, name))
        and (len(name) > 1 or not name.isascii())
        and not (marks.runs_on(name) and not vocabulary.is_noun(name))
        and not PROSE.search(name)
        and not CODE.search(name)
        and not REMARK.fullmatch(name)
    )


def is_usual(name: str) -> bool:
    """Whether it is worded as the labels of invoices and forms are."""
    return bool(vocabulary.asked_by(name)) and not name[0].isdigit() and could_be_label(name)


def suits(name: str, value: str) -> bool:
    """Whether the label asks for an amount or a number, and the value is one."""
    match vocabulary.asked_by(name):
        case Asks.AMOUNT:
            return bool(AMOUNT.fullmatch(value))
        case Asks.NUMBER:
            return is_numeric(value)
    return False


def starts_a_figure(word: str) -> bool:
    return bool(marks.DIGIT.search(word) or CURRENCY.fullmatch(word) or MONTH.match(word))


def is_numeric(value: str) -> bool:
    """A date, an amount or a reference: a third of it is digits."""
    value = MONTH.sub("", value)
    return 3 * len(marks.DIGIT.findall(value)) >= len(value.replace(" ", "")) > 0


def prose_share(texts: Sequence[str]) -> float:
    return sum(map(len, filter(is_sentence, texts))) / max(sum(map(len, texts)), 1)


def may_hold_a_label(text: str) -> bool:
    """A quick look at a run of words for a usual one."""
    if text[:1].isupper() and not is_sentence(text):
        words = vocabulary.WORD.findall(text.lower())
    else:
        words = [part.rstrip(" .").rpartition(" ")[2].lower() for part in text.split(":")[:-1]]
    return any(map(vocabulary.is_noun, words))


def is_sentence(text: str) -> bool:
    spaces = text.count(" ")
    return spaces + 1 >= MIN_SENTENCE_WORDS and 2 * len(LOWER_WORD.findall(text)) > spaces
