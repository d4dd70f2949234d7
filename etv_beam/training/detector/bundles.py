"""Which layers write and read each set of the backbone's channels."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from etv_beam.detection.network import BLOCKS_PER_STAGE

READERS_OF_STAGES = ("merge3_skip", "merge2_skip", "merge1_skip", "head_reduce")


class Bundle(NamedTuple):
    """Channels that must change together, as all along a stage's residual path."""

    width: int
    writers: list[str]
    readers: dict[str, list[str]]
    """For each layer whose output has these channels, the convolutions that take it."""


def bundles_of(widths: Sequence[int]) -> Iterator[Bundle]:
    yield Bundle(widths[0], ["stem"], {"stem_out": _entrances(1)})
    for stage, count in enumerate(BLOCKS_PER_STAGE, start=1):
        inner, outer = widths[2 * stage - 1 : 2 * stage + 1]
        blocks = [f"stage{stage}_{block}" for block in range(count)]
        for block in blocks:
            for writer, reader in (("reduce", "spatial"), ("spatial", "expand")):
                readers = {f"{block}_{writer}_relu": [f"{block}_{reader}"]}
                yield Bundle(inner, [f"{block}_{writer}"], readers)
        takers = [[f"{block}_reduce"] for block in blocks[1:]]
        takers.append([READERS_OF_STAGES[stage - 1], *_entrances(stage + 1)])
        yield Bundle(
            outer,
            [f"{blocks[0]}_shortcut", *(f"{block}_expand" for block in blocks)],
            {f"{block}_out": names for block, names in zip(blocks, takers, strict=True)},
        )


def _entrances(stage: int) -> list[str]:
    exists = stage <= len(BLOCKS_PER_STAGE)
    return [f"stage{stage}_0_{part}" for part in ("reduce", "shortcut") if exists]
