import { readFile, writeFile } from 'node:fs/promises';
import { type PackedVocabulary, packVocabulary } from './unigram.js';

/** A hub `tokenizer.json`, in which a Unigram vocabulary has been packed. */
export interface TokenizerFile {
  model: { type?: string; vocab: unknown; unk_id?: number; byte_fallback?: boolean };
  added_tokens: { id: number; content: string }[];
  packed?: PackedVocabulary;
}

export async function readTokenizerFile(path: string): Promise<TokenizerFile> {
  return JSON.parse(await readFile(path, 'utf8'));
}

export async function writeTokenizerFile(source: string, target: string): Promise<void> {
  const file = await readTokenizerFile(source);
  const { vocab, unk_id = 0, byte_fallback } = file.model;
  if (Array.isArray(vocab) && !byte_fallback) {
    file.packed = packVocabulary(vocab, unk_id);
    file.model = { type: 'Unigram', vocab: [vocab[unk_id]], unk_id: 0 };
  }
  await writeFile(target, JSON.stringify(file));
}
