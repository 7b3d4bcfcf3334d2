import { type ParsedDocument, parseMany, type StreamedFile } from '../../src/crack/parsing/parse.js';
import type { ParsingSettings } from '../../src/definitions/indexer.js';

type Content = string | Uint8Array;

export async function* piecesOf(content: Content, size = 2 ** 16): AsyncIterable<Uint8Array> {
  const bytes = Buffer.from(content);
  for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
}

export async function documentsOf(
  settings: ParsingSettings,
  content: Content,
  { size, ...file }: { size?: number } & Partial<StreamedFile> = {},
): Promise<ParsedDocument[]> {
  const documents: ParsedDocument[] = [];
  for await (const batch of parseMany(settings, { name: 'file', pieces: piecesOf(content, size), ...file })) {
    documents.push(...batch);
  }
  return documents;
}

/** The values of each document, or the place and cause of its failure. */
export async function outcomesOf(...given: Parameters<typeof documentsOf>): Promise<unknown[]> {
  return (await documentsOf(...given)).map(({ values, place, error }) => (error ? `${place}: ${error}` : values));
}
