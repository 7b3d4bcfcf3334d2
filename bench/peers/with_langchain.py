"""LangChain's indexing API, as its guide sets it up: a SQL record manager, full cleanup, Chroma."""

import readers
from settings import CHUNK_CHARACTERS, COLLECTION, parse_arguments

arguments = parse_arguments()
files = readers.read_folder(arguments.folder)

from langchain_classic.indexes import SQLRecordManager
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.indexing import index
from langchain_core.vectorstores import VectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter

from chunk_table import ChunkTable

# The default of 100 commits ten times as often.
BATCH_SIZE = 1000
# On a CPU this is faster than the default of 32.
MODEL_BATCH_SIZE = 4


class Int8Embeddings(Embeddings):
    def __init__(self) -> None:
        from int8_model import Int8Model

        self.model = Int8Model(arguments.model, arguments.int8)

    def embed_documents(self, texts):
        return self.model.embed(texts)

    def embed_query(self, text):
        return self.model.embed([text])[0]


class TextStore(VectorStore):
    def __init__(self) -> None:
        self.table = ChunkTable(arguments.store)

    def add_documents(self, documents, *, ids, **_):
        self.table.upsert((key, chunk.metadata["source"], chunk.page_content) for key, chunk in zip(ids, documents))
        return ids

    def delete(self, ids=None, **_):
        self.table.delete("id", ids)
        return True

    def similarity_search(self, *_, **__):
        raise TypeError("This store holds no vectors.")

    @classmethod
    def from_texts(cls, *_, **__):
        raise TypeError("This store is filled by index().")


def open_embeddings() -> Embeddings:
    if arguments.int8:
        return Int8Embeddings()
    from langchain_huggingface import HuggingFaceEmbeddings

    return HuggingFaceEmbeddings(model_name=arguments.model, encode_kwargs={"batch_size": MODEL_BATCH_SIZE})


def open_store() -> VectorStore:
    if not arguments.model:
        return TextStore()
    from langchain_chroma import Chroma

    return Chroma(COLLECTION, open_embeddings(), persist_directory=str(arguments.store / "chroma"))


records = SQLRecordManager(COLLECTION, db_url=f"sqlite:///{arguments.store / 'records.sqlite'}")
records.create_schema()
splitter = RecursiveCharacterTextSplitter(chunk_size=CHUNK_CHARACTERS, chunk_overlap=0)
chunks = (Document(piece, metadata={"source": path}) for path, text in files for piece in splitter.split_text(text))
index(chunks, records, open_store(), cleanup="full", source_id_key="source", batch_size=BATCH_SIZE, key_encoder="sha256")
