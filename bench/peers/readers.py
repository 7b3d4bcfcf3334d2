"""Text extraction for all peers. Each library is imported when its format is first met."""

import atexit
import multiprocessing
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from settings import CORES

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
HTML_BLOCKS = ("p", "div", "li", "tr", "br", "pre", "title", "h1", "h2", "h3", "h4", "h5", "h6")


def table_row(cells: Iterable[object]) -> str:
    return "| " + " | ".join(str(cell) for cell in cells if cell is not None)


def read_plain(path: str) -> str:
    with open(path, encoding="utf-8") as file:
        return file.read()


def read_pdf(path: str) -> str:
    import pymupdf

    with pymupdf.open(path) as document:
        return "\n\n".join(page.get_text() for page in document)


def read_html(path: str) -> str:
    from lxml import etree

    root = etree.fromstring(read_plain(path).encode(), etree.HTMLParser(encoding="utf-8"))
    etree.strip_elements(root, "script", "style", with_tail=False)
    for block in root.iter(*HTML_BLOCKS):
        block.tail = "\n\n" + (block.tail or "")
    return etree.tostring(root, method="text", encoding="unicode")


def read_docx(path: str) -> str:
    from zipfile import ZipFile

    from lxml import etree

    with ZipFile(path) as archive:
        root = etree.fromstring(archive.read("word/document.xml"))
    return "\n\n".join("".join(paragraph.itertext(f"{WORD}t", with_tail=False)) for paragraph in root.iter(f"{WORD}p"))


def read_pptx(path: str) -> str:
    from pptx import Presentation

    blocks = []
    for slide in Presentation(path).slides:
        for shape in slide.shapes:
            if shape.has_text_frame:
                blocks.append(shape.text_frame.text)
            elif shape.has_table:
                blocks.append("\n".join(table_row(cell.text for cell in row.cells) for row in shape.table.rows))
    return "\n\n".join(blocks)


def read_xlsx(path: str) -> str:
    from openpyxl import load_workbook

    sheets = load_workbook(path, read_only=True, data_only=True)
    return "\n\n".join("\n".join(table_row(row) for row in sheet.values if any(row)) for sheet in sheets)


READERS = {
    ".csv": read_plain,
    ".docx": read_docx,
    ".html": read_html,
    ".md": read_plain,
    ".pdf": read_pdf,
    ".pptx": read_pptx,
    ".txt": read_plain,
    ".xlsx": read_xlsx,
}


def read(path: str) -> str:
    return READERS[os.path.splitext(path)[1]](path)


def read_folder(folder: Path) -> Iterator[tuple[str, str]]:
    """Starts reading on every core at once, so that it overlaps the caller's imports. Yields path and text."""
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names]
    pool = multiprocessing.get_context("fork").Pool(CORES)
    # Also keeps the pool alive: one that is garbage-collected from its own thread deadlocks.
    atexit.register(pool.terminate)
    texts = pool.imap(read, paths, chunksize=1 + len(paths) // 100)
    pool.close()
    return zip(paths, texts)
