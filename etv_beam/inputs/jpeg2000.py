"""Finds damage in a JPEG 2000 code stream, whose decoders make pixels of nearly any bytes."""

import re

START, CODING_STYLE = b"\xff\x4f\xff\x51", b"\xff\x52"
START_OF_TILE, START_OF_DATA, END = b"\xff\x90", b"\xff\x93", b"\xff\xd9"
STRAY_MARKER = re.compile(rb"\xff\x91\x00\x04..|(\xff[\x90\x93-\xff])", re.DOTALL)
"""Coded data holds no marker, but for a packet's number and the end of its header."""
MAX_COMPONENTS = 4
MIN_ZEROED_BYTES = 256


def check(data: bytes) -> None:
    if not _is_whole(data):
        raise OSError("a JPEG 2000 image is corrupt or truncated")


def _is_whole(data: bytes) -> bool:
    def number(at: int, size: int) -> int:
        return int.from_bytes(data[at : at + size])

    if (at := data.find(START) + 2) < 2:
        return False
    tile_end, zeroed = 0, None
    while at < len(data) and (marker := data[at : at + 2]) != END:
        if marker[0] != 0xFF:
            return False
        if marker == START_OF_DATA:
            coded = data[at + 2 : tile_end]
            if tile_end <= at or any(STRAY_MARKER.findall(coded)) or (zeroed and zeroed in coded):
                return False
            at = tile_end
            continue
        if marker == START_OF_TILE:  # the last may leave its length open
            tile_end = at + length if (length := number(at + 6, 4)) else data.rfind(END)
        elif marker == CODING_STYLE:
            # An empty packet is a zero. Without precincts, a tile has few packets.
            has_precincts, layers, levels = (
                number(at + 4, 1) & 1,
                number(at + 6, 2),
                number(at + 9, 1),
            )
            packets = layers * (levels + 1) * MAX_COMPONENTS
            zeroed = None if has_precincts else bytes(min(packets, len(data)) + MIN_ZEROED_BYTES)
        at += 2 + number(at + 2, 2)
    return 0 < tile_end == at <= len(data)
