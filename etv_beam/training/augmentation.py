"""Random crops, and the wear that cameras, scanners and faxes add."""

import math

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image

from etv_beam.imaging import geometry, ink
from etv_beam.imaging.arrays import Pixels, Quads
from etv_beam.training.sample import Sample


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def random_angle(rng: Generator, slanted: float, sideways: float) -> float:
    """Near level, but with the given chances at any slant and at any quarter turn."""
    slant = rng.uniform(-0.78, 0.78) if rng.random() < slanted else rng.normal(0, 0.06)
    return slant + math.pi / 2 * (int(rng.integers(1, 4)) if rng.random() < sideways else 0)


def random_crop(rng: Generator, sample: Sample, size: tuple[int, int], spots: Quads) -> Sample:
    """A scaled, turned crop of (width, height) that shows one of `spots`, if there are any."""
    scale = log_uniform(rng, 0.75, 1.9)
    centre = rng.uniform(0.05, 0.95, 2) * sample.pixels.shape[1::-1]
    if len(spots):
        spot = spots[rng.integers(len(spots))]
        height = max(float(min(geometry.heights(spot), geometry.widths(spot) * 2)), 1.0)
        highest = min(100, size[1] * 0.6)
        if rng.random() < 0.15 or not 9 < height * scale < highest:
            scale = min(log_uniform(rng, 10, min(64, highest)) / height, 2.5)
        leeway = np.maximum(size - np.ptp(spot, axis=0) * scale - 24, 16) / 2
        centre = spot.mean(axis=0) + rng.uniform(-leeway, leeway) / scale
    stretch = log_uniform(rng, 0.66 if rng.random() < 0.3 else 0.87, 1.15)
    scales = (scale * stretch, scale / stretch)
    angle = random_angle(rng, slanted=0.08, sideways=0.03)
    # A sign that is seen from the side narrows and leans, while its uprights stay upright.
    lean = np.eye(3)
    lean[1, 0] = rng.normal(0, 0.12) * (rng.random() < 0.4)
    matrix = geometry.affine(angle, scales, target=np.divide(size, 2)) @ lean
    matrix = matrix @ geometry.affine(source=centre)
    pixels = geometry.warp(sample.pixels, matrix, size, fill=rng.uniform(0, 255))
    return Sample(pixels, geometry.transform(sample.quads, matrix), sample.ignored)


def mirror(sample: Sample) -> Sample:
    quads = sample.quads[:, [1, 0, 3, 2]] * (-1, 1) + (sample.pixels.shape[1], 0)
    return Sample(cv2.flip(sample.pixels, 1), quads, sample.ignored)


def recolour(rng: Generator, pixels: Pixels) -> Pixels:
    """Change saturation, channel order, contrast, brightness and, now and then, polarity."""
    saturation = 0.0 if rng.random() < 0.1 else rng.uniform(0.6, 1.4)
    mixing = saturation * np.eye(3) + (1 - saturation) / 3
    if rng.random() < 0.3:
        mixing = rng.permutation(mixing)
    contrast = log_uniform(rng, 0.6, 1.4) * (-1 if rng.random() < 0.04 else 1)
    mean = float(pixels[::8, ::8].mean())
    offset = mean * (1 - contrast) + rng.uniform(-30, 30) + rng.normal(0, 4, 3)
    return cv2.transform(pixels, np.c_[mixing * contrast, offset])


def wear(rng: Generator, pixels: Pixels, blur: float) -> Pixels:
    """Uneven light, a blur of up to `blur` pixels, noise and JPEG, each at random."""
    size = pixels.shape[1::-1]
    worn: Pixels = pixels.astype(np.float32)
    plane = (*size[::-1], 1)[: pixels.ndim]
    if rng.random() < 0.4:
        light = rng.uniform(rng.uniform(0.45, 0.95), 1.05, rng.integers(2, 5, 2))
        worn *= cv2.resize(light.astype(np.float32), size, interpolation=cv2.INTER_CUBIC).reshape(
            plane
        )
    if rng.random() < 0.55:
        across, down = rng.uniform(0.2, max(blur, 0.3), 2)
        worn = cv2.GaussianBlur(worn, (0, 0), across, sigmaY=down)
    if rng.random() < 0.45:
        worn += rng.standard_normal(plane, np.float32) * log_uniform(rng, 2, 14)
    worn = np.clip(worn, 0, 255).astype(np.uint8)
    if rng.random() < 0.4:
        _, encoded = cv2.imencode(
            ".jpg", worn, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20, 90))]
        )
        worn = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_UNCHANGED))
    return worn


def photocopied(rng: Generator, coverage: Pixels) -> Pixels:
    """Strokes about three pixels wide, made ragged, and either clogged or broken."""
    grain = rng.standard_normal(np.array(coverage.shape) // 2, np.float32) * rng.uniform(5, 40)
    spread = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.6, 1.5))
    level = np.clip(rng.uniform(0.2, 0.62) * spread.max(), 45, None)
    return np.asarray(spread + cv2.resize(grain, coverage.shape[::-1]) > level, np.uint8) * 255


def wobbled(rng: Generator, coverage: Pixels, em: int) -> Pixels:
    """As by an unsteady hand, so that no two letters are alike."""
    height, width = coverage.shape
    knots = rng.normal(0, em * rng.uniform(0.02, 0.05), (2 * height // em, 2 * width // em, 2))
    drift = cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)
    rows, columns = np.ogrid[:height, :width]
    across = columns + drift[..., 0] + rng.normal(0.08, 0.14) * (rows - height / 2)
    down = rows + drift[..., 1]
    return cv2.remap(coverage, across.astype(np.float32), down.astype(np.float32), cv2.INTER_LINEAR)


def fax(rng: Generator, pixels: Pixels) -> Pixels:
    """Black and white, by dither or by a noisy threshold, at a resolution above the sample's."""
    size = pixels.shape[1::-1]
    grey = cv2.resize(ink.grey(pixels), None, fx=2, fy=rng.choice([1, 2]))
    if rng.random() < 0.3:
        white = np.asarray(Image.fromarray(grey).convert("1"))
    else:
        middle, _ = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)
        noise = rng.standard_normal(grey.shape, np.float32) * rng.uniform(2, 25)
        white = grey + noise > middle + rng.uniform(-25, 20)
    faxed = cv2.resize(white.astype(np.uint8) * 255, size, interpolation=cv2.INTER_AREA)
    return faxed if pixels.ndim == 2 else ink.rgb(faxed)
