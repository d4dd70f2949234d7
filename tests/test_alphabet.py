import numpy as np
import pytest

from etv_beam.recognition import languages
from etv_beam.recognition.decoding import Band, decode, page_prior
from etv_beam.text.alphabet import BLANK, CLASSES, count_stand_ins, spell
from etv_beam.text.lookalikes import settle
from etv_beam.text.scripts import count_scripts


def settled(*lines):
    return [" ".join(words) for words in settle([line.split() for line in lines])]


@pytest.mark.parametrize(
    "text",
    [
        "Příliš žluťoučký kůň úpěl ďábelské ódy",
        "Zażółć gęślą jaźń, ŁÓDŹ, Győr, Şişli, Timișoara, Ħamrun, Ķekava",
        "Tiếng Việt được viết bằng chữ Quốc ngữ ở ĐÀ NẴNG",
        "Съешь ещё этих мягких булок с сахаром, а файл PDF в USB-накопителе оставь",
        "Київ і Львів є містами, їх історія цікава",
        "Ο καλός μύλος όλα τα αλέθει, ΚΑΙ ΠΟΤΕ ΔΕΝ ΣΤΑΜΑΤΑ",
        "The gap is 5 μm ± 2 at ΔT = 3 °C, “or so” — α-helix™",
    ],
)
def test_text_comes_back_from_its_spelling(text):
    assert settled(spell(text)) == [text]


def test_a_word_is_never_in_two_alphabets():
    assert settled("the paper was reтurned to the sender") == [
        "the paper was reTurned to the sender"
    ]
    assert settled("эmo былo в cyббomy") == ["это было в субботу"]
    rng, letters = np.random.default_rng(0), [c for c in CLASSES if count_scripts(c)]
    for word in settled(*("".join(rng.choice(letters, 5)) for _ in range(300))):
        scripts = count_scripts(word)
        assert "Cyrillic" not in scripts or len(scripts) == 1


def test_a_dash_before_a_number_is_its_sign():
    assert settled("–418.62 (—7) 1990–95 – 3") == ["-418.62 (-7) 1990–95 – 3"]


def test_other_scripts_are_spelt_by_their_names():
    assert count_stand_ins(spell("שלום עולם 中文 ไทย")) == {"Hebrew": 2, "Han": 2, "Thai": 1}


def read(*lines):
    """Each step of a line is a letter, "_" for the blank, or the chances of several."""
    steps = [" ", *(step for line in lines for step in (*line, " "))]
    rows = np.zeros((len(steps), len(CLASSES)), np.float32)
    for row, step in zip(rows, steps, strict=True):
        for letter, chance in ({step: 1} if isinstance(step, str) else step).items():
            row[BLANK if letter == "_" else CLASSES.index(letter)] = chance
    band = Band(rows, np.cumsum([0, *(len(line) + 1 for line in lines)]))
    return decode(band, page_prior(band))


NEARLY_A_SIGN = {"-": 0.3, "_": 0.7}


def test_a_faint_sign_that_is_spread_over_two_steps_is_kept():
    [[word]] = read([{"-": 0.4, "_": 0.6}, {"-": 0.4, "_": 0.6}, "7"])
    assert word.text == "-7"


def test_a_sign_that_was_nearly_seen_lowers_the_confidence_of_its_word_alone():
    [[first, second]] = read([NEARLY_A_SIGN, *"7_ 11_1"])
    assert (first.text, second.text) == ("7", "11")
    assert (first.confidence, second.confidence) == pytest.approx((0.583, 1), abs=1e-3)


def test_a_doubtful_accent_stands_only_on_a_page_that_has_it():
    for other, expected in (("e", "e"), ("é", "é")):
        [word], _ = read([{"é": 0.6, "e": 0.4}], other)
        assert word.text == expected


def test_languages_may_go_by_their_short_codes():
    given = "de+pt-BR+zh+zh-TW+nb+chi_sim+eng"
    assert languages.in_tesseracts_names(given) == "deu+por+chi_sim+chi_tra+nor+chi_sim+eng"


def test_a_sign_is_not_lost_for_doubt_about_its_length():
    [word], _ = read([{"-": 0.35, "\u2013": 0.25, "_": 0.4}, "7"], "\u2013")
    assert word.text == "-7"


def test_doubt_at_the_start_of_a_line_is_none_about_the_line_before():
    [first], [second] = read("12", [NEARLY_A_SIGN, "7"])
    assert (first.confidence, second.confidence) == pytest.approx((1, 0.583), abs=1e-3)


def test_a_code_with_digits_stays_latin_in_a_cyrillic_line():
    assert settled(spell("для архитектур x86 и ppc64el")) == ["для архитектур x86 и ppc64el"]
