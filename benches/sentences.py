"""The peer for search by sentence: ONNX Runtime and a NumPy scan, a thread for each core.

Takes the model's folder, the number of templates and a file of queries. Prints queries a second.
"""

import itertools
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy
import onnxruntime
from tokenizers import Tokenizer

SECONDS = 10

folder, count, queries = Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = 1
session = onnxruntime.InferenceSession(folder / "onnx/model_quantized.onnx", options)
tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
# A scan costs the same whatever the vectors hold.
vectors = numpy.random.default_rng(7).random((count, 384), dtype=numpy.float32)
texts = itertools.cycle(queries.read_text().splitlines())


def search(text: str) -> numpy.ndarray:
    ids = numpy.array([tokenizer.encode(text, padding=None).ids])
    inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
    query = session.run(None, inputs)[0][0].mean(axis=0)
    return numpy.argpartition(vectors @ query, -20)[-20:]


def work(_: int) -> int:
    deadline, done = time.monotonic() + SECONDS, 0
    while time.monotonic() < deadline:
        search(next(texts))
        done += 1
    return done


cores = len(os.sched_getaffinity(0))
with ThreadPoolExecutor(cores) as pool:
    print(sum(pool.map(work, range(cores))) / SECONDS)
