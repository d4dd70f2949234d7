"""Tesseract's language models: their names, and where they are."""

import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from etv_beam.runtime.errors import SetupError

AUTO = "auto"
_TESSERACTS_OWN = {"nob": "nor", "nno": "nor", "zho": "chi_sim"}
"""Where it departs from ISO 639."""


def in_tesseracts_names(lang: str) -> str:
    """`de+zh-TW` is `deu+chi_tra`."""
    return "+".join(map(_name, lang.split("+")))


def _name(code: str) -> str:
    if not re.fullmatch(r"[A-Za-z]{2}([-_]\w+)*", code):
        return code
    import langcodes

    try:
        language = langcodes.Language.get(code)
        name = language.to_alpha3()
    except (LookupError, ValueError) as error:
        raise ValueError(f"lang must name languages, as de or deu does: {code!r}") from error
    is_traditional = name == "zho" and language.maximize().script == "Hant"
    return "chi_tra" if is_traditional else _TESSERACTS_OWN.get(name, name)


def file_of(name: str) -> Path:
    return Path(tessdata() or "", f"{name}.traineddata")


def installed(names: Sequence[str]) -> list[str]:
    return [name for name in names if tessdata() and file_of(name).is_file()]


def require(lang: str) -> None:
    """Refuse a language that is not installed. `lang` is Tesseract's form, such as `eng+deu`."""
    if missing := [name for name in lang.split("+") if not installed([name])]:
        raise SetupError(how_to_install(missing))


def how_to_install(names: Sequence[str]) -> str:
    packages = " ".join(f"tesseract-ocr-{name.lower().replace('_', '-')}" for name in names)
    return (
        f"Tesseract has no data for {', '.join(names)}. Install it with"
        f" `sudo apt-get install tesseract-ocr {packages}` or"
        " `brew install tesseract tesseract-lang`, or set TESSDATA_PREFIX to its folder."
    )


@cache
def tessdata() -> Path | None:
    if prefix := os.environ.get("TESSDATA_PREFIX"):
        return Path(prefix)
    if not shutil.which("tesseract"):
        return None
    listing = subprocess.run(
        ["tesseract", "--list-langs"], capture_output=True, text=True, check=False
    )
    match = re.search(r'"(.+)"', listing.stdout)
    return Path(match[1]) if match else None
