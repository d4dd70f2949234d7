"""What the spelling of a few words says about their place in a document."""

import re

BULLETS = "•◦▪▫■□●○◆◇♦►▶▸‣\u2043∙·❖❑❒◉➢➤✓✔®§\u2217*\\-\u2013\u2014\u2212\uf000-\uf0ff"
ROUND_BULLETS = ("o", "O", "°")
"""As a word processor types a hollow one, and as OCR reads it."""
CURRENCIES = "$€£¥₹₩₽"
BULLET = re.compile(rf"[{BULLETS}]")
ENUMERATOR = re.compile(r"\(?(\d{1,3}|[a-zA-Z]|[ivx]{2,5})\)|(\d{1,3}|[a-z]|[ivx]{2,5})\.|\[\d+\]")
DOTS = ".·…_"
LEADER = re.compile(f"[{DOTS}]+")
TRAILING_LEADER = re.compile(r"(?<=[^\s.·…]) ?[.·…]( ?[.·…]){3,}$")
SECTION_NUMBER = re.compile(r"((?:\d{1,2}|[A-Z](?=\.)|[IVX]+(?=\.))(?:\.\d{1,2})*)\.?\s+")
SUBSECTION = re.compile(r"\d{1,2}(\.\d{1,2})+\.?\s")
PLAIN_TITLE = re.compile(rf"{SUBSECTION.pattern}.*|[A-Z][a-z]+( [A-Za-z]+)*")
EQUATION_NUMBER = re.compile(r"\(([A-Z]\.?)?\d+(\.\d+)*[a-z]?\)")
NUMBERING = re.compile(rf"{EQUATION_NUMBER.pattern}|([A-Z]\.)?\d{{1,4}}(\.\d{{1,2}})*\.?")
"""Of an equation, a section or a line."""
DIVISION = re.compile(r"([^\W\d_]{4,} )?(\d{1,2}|[IVX]+|[A-Z])[.:]?|(?i:appendix|annex)")
"""Such as `Chapter 3`, on a line of its own over the title."""
NOTE_MARK = re.compile(r"\d{1,3}(?![\d.,%])|\d{1,3}\.\s|[*\u2217†‡§¶¹²³⁴⁵⁶⁷⁸⁹]")
NOTE = re.compile(r"(?i)(notes?|sources?|quelle|fuente|fonte)\s?[:.]")
CAPTION = re.compile(
    r"(?i:(supplementary |appendix )?(fig(ure|ura|uur)?|tab(le|leau|elle|ella|ela|la|el)?|chart"
    r"|exhibit|graph|diagram|scheme|listing|plate|abb(ildung)?|рис(унок)?|таблица|[图圖図表]))"
    r"(?:[.:]\s(?=[A-Z][a-z])|\.?\s*([A-Z]{0,2}[-.]?\d+([-.\u2013]\d+)*[a-zA-Z]?|[IVX]+\b)"
    r"(\s*[:;.|\u2013\u2014-](?!\d)|\s*$|\s+[^a-z\s]))"
)
TABLE = re.compile(r"(?i)(\w+ )?(tab|таб|表)")
"""Of captions, those of tables."""
NUMBER = re.compile(
    rf"[\W_]*(?:[A-Z]{{2,3}} ?[{CURRENCIES}]? ?)??\d[\d\W]*"
    r"(?:[eE][-+]?\d+)?(?:[^\W\d]{1,2}|[A-Z]{3})?\W*"
)
NUMERAL = re.compile(r"[-+\u2212±<>]?\d[\d.,±]*")
PAGE_AT_END = re.compile(r"[\s.](\d{1,4}|[ivx]{1,5})$")
NO_VALUE = re.compile(r"[-\u2013\u2014\u2212.…†‡#*]{1,3}|(?i:n[./]?a\.?)")
YEAR = re.compile(r"(19|20)\d\d([-\u2013/]\d{2,4})?\W?")
OPERATOR = re.compile(r"[=∑∫∏√∂∇≈≡∈⊂⊆→∝{}]")
SYMBOLS = re.compile(r"[-+()\[\]|]|[a-z]\d|^[A-Z]{2}[a-z]")
"""Among a few letters, they make a formula's fragment."""
PLAIN_WORD = re.compile(r"\W?[^\W\d_]{3,}(-[^\W\d_]*)*\W{0,2}")
DIGIT = re.compile(r"\d")
WORD = re.compile(r"[^\W\d_]{2}")
LONG_WORD = re.compile(r"[^\W\d_]{4}")
ADDRESS = re.compile(r"://|www\.|\w@\w")
USUAL_HEADING = re.compile(
    r"(?i)(abstract|introduction|conclusions?|acknowledge?ments?|references|bibliography"
    r"|(table of )?contents)"
)
AMOUNT_FIELD = re.compile(r".*\w\s?:\s\W{0,2}\d[\d.,]*")
OPEN_END = re.compile(r"([,/&-]|\b(and|or|of|for|the|to|in|on|with|by|from))$")


def is_value(text: str) -> bool:
    """An amount, a date, a range or a share, or the dash that stands for none."""
    return bool(NUMBER.fullmatch(text) or NO_VALUE.fullmatch(text))


def runs_on(text: str) -> bool:
    """Whether it starts as the rest of a sentence does."""
    return text.lstrip("([")[:1].islower()


def is_bullet(word: str) -> bool:
    """Beyond doubt, as a dash or a star is not."""
    return bool(BULLET.fullmatch(word)) and not is_value(word)


def is_list_marker(word: str) -> bool:
    return bool(BULLET.fullmatch(word) or ENUMERATOR.fullmatch(word))
