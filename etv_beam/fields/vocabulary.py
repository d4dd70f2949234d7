"""The usual labels of invoices and forms, which need no colon to be known.

In English, German, French, Spanish, Italian, Portuguese and Dutch.
"""

import re
from enum import Enum, auto


class Asks(Enum):
    """What a label asks for."""

    AMOUNT = auto()
    NUMBER = auto()
    """Or a date, or a reference."""
    WORDS = auto()


_NOUNS = {
    Asks.AMOUNT: """
        total subtotal sub-total amount balance due tax vat gst hst discount shipping freight cash
        change paid payable tendered rounding tip gratuity deposit pay salary premium fee charge
        deductions cost gesamt netto brutto mwst ust montant tva ttc ht sous-total importe iva
        totale importo imponibile totaal subtotaal btw bedrag""",
    Asks.NUMBER: """
        # no nr number num n° nº id ref reference code zip postcode account acct phone telephone
        tel fax mobile date dated dob time period ssn iban bic swift age po expires expiry issued
        telefon plz numéro téléphone échéance número fecha teléfono nif cif numero data telefono
        telefone cpf cnpj telefoon""",
    Asks.WORDS: """
        name surname address street city town state county country email e-mail subject re cc
        attn attention company employer employee customer client patient vendor supplier applicant
        cashier salesperson department dept occupation nationality sex gender status terms currency
        method vorname nachname anschrift adresse straße ort kunde betreff nom prénom ville objet
        nombre apellido apellidos dirección ciudad cliente nome cognome indirizzo endereço naam
        adres""",
}
NOUNS = {noun: asks for asks, nouns in _NOUNS.items() for noun in nouns.split()}
ENDINGS = {
    **dict.fromkeys(("summe", "betrag"), Asks.AMOUNT),
    **dict.fromkeys(("nummer", "-nr", "datum"), Asks.NUMBER),
}
"""Of compounds."""
FIRST_NOUNS = {"total", "subtotal", "amount", "balance", "gesamt", "date", "n°", "nº", "fecha"}
"""Which lead their labels, as in `Total including VAT`."""
IN_NAMES = {"street", "city", "town", "state", "county", "company", "department", "straße", "ville"}
"""Which also end values, such as `Cape Town`."""
OF = {"of", "de", "du", "di", "van"}
PARTY = re.compile(r"from|to|\w+ed by|(bill|ship|sold|deliver|remit|invoice)(ed)? to")
ASIDE = re.compile(r"\([^()]*\)|[\d.,]+ ?%")
WORD = re.compile(r"#|[^\s/.()*#@:\uff1a]+")
MAX_WORDS = 6

QUALIFIERS = set(
    """first last middle full home work cell zip post postal due invoice order birth marital email
    e-mail phone fax account customer tax start end expiry job serial policy date of no.""".split()  # noqa: SIM905
)
"""Words that are more likely the start of the next label than the end of a value."""
COLUMN_HEAD = re.compile(r"(?i)qty\.?|quantity|description|(unit )?price|items?|menge|quantité")


def asked_by(name: str) -> Asks | None:
    """Of `Invoice date`, `Date of birth` or `VAT (20%)`. None for an unusual label."""
    bare = ASIDE.sub(" ", name.lower())
    words = WORD.findall(bare)
    if not 0 < len(words) <= MAX_WORDS or "," in bare:
        return None
    first, last = words[0], words[-1]
    if first in NOUNS and len(words) > 2 and words[1] in OF:
        return NOUNS[first]
    if last in IN_NAMES and not all(word in NOUNS or word in QUALIFIERS for word in words):
        return None
    if asks := NOUNS.get(last) or (NOUNS[first] if first in FIRST_NOUNS else None):
        return asks
    if PARTY.fullmatch(" ".join(words)):
        return Asks.WORDS
    return next((asks for ending, asks in ENDINGS.items() if last.endswith(ending)), None)


def is_noun(word: str) -> bool:
    """Whether it may make a label a usual one."""
    return word in NOUNS or word in ("from", "to", "by") or word.endswith(tuple(ENDINGS))
