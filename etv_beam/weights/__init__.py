"""The shipped models. MODEL_CARD.md says how they were made."""

from pathlib import Path

KERAS_FILE = Path(__file__).with_name("east.keras")
INT8_FILE = Path(__file__).with_name("east.int8.tflite")
SMALL_KERAS_FILE = Path(__file__).with_name("small_east.keras")
SMALL_INT8_FILE = Path(__file__).with_name("small_east.int8.tflite")
RECOGNIZER_KERAS_FILE = Path(__file__).with_name("recognizer.keras")
RECOGNIZER_INT8_FILE = Path(__file__).with_name("recognizer.int8.tflite")
TABLES_KERAS_FILE = Path(__file__).with_name("tables.keras")
TABLES_INT8_FILE = Path(__file__).with_name("tables.int8.tflite")
TRAINEDDATA_FILE = Path(__file__).with_name("etv.traineddata")
WORDS_FILE = TRAINEDDATA_FILE.with_name("words.txt")
