"""Prints the chunks in a peer's store as JSON, with a sample of their vectors."""

import json
import sqlite3
import sys
from pathlib import Path

import numpy as np

import chunk_table
from settings import COLLECTION

VECTOR_SAMPLES = 16


def read_chroma(path: Path):
    import chromadb

    stored = chromadb.PersistentClient(str(path)).get_collection(COLLECTION).get(include=["metadatas", "documents", "embeddings"])
    for metadata, text, vector in zip(stored["metadatas"], stored["documents"], stored["embeddings"]):
        yield metadata.get("source") or metadata["ref_doc_id"], text, vector


def read_table(path: Path):
    connection = sqlite3.connect(path)
    connection.row_factory = sqlite3.Row
    for row in map(dict, connection.execute(f"SELECT * FROM {COLLECTION}")):
        yield row["source"], row["text"], np.frombuffer(row["embedding"], np.float32) if "embedding" in row else None


store = Path(sys.argv[1])
rows = list(read_chroma(store / "chroma") if (store / "chroma").exists() else read_table(store / chunk_table.FILE_NAME))
sample = rows[:: 1 + len(rows) // VECTOR_SAMPLES]
json.dump(
    {
        "chunks": [{"source": source, "text": text} for source, text, _ in rows],
        "vectors": [{"text": text, "vector": vector.tolist()} for _, text, vector in sample if vector is not None],
    },
    sys.stdout,
)
