import json
import os
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pytest

from etv_beam import Reader
from etv_beam.datasets.folders import LabelledImage, load_folder
from etv_beam.datasets.labels import Label
from etv_beam.detection.network import build_east, load_east, widths_of
from etv_beam.imaging import geometry
from etv_beam.imaging.crops import Crop, network_input, with_fixed_levels
from etv_beam.recognition.lstm import Network
from etv_beam.recognition.tesseract import RAW_LINE, Model, Tesserocr
from etv_beam.text.alphabet import spell
from etv_beam.training import fused
from etv_beam.training.augmentation import mirror
from etv_beam.training.detector.equalising import equalise
from etv_beam.training.detector.imagenet import east_from_imagenet
from etv_beam.training.detector.pruning import prune
from etv_beam.training.muon import RelativeMuon
from etv_beam.training.recipe import Recipe
from etv_beam.training.recognizer import loss
from etv_beam.training.recognizer.dictionary import vocabulary
from etv_beam.training.recognizer.teacher import with_teacher_labels
from etv_beam.training.sample import Sample
from etv_beam.training.synthetic.lettering import Lettering
from etv_beam.training.synthetic.lines import synthetic_line
from etv_beam.training.synthetic.pages import synthetic_page
from etv_beam.weights import KERAS_FILE, RECOGNIZER_KERAS_FILE
from tests.drawing import NOTE, draw, font, text_of
from tests.running import command

FONTS = Path(font(10).path).parent
SMALL = ["--batch-size=2", "--crop-size=64", f"--fonts={FONTS}", "--learning-rate=1e-5"]
STAGES = ("stage1_2_out", "stage2_3_out", "stage3_5_out", "stage4_2_out")


@pytest.fixture(autouse=True)
def seeded_weights():
    """From some starts a gradient is near zero, and Adam scales its rounding up to a step."""
    keras.utils.set_random_seed(0)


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
    model = build_east([16] * 9)
    for layer in model.layers:
        if isinstance(layer, keras.layers.Conv2D) and layer.name.startswith(("stem", "stage")):
            halves = [values[..., :8] for values in layer.get_weights()]
            layer.set_weights([np.concatenate([half, 2 * half], axis=-1) for half in halves])
    images = np.random.default_rng(0).uniform(0, 255, (4, 128, 128, 3)).astype(np.float32)
    pruned = prune(model, [8] * 9, [images])
    before, after = (m.predict_on_batch(images)["distances"] for m in (model, pruned))
    assert widths_of(pruned) == (8,) * 9
    assert np.abs(after - before).mean() < 0.01 * np.abs(before).mean()


def test_equalising_leaves_the_function_as_it_is():
    model, images = load_east(KERAS_FILE), pattern()
    before, stem = model.predict_on_batch(images), model.get_layer("stem").get_weights()[0]
    equalise(model, [images])
    assert not np.allclose(model.get_layer("stem").get_weights()[0], stem)
    assert model.predict_on_batch(images)["score"] == pytest.approx(before["score"], abs=0.01)


def test_the_dictionary_takes_the_words_that_prose_uses_and_labels_repeat(tmp_path):
    (tmp_path / "words").write_text("lemon yuzu лимон")
    (tmp_path / "prose").write_text("A Lemon, or лимон.")
    images = [LabelledImage(tmp_path, [Label(None, f"KOPI, {w}")]) for w in ("a", "bee", "sea")]
    words = vocabulary(tmp_path / "words", tmp_path / "prose", images)
    assert words == {"lemon", "Lemon", "LEMON", "kopi", "Kopi", "KOPI"}


def test_the_fused_kernels_take_the_step_that_keras_takes():
    rng = np.random.default_rng(0)
    images, targets = rng.normal(size=(2, 8, 32, 32, 3)).astype(np.float32)
    convolution = keras.layers.Conv2D(3, 1, use_bias=False)
    plain = keras.Sequential(
        [keras.Input((32, 32, 3)), convolution, keras.layers.BatchNormalization()]
    )
    quick = fused.with_fused_norms(plain)
    for model, optimizer in ((plain, keras.optimizers.AdamW), (quick, fused.AdamW)):
        model.compile(optimizer(0.1), "mse")
        for _ in range(3):
            model.train_on_batch(images, targets)
    for ours, theirs in zip(quick.get_weights(), plain.get_weights(), strict=True):
        assert ours == pytest.approx(theirs, abs=1e-3)


def test_muon_turns_a_kernel_downhill_and_keeps_its_norm():
    start, gradient = np.random.default_rng(0).normal(size=(2, 3, 3, 8, 16)).astype(np.float32)
    kernel = keras.Variable(start)
    RelativeMuon(0.01).apply([gradient], [kernel])
    step, norm = kernel.numpy() - start, np.linalg.norm
    assert (norm(kernel), norm(step)) == pytest.approx((norm(start), 0.01 * norm(start)), rel=0.01)
    assert np.vdot(step, gradient) < -0.9 * norm(step) * norm(gradient)


def test_a_mirrored_word_keeps_its_box():
    pixels = np.zeros((32, 64, 3), np.uint8)
    pixels[8:16, 4:24] = 255
    mirrored = mirror(Sample(pixels, geometry.box_quads(4, 8, 24, 16)[None], np.array([False])))
    assert mirrored.pixels[8:16, 40:60].all()
    assert mirrored.quads[0] == pytest.approx(geometry.box_quads(40, 8, 60, 16))


def test_the_teacher_labels_only_the_unreadable_words_that_it_can_read(data):
    labels = "40,42,150,42,150,70,40,70,###\n170,90,250,90,250,120,170,120,###\n"
    (data / "gt_fitted.txt").write_text(labels)
    taught = with_teacher_labels(load_folder(data)[0])
    assert [label.text for label in taught.labels if not label.ignored] == ["Lemons"]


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


def test_the_papers_schedule_drops_tenfold_twice():
    recipe = Recipe(steps=99999, drop_every=27300, learning_rate=1e-3, synthetic_pages=0.88)
    steps = (0, 27299, 27300, 54600, 90000)
    assert [recipe.rate(step, 0) for step in steps] == pytest.approx([1e-3, 1e-3, 1e-4, 1e-5, 1e-5])


@pytest.mark.parametrize("model", ["detector", "small-detector", "recognizer"])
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
        "sys.modules['ai_edge_litert'] = None;"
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


def test_litert_and_tesseract_read_what_the_keras_recognizer_does(lettering, tmp_path):
    assert command("export", RECOGNIZER_KERAS_FILE, "--output", tmp_path) == 0
    rng = np.random.default_rng(0)
    model = keras.saving.load_model(tmp_path / RECOGNIZER_KERAS_FILE.name)
    lines = [synthetic_line(rng, lettering, is_print=True) for _ in range(40)]
    strips = [Crop(line.pixels, line.quad, is_print=True).with_context() for line in lines]
    strips = [strip[:, : strip.shape[1] // 4 * 4] for strip in strips]
    logits = [model(network_input(strip)[None])["letters"][0].numpy() for strip in strips]
    in_keras = [" ".join(loss.decode(line).split()) for line in logits]
    chances, breaks = Network(str(tmp_path / "recognizer.int8.tflite"))(strips)
    for line, ours in zip(logits, np.split(chances, breaks)[1:-1], strict=True):
        assert np.abs(keras.ops.softmax(line) - ours[1:]).sum(axis=1).mean() < 0.03
    results = Tesserocr().read([*map(with_fixed_levels, strips)], Model(tmp_path, "etv", RAW_LINE))
    in_tesseract = [" ".join(reading.text for reading in readings) for readings in results]
    # Tesseract pads with noise, rounds to int8 and has a dictionary.
    assert np.mean(np.equal(in_keras, in_tesseract)) >= 0.85
    assert np.mean(np.equal(in_tesseract, [spell(line.text) for line in lines])) >= 0.6
