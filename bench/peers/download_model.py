"""Downloads a model from the hub, and prints its folder as JSON."""

import json
import sys

from huggingface_hub import snapshot_download

print(json.dumps(snapshot_download(sys.argv[1], allow_patterns=["*.json", "vocab.txt", "model.safetensors"])))
