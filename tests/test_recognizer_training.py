import json
import zipfile

import keras
import numpy as np
import pytest

from etv_beam.text.alphabet import CLASSES
from etv_beam.training import checkpoint, optimizers
from etv_beam.training.recognizer import loss, network
from etv_beam.training.recognizer.growing import grow
from tests.drawing import font
from tests.running import command

FIRST_CLASSES = 148
LINES = np.random.default_rng(0).uniform(-1, 1, (4, 48, 64, 1)).astype(np.float32)
SMALL = (8, 8, 16, 32, 32, 16)


@pytest.fixture(autouse=True)
def seeded_weights():
    keras.utils.set_random_seed(0)


def logits(model):
    return model.predict_on_batch(LINES)["letters"]


def test_growing_leaves_the_function_as_it_is():
    small = network.build_recognizer(SMALL)
    grown = grow(small, (8, 12, 24, 40, 48, 24))
    assert network.widths_of(grown) == (8, 12, 24, 40, 48, 24)
    assert logits(grown) == pytest.approx(logits(small), abs=1e-4)


def test_it_learns_to_read_from_a_random_start():
    rng, face = np.random.default_rng(0), font(26)
    glyphs = {d: np.asarray(face.getmask(d)).reshape(face.getmask(d).size[::-1]) for d in "0147"}

    def batch():
        texts, images = (
            ["".join(rng.choice([*glyphs], 2)) for _ in range(16)],
            np.ones((16, 48, 56, 1)),
        )
        for image, text in zip(images, texts, strict=True):
            for left, glyph in zip(
                rng.integers((4, 26), (10, 32)), map(glyphs.get, text), strict=True
            ):
                image[14 : 14 + len(glyph), left : left + glyph.shape[1], 0] -= glyph / 128
        return images.astype(np.float32), texts

    def share_read():
        images, texts = batch()
        return np.mean(
            np.equal([*map(loss.decode, model.predict_on_batch(images)["letters"])], texts)
        )

    model, (optimizer, factors) = (
        network.build_recognizer(SMALL),
        optimizers.for_recognizer("float32"),
    )
    model.compile(optimizer, loss={"letters": loss.ctc_loss})
    for part, factor in factors.items():
        part.learning_rate = 0.01 * factor
    assert share_read() == 0
    for _ in range(200):
        images, texts = batch()
        model.train_on_batch(images, {"letters": np.stack([loss.encode(t, False) for t in texts])})
    assert share_read() > 0.9


@pytest.fixture
def first_model(monkeypatch):
    """As format 1 had it: narrower, and with the first part of the alphabet."""
    with monkeypatch.context() as patch:
        patch.setattr(network, "CLASSES", CLASSES[:FIRST_CLASSES])
        return network.build_recognizer(checkpoint.FIRST_RECOGNIZER_WIDTHS)


def test_a_checkpoint_of_format_1_opens_with_its_optimiser(first_model, tmp_path):
    def compiled(model):
        model.compile(optimizers.for_recognizer("float32").optimizer)
        model.optimizer.build(model.trainable_variables)
        return model

    checkpoint.save(file := tmp_path / "run.npz", compiled(first_model), checkpoint.Position(7, 9))
    np.savez(file, **dict(np.load(file)) | {"version": 1, "widths": ()})
    model = compiled(checkpoint.load_model(file))
    assert checkpoint.restore(file, model) == (7, 9)
    assert logits(model)[..., :FIRST_CLASSES] == pytest.approx(logits(first_model), abs=1e-4)
    assert logits(model).argmax(axis=-1).max() < FIRST_CLASSES


def test_a_keras_file_of_format_1_is_exported(first_model, tmp_path):
    first_model.save(saved := tmp_path / "saved.keras")
    with zipfile.ZipFile(saved) as new, zipfile.ZipFile(tmp_path / "old.keras", "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name == "config.json":
                content = json.dumps(json.loads(content, object_hook=without_cells_units))
            old.writestr(name, content)
    (tmp_path / "words").write_text("lemon")
    flags = ("--output", tmp_path, "--words", tmp_path / "words")
    assert command("export", tmp_path / "old.keras", *flags) == 0
    exported = keras.saving.load_model(tmp_path / "recognizer.keras")
    assert logits(exported)[..., :FIRST_CLASSES] == pytest.approx(logits(first_model), abs=1e-4)


def without_cells_units(entry):
    if entry.get("class_name") == "Recurrence":
        del entry["config"]["units"]
    return entry
