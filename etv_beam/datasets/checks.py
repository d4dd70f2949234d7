"""Documents with checks of their order, tables and margins, as in olmOCR's benchmark."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, TypeAlias

Check: TypeAlias = dict[str, Any]

CHECKS = "dataset.jsonl"
KINDS = ("order", "table", "absent", "present")


def load_checks(folder: Path) -> dict[tuple[Path, int], list[Check]]:
    """By document and page. Each file of checks has its documents beside it, in `pdfs`."""
    pages = defaultdict(list)
    for file in sorted(folder.rglob(CHECKS)):
        for number, line in enumerate(file.read_bytes().splitlines(), start=1):
            try:
                if line.strip() and (check := json.loads(line))["type"] in KINDS:
                    pages[file.parent / "pdfs" / check["pdf"], check["page"]].append(check)
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"{file}, line {number}: expected pdf, page and type") from error
    return dict(pages)
