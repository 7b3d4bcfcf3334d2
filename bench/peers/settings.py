"""The command line and the constants that all peers share."""

import argparse
import os
from pathlib import Path

CORES = len(os.sched_getaffinity(0))
WINDOW_TOKENS = 256
# About one window of English. Measuring in characters spares the peers a tokenizer while they split.
CHUNK_CHARACTERS = 1000
COLLECTION = "chunks"


def parse_arguments(*switches: str) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Syncs a folder with a store.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("store", type=Path)
    parser.add_argument("--model", help="the model's folder; without it nothing is embedded")
    parser.add_argument("--int8", help="an ONNX file to run in place of the model's own weights")
    for switch in switches:
        parser.add_argument(switch, action="store_true")
    arguments = parser.parse_args()
    arguments.store.mkdir(parents=True, exist_ok=True)
    return arguments
