"""Everything that decides a training run."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from etv_beam.detection.maps import SIDE_MULTIPLE

WARM_UP_STEPS = 200


class Source(NamedTuple):
    folder: Path
    weight: float = 1.0


@dataclass(frozen=True)
class Recipe:
    model: str = "detector"
    """`detector`, `small-detector`, `recognizer` or `tables`."""
    data: tuple[Source, ...] = ()
    start: str = "shipped"
    """`shipped`, a Keras file, `imagenet` for a new detector, or `random` for the other models."""
    widths: tuple[int, ...] | None = None
    """Prune the starting detector's backbone to these widths, or grow the recogniser to them."""
    steps: int | None = None
    minutes: float | None = None
    seed: int = 0
    batch_size: int = 12
    crop_size: int = 256
    learning_rate: float = 1.5e-3
    """The peak rate."""
    decay: float = 0.6
    """The closing share of the budget, over which the rate falls to zero."""
    drop_every: int | None = None
    """The paper's schedule instead: plain Adam, its rate divided by ten this often, twice."""
    flips: float = 0.0
    """The share of real crops that are mirrored."""
    mine: str | None = None
    """`shipped` or a detector's weights file. Crops then favour the places where it errs."""
    teacher: bool = False
    """Whether the recogniser also learns the unreadable words that PP-OCR is sure of."""
    precision: str = "float32"
    synthetic_pages: float = 0.2
    synthetic_signs: float = 0.12
    fonts: Path = Path("/usr/share/fonts")
    words: Path = Path("/usr/share/dict/words")
    prose: Path | None = None
    """Running text, which gives synthetic words their real frequency and neighbours."""
    languages: Path | None = None
    """A folder with a file of running text for each further language, for the recogniser."""
    cached_images: int = 3000
    checkpoint_every: int = 500
    validate_every: int = 2000

    def __post_init__(self) -> None:
        budgets = [budget for budget in (self.steps, self.minutes) if budget is not None]
        if not budgets or min(budgets) <= 0:
            raise ValueError("a run needs a budget above zero: steps, minutes or both")
        if self.crop_size <= 0 or self.crop_size % SIDE_MULTIPLE:
            raise ValueError(
                f"the crop size must be a multiple of {SIDE_MULTIPLE}: {self.crop_size}"
            )
        if self.drop_every is not None and self.drop_every <= 0:
            raise ValueError(f"the steps between drops must be above zero: {self.drop_every}")
        if not 0 <= self.synthetic <= 1:
            raise ValueError(
                f"the synthetic shares must add up to between 0 and 1: {self.synthetic}"
            )
        if not self.data and self.synthetic < 1:
            raise ValueError("without data, the synthetic shares must add up to 1")

    @property
    def synthetic(self) -> float:
        """The share of samples that are synthetic."""
        return self.synthetic_pages + self.synthetic_signs

    @property
    def shares(self) -> list[float]:
        """Of each folder among the real samples."""
        return [source.weight / sum(s.weight for s in self.data) for source in self.data]

    def progress(self, step: int, seconds: float) -> float:
        """The share of the tighter budget that is spent."""
        by_steps = step / self.steps if self.steps else 0
        return max(by_steps, seconds / 60 / self.minutes if self.minutes else 0)

    def rate(self, step: int, seconds: float) -> float:
        """Warm up, hold, then fall. Until the fall starts, a longer budget changes nothing."""
        if self.drop_every:
            return self.learning_rate * 0.1 ** min(step // self.drop_every, 2)
        warm_up = min(WARM_UP_STEPS, (self.steps or WARM_UP_STEPS * 10) / 10)
        remaining = 1 - self.progress(step, seconds)
        return self.learning_rate * min(1, (step + 1) / warm_up, remaining / self.decay)
