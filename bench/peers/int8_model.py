"""Runs Gristmill's int8 graph as Gristmill does: one unpadded text per call, one call per core."""

from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from settings import CORES, WINDOW_TOKENS


class Int8Model:
    def __init__(self, model_folder: str, graph: str) -> None:
        self.tokenizer = Tokenizer.from_file(f"{model_folder}/tokenizer.json")
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(WINDOW_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        # ONNX Runtime releases the GIL, so threads use every core.
        self.threads = ThreadPoolExecutor(CORES)

    def submit(self, text: str) -> Future:
        return self.threads.submit(self._embed_one, text)

    def embed(self, texts: list[str]) -> list[np.ndarray]:
        return list(self.threads.map(self._embed_one, texts))

    def _embed_one(self, text: str) -> np.ndarray:
        ids = np.array([self.tokenizer.encode(text).ids], np.int64)
        vector = self.session.run(["last_hidden_state"], {"input_ids": ids})[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)
