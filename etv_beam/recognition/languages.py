"""Where Tesseract's language models are."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

from etv_beam.runtime.errors import SetupError


def require(lang: str) -> None:
    """Refuse a language that is not installed. `lang` is Tesseract's form, such as `eng+deu`."""
    folder = tessdata()
    names = lang.split("+")
    missing = [
        name for name in names if not folder or not (folder / f"{name}.traineddata").is_file()
    ]
    if missing:
        packages = " ".join(f"tesseract-ocr-{name.lower().replace('_', '-')}" for name in missing)
        raise SetupError(
            f"Tesseract has no data for {', '.join(missing)}. Install it with"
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
