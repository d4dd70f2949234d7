"""Stands in for `sentence_transformers`, whose PyTorch takes gigabytes, with the same model."""

from functools import cache

import numpy as np
import onnxruntime
import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from tokenizers import Tokenizer

MODEL, EXPORT = "sentence-transformers/all-MiniLM-L6-v2", "Xenova/all-MiniLM-L6-v2"


@cache
def download():
    """The paths of the tokenizer and of the network."""
    try:
        return [hf_hub_download(EXPORT, name) for name in ("tokenizer.json", "onnx/model.onnx")]
    except LocalEntryNotFoundError:
        pytest.skip("the embedding model cannot be downloaded")


class SentenceTransformer:
    def __init__(self, name):
        assert name == MODEL
        vocabulary, network = download()
        tokenizer = Tokenizer.from_file(vocabulary)
        tokenizer.padding = None
        self._tokenizer, self._model = tokenizer.compile(), onnxruntime.InferenceSession(network)

    def encode(self, texts):
        return np.array([self._embed(text) for text in texts])

    def _embed(self, text):
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
