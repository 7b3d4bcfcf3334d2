"""LlamaIndex's IngestionPipeline with document management: a persisted docstore, upserts and deletes, Chroma."""

import readers
from settings import CHUNK_CHARACTERS, COLLECTION, parse_arguments

arguments = parse_arguments()
files = readers.read_folder(arguments.folder)

from llama_index.core import Document
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import TransformComponent
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores.types import BasePydanticVectorStore

from chunk_table import ChunkTable


class Int8Embedding(TransformComponent):
    def __call__(self, nodes, **_):
        from int8_model import Int8Model

        vectors = Int8Model(arguments.model, arguments.int8).embed([node.text for node in nodes])
        for node, vector in zip(nodes, vectors):
            node.embedding = vector.tolist()
        return nodes


class TextStore(BasePydanticVectorStore):
    stores_text: bool = True
    table: ChunkTable

    @property
    def client(self):
        return self.table

    def add(self, nodes, **_):
        self.table.upsert((node.node_id, node.ref_doc_id, node.text) for node in nodes)
        return [node.node_id for node in nodes]

    def delete(self, ref_doc_id, **_):
        self.table.delete("source", [ref_doc_id])

    def query(self, *_, **__):
        raise TypeError("This store holds no vectors.")


def open_embedding() -> TransformComponent:
    if arguments.int8:
        return Int8Embedding()
    from llama_index.embeddings.huggingface import HuggingFaceEmbedding

    return HuggingFaceEmbedding(model_name=arguments.model)


def open_store() -> BasePydanticVectorStore:
    if not arguments.model:
        return TextStore(table=ChunkTable(arguments.store))
    import chromadb
    from llama_index.vector_stores.chroma import ChromaVectorStore

    client = chromadb.PersistentClient(str(arguments.store / "chroma"))
    return ChromaVectorStore(chroma_collection=client.get_or_create_collection(COLLECTION))


docstore_file = arguments.store / "docstore.json"
docstore = SimpleDocumentStore.from_persist_path(str(docstore_file)) if docstore_file.exists() else SimpleDocumentStore()
store = open_store()
# The splitter takes the length of what its tokenizer returns, so `str` makes it count characters.
splitter = SentenceSplitter(chunk_size=CHUNK_CHARACTERS, chunk_overlap=0, tokenizer=str, include_prev_next_rel=False)
pipeline = IngestionPipeline(
    transformations=[splitter, open_embedding()] if arguments.model else [splitter],
    docstore=docstore,
    docstore_strategy=DocstoreStrategy.UPSERTS_AND_DELETE,
    vector_store=store,
    # The cache is keyed by a run's whole input, so it could never hit here.
    disable_cache=True,
)
nodes = pipeline.run(documents=[Document(id_=path, text=text) for path, text in files], store_doc_text=False)
if not arguments.model:
    # The pipeline itself stores only nodes that have a vector.
    store.add(nodes)
docstore.persist(str(docstore_file))
