"""The shipped detector. MODEL_CARD.md says how it was made."""

from pathlib import Path

KERAS_FILE = Path(__file__).with_name("east.keras")
INT8_FILE = Path(__file__).with_name("east.int8.tflite")
RECOGNIZER_KERAS_FILE = Path(__file__).with_name("recognizer.keras")
TRAINEDDATA_FILE = Path(__file__).with_name("etv.traineddata")
