import json
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

from etv_beam import Reader
from etv_beam.detection.network import build_east
from etv_beam.recognition.crops import Crop
from etv_beam.recognition.tesseract import RAW_LINE, Model, Tesseract
from etv_beam.training.imagenet import east_from_imagenet
from etv_beam.training.pruning import prune
from etv_beam.training.reading import loss
from etv_beam.training.reading.batches import network_input
from etv_beam.training.reading.network import build_recognizer
from etv_beam.training.recipe import Recipe
from etv_beam.training.synthetic.lettering import Lettering
from etv_beam.training.synthetic.lines import synthetic_line
from etv_beam.training.synthetic.pages import synthetic_page
from etv_beam.weights import RECOGNIZER_KERAS_FILE
from tests.drawing import NOTE, draw, font, text_of
from tests.running import command

FONTS = Path(font(10).path).parent
SMALL = ["--batch-size=2", "--crop-size=64", f"--fonts={FONTS}", "--learning-rate=1e-5"]
STAGES = ("stage1_2_out", "stage2_3_out", "stage3_5_out", "stage4_2_out")


@pytest.fixture(scope="module")
def lettering():
    return Lettering(FONTS, Recipe.words)


@pytest.fixture
def data(tmp_path):
    """Two labelled images, of which `held8.png` validates."""
    (folder := tmp_path / "data").mkdir()
    for name in ("fitted", "held8"):
        draw("Lemons", canvas=(256, 128)).save(folder / f"{name}.png")
        (folder / f"gt_{name}.txt").write_text("40,42,150,42,150,70,40,70,Lemons\n")
    return folder


def pattern():
    y, x = np.indices((128, 160))
    channels = [(x * y // 7) % 256, (3 * x + y) % 256, ((x // 16 + y // 16) % 2) * 255]
    return np.stack(channels, axis=-1)[None].astype(np.float32)


def features(model, images):
    return keras.Model(model.input, [model.get_layer(name).output for name in STAGES])(images)


def test_the_port_gives_timms_own_activations():
    """The reference is timm's `forward_intermediates` on `pattern()`: the first channels' means."""
    expected = json.loads((Path(__file__).parent / "timm_activations.json").read_text())
    for ours, theirs in zip(features(east_from_imagenet(), pattern()), expected, strict=True):
        assert np.mean(ours[0], axis=(0, 1))[:16] == pytest.approx(theirs, abs=1e-3)


def test_pruning_removes_redundant_channels_without_changing_the_features():
    model = build_east((64, 16, 16, 16))
    for layer in model.layers:
        if layer.name.endswith(("_reduce", "_spatial")) and layer.name[:6] in (
            "stage2",
            "stage3",
            "stage4",
        ):
            [kernel] = layer.get_weights()
            layer.set_weights([np.concatenate([kernel[..., :8], 2 * kernel[..., :8]], axis=-1)])
    images = np.random.default_rng(0).uniform(0, 255, (4, 128, 128, 3)).astype(np.float32)
    before, after = (
        features(m, images)[-1] for m in (model, prune(model, (64, 8, 8, 8), [images]))
    )
    assert np.abs(after - before).mean() < 0.01 * np.abs(before).mean()


@pytest.mark.parametrize("seed", range(5))
def test_synthetic_pages_follow_their_seed(lettering, seed):
    first, again, other = (
        synthetic_page(np.random.default_rng(n), lettering, 256) for n in (seed, seed, seed + 99)
    )
    assert np.array_equal(first.pixels, again.pixels)
    assert np.array_equal(first.quads, again.quads)
    assert not np.array_equal(first.pixels, other.pixels)


def test_the_rate_warms_up_holds_and_falls_with_the_tighter_budget():
    recipe = Recipe(
        steps=4000, minutes=10, learning_rate=1, decay=0.5, synthetic_pages=1, synthetic_signs=0
    )
    moments = [(99, 0), (2000, 0), (3000, 0), (2000, 540)]
    assert [recipe.rate(*moment) for moment in moments] == pytest.approx([0.5, 1, 0.5, 0.2])


@pytest.mark.parametrize("model", ["detector", "recognizer"])
def test_a_resumed_run_ends_exactly_where_an_unbroken_one_does(model, data, tmp_path):
    def train(run, steps, *more):
        # With a decay this short, the rate does not depend on the budget.
        flags = [f"--model={model}", f"--data={data}", f"--steps={steps}", "--decay=0.01", *SMALL]
        assert command("train", "--output", tmp_path / run, *flags, *more) == 0
        return dict(np.load(tmp_path / run / "checkpoint.npz"))

    unbroken, halfway = train("unbroken", 2), train("broken", 1)
    resumed = train("broken", 2, "--resume")
    del unbroken["position"]  # holds the time taken
    # TensorFlow adds up the recogniser's gradients in no set order.
    rounding = 1e-6 if model == "recognizer" else 0
    assert all(np.allclose(resumed[name], v, 0, rounding) for name, v in unbroken.items())
    assert not all(np.allclose(halfway[name], v, 0, 1e-6) for name, v in unbroken.items())
    last = json.loads((tmp_path / "broken" / "log.jsonl").read_text().splitlines()[-1])
    assert last["validation"] == {str(data): "P 1.000  R 1.000  F 1.000"}


def test_train_on_jax_without_tensorflow_then_export_and_read(data, note, tmp_path):
    script = (
        "import sys; sys.modules['tensorflow'] = sys.modules['apache_beam'] = None;"
        "from etv_beam.pipelines.cli import main; sys.exit(main())"
    )
    arguments = ["train", f"--output={tmp_path}/run", f"--data={data}", "--steps=1", *SMALL]
    subprocess.run(
        [sys.executable, "-c", script, *arguments],
        env=os.environ | {"KERAS_BACKEND": "jax"},
        check=True,
    )
    assert (
        command("export", tmp_path / "run", "--output", tmp_path / "weights", f"--fonts={FONTS}")
        == 0
    )
    assert text_of(Reader(weights=tmp_path / "weights" / "east.int8.tflite"), note) == NOTE


def test_tesseract_reads_what_the_keras_recognizer_does(lettering, tmp_path):
    assert command("export", RECOGNIZER_KERAS_FILE, "--output", tmp_path) == 0
    rng, model = np.random.default_rng(0), build_recognizer()
    model.load_weights(RECOGNIZER_KERAS_FILE)
    lines = [synthetic_line(rng, lettering, is_print=True) for _ in range(40)]
    strips = [Crop(line.pixels, line.quad).with_context() for line in lines]
    in_keras = [
        loss.decode(model.predict_on_batch(network_input(s)[None])["letters"][0]) for s in strips
    ]
    results = Tesseract().read_strips(strips, Model(tmp_path, "etv", RAW_LINE))
    in_tesseract = [" ".join(reading.text for reading in readings) for readings in results]
    # The two pad with different noise, and one of them rounds to int8.
    assert np.mean(np.equal(in_keras, in_tesseract)) >= 0.85
    assert np.mean(np.equal(in_tesseract, [line.text for line in lines])) >= 0.6
