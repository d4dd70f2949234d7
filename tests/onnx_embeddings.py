"""Stands in for `sentence_transformers`, whose PyTorch takes gigabytes, with the same model."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

EXPORTS = {"sentence-transformers/all-MiniLM-L6-v2": "Xenova/all-MiniLM-L6-v2"}


class SentenceTransformer:
    def __init__(self, name):
        tokenizer = Tokenizer.from_file(hf_hub_download(EXPORTS[name], "tokenizer.json"))
        tokenizer.padding = None
        self._tokenizer = tokenizer.compile()
        self._model = onnxruntime.InferenceSession(
            hf_hub_download(EXPORTS[name], "onnx/model.onnx")
        )

    def encode(self, texts):
        return np.array([self._embed(text) for text in texts])

    def _embed(self, text):
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = self._model.run(None, inputs)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)
