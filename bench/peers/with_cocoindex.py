"""CocoIndex, as in its text embedding example: a memoized function per file, memoized embeddings, a SQLite target."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

import cocoindex as coco
import numpy as np
from cocoindex.connectors import localfs, sqlite
from cocoindex.ops.sentence_transformers import SentenceTransformerEmbedder
from cocoindex.ops.text import RecursiveSplitter
from cocoindex.resources.id import IdGenerator
from numpy.typing import NDArray

import chunk_table
import readers
from settings import CHUNK_CHARACTERS, COLLECTION, parse_arguments

arguments = parse_arguments("--coarse")
DATABASE = coco.ContextKey[sqlite.ManagedConnection]("database")
splitter = RecursiveSplitter()

if arguments.int8:
    from int8_model import Int8Model

    model = Int8Model(arguments.model, arguments.int8)

    @coco.fn(memo=True)
    async def embed(text: str) -> NDArray[np.float32]:
        return await asyncio.wrap_future(model.submit(text))

elif arguments.model:
    embed = SentenceTransformerEmbedder(arguments.model).embed


@dataclass
class TextRow:
    source: str
    position: int
    text: str


@dataclass
class VectorRow:
    id: int
    source: str
    text: str
    # The bytes that a sqlite-vec column holds, without the extension, which many builds of Python cannot load.
    embedding: Annotated[NDArray[np.float32], sqlite.SqliteType("BLOB", encoder=np.ndarray.tobytes)]


@coco.lifespan
def lifespan(builder: coco.EnvironmentBuilder) -> Iterator[None]:
    builder.settings.db_path = arguments.store / "state"
    with sqlite.managed_connection(arguments.store / chunk_table.FILE_NAME, load_vec=False) as database:
        with database.readonly() as connection:
            connection.executescript(chunk_table.PRAGMAS)
        builder.provide(DATABASE, database)
        yield


@coco.fn
async def embed_chunk(text: str, source: str, ids: IdGenerator, table: sqlite.TableTarget) -> None:
    table.declare_row(row=VectorRow(await ids.next_id(text), source, text, await embed(text)))


@coco.fn(memo=True)
async def process_file(file: localfs.File, table: sqlite.TableTarget) -> None:
    source = str(file.file_path.resolve())
    texts = [chunk.text for chunk in splitter.split(readers.read(source), CHUNK_CHARACTERS, chunk_overlap=0)]
    if arguments.model:
        await coco.map(embed_chunk, texts, source, IdGenerator(), table)
    else:
        for position, text in enumerate(texts):
            table.declare_row(row=TextRow(source, position, text))


@coco.fn
async def sync_folder() -> None:
    row, key = (VectorRow, ["id"]) if arguments.model else (TextRow, ["source", "position"])
    table = await sqlite.mount_table_target(DATABASE, COLLECTION, await sqlite.TableSchema.from_class(row, key))
    files = localfs.walk_dir(arguments.folder, recursive=True)
    if arguments.coarse:
        # One component for the whole folder: faster on many small files, but nothing is stored until all are done.
        await coco.map(process_file, [file async for file in files], table)
    else:
        await coco.mount_each(process_file, files.items(), table)


coco.App(coco.AppConfig(name="race"), sync_folder).update_blocking()
