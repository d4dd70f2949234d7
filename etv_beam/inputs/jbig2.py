"""Finds the end of a JBIG2 stream, as a PDF embeds it."""

LONG_COUNT = 7
"""In place of the number of segments that one refers to: the number takes four bytes."""
LONG_PAGE_NUMBER = 0x40
OPEN_LENGTH = 0xFFFFFFFF
MIN_HEADER_BYTES = 11


def check(data: bytes) -> None:
    """Raise if a segment reaches past the data. A decoder would leave the rest blank."""

    def number(at: int, size: int) -> int:
        return int.from_bytes(data[at : at + size])

    at = 0
    while at + MIN_HEADER_BYTES <= len(data):
        segment, flags, referred = number(at, 4), data[at + 4], data[at + 5] >> 5
        if referred == LONG_COUNT:
            referred = number(at + 5, 4) % 2**29
            at += 4 + referred // 8
        at += 6 + referred * (1 if segment <= 2**8 else 2 if segment <= 2**16 else 4)
        at += 4 if flags & LONG_PAGE_NUMBER else 1
        if (length := number(at, 4)) == OPEN_LENGTH:
            return
        at += 4 + length
    if at > len(data):
        raise OSError("a JBIG2 image is corrupt or truncated")
