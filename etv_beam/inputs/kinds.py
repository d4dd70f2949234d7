"""The kinds of file that hold text, so that one that cannot be read fails and is not skipped."""

import mimetypes
import re
from pathlib import PurePath

SIGNATURES = {
    "a damaged or unusual image": rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|GIF8[79]a|8BPS"
    rb"|RIFF....WEBP|\0\0\0\x0c(jP  |JXL )|\xff\x4f\xff\x51|....ftyp(hei[cx]|mif1|avif)|.{128}DICM",
    "a ZIP archive, or an office file or e-book in one": rb"PK\x03\x04",
    "an office file or an Outlook message": rb"\xd0\xcf\x11\xe0|\{\\rtf|!BDN",
    "an archive": rb"\x1f\x8b\x08|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a"
    rb"|\x28\xb5\x2f\xfd|.{257}ustar",
    "an e-book": rb"AT&TFORM|.{60}BOOKMOBI",
    "PostScript": rb"%!PS",
    "mail": rb"From \S+ [^\n]*\n[\w-]+: "
    rb"|(?i:(Received|Return-Path|Delivered-To|Message-ID|MIME-Version): )"
    rb"|(?=[\w-]+: )(?=(.*\n)?From: [^\n]*@)(.*\n)?(To|Subject|Date): ",
}
SUFFIXES = {
    *(".pdf", ".xps", ".oxps", ".ps", ".heic", ".heif", ".jp2", ".j2k", ".webp", ".avif", ".jxl"),
    *(".doc", ".docx", ".docm", ".odt", ".fodt", ".rtf", ".wpd", ".pages"),
    *(".ppt", ".pptx", ".odp", ".xls", ".xlsx", ".xlsm", ".xlsb", ".ods", ".fods", ".numbers"),
    *(".eml", ".emlx", ".msg", ".mbox", ".pst", ".mht", ".mhtml"),
    *(".epub", ".mobi", ".azw", ".azw3", ".fb2", ".djvu", ".cbz", ".cbr"),
    *(".zip", ".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".zst"),
}
SYSTEM_FILES = re.compile(r"\._.*|~\$.*|(eh)?thumbs\.db")
"""What macOS, Office and Windows leave beside documents, under their names or in their formats."""


def kind_of(start: bytes) -> str | None:
    """From a file's first bytes."""
    matching = (kind for kind, sign in SIGNATURES.items() if re.match(sign, start, re.DOTALL))
    return next(matching, None)


def is_named_as_document(name: str) -> bool:
    suffix = PurePath(name.lower()).suffix
    return suffix in SUFFIXES or mimetypes.types_map.get(suffix, "").startswith("image/")


def is_system_file(name: str) -> bool:
    return bool(SYSTEM_FILES.fullmatch(PurePath(name.lower()).name))
