"""Prints as JSON the path and length of each document in a folder that all sides read alike."""

import json
import sys
from pathlib import Path

import pymupdf

import readers


def is_scan(path: Path) -> bool:
    return path.suffix == ".pdf" and any(not page.get_text().strip() for page in pymupdf.open(path))


def comparable_text(path: Path) -> str:
    if path.suffix not in readers.READERS or is_scan(path):
        return ""
    try:
        text = readers.read(str(path)).strip()
    except UnicodeDecodeError:
        return ""
    # Outside the Latin script a chunk measured in characters overflows the window, and the peers drop the rest.
    return text if len(text.encode()) < 1.1 * len(text) else ""


lengths = {str(path): len(comparable_text(path)) for path in sorted(Path(sys.argv[1]).rglob("*.*")) if path.is_file()}
print(json.dumps([{"path": path, "characters": length} for path, length in lengths.items() if length]))
