"""The store for runs without a model, where a vector database would only slow a peer down."""

import sqlite3
from collections.abc import Iterable
from pathlib import Path

FILE_NAME = "chunks.sqlite"
PRAGMAS = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"


class ChunkTable:
    def __init__(self, store: Path) -> None:
        self.connection = sqlite3.connect(store / FILE_NAME)
        self.connection.executescript(
            f"""{PRAGMAS}
            CREATE TABLE IF NOT EXISTS chunks (id TEXT PRIMARY KEY, source TEXT, text TEXT);
            CREATE INDEX IF NOT EXISTS chunks_by_source ON chunks (source);"""
        )

    def upsert(self, rows: Iterable[tuple[str, str, str]]) -> None:
        with self.connection:
            self.connection.executemany("INSERT OR REPLACE INTO chunks VALUES (?, ?, ?)", rows)

    def delete(self, column: str, values: Iterable[str]) -> None:
        with self.connection:
            self.connection.executemany(f"DELETE FROM chunks WHERE {column} = ?", ((value,) for value in values))
