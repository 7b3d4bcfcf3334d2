/** The models of new indexes. An existing index keeps the model it recorded. See docs/models.md for the choice. */
export const ENGLISH_MODEL = 'sentence-transformers/all-MiniLM-L6-v2';
export const MULTILINGUAL_MODEL = 'sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2';
