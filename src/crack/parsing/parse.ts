import type { ParsingSettings } from '../../definitions/indexer.js';
import type { Cracker } from '../cracker.js';

export interface ParsedDocument {
  /** The children of `/document`, but for `metadata_storage_*`, `file_data` and `AzureSearch_DocumentKey`. */
  values: Record<string, unknown>;
  /** Where it is among the documents of its file, such as `line 12`. */
  place?: string;
  warnings?: string[];
  /** This document cannot be read, while the rest of its file can. */
  error?: string;
}

/** For the modes that give one document. It rejects with a `GristmillError` that gives the cause and the place. */
export async function parseOne(
  _settings: ParsingSettings,
  _file: { name: string; bytes: Uint8Array },
  _cracker: Cracker,
): Promise<ParsedDocument> {
  throw new Error('not written');
}

/** For the modes that give many. Memory does not depend on the size of the file. Batches hold about a megabyte at most. */
export function parseMany(
  _settings: ParsingSettings,
  _file: { name: string; pieces: AsyncIterable<Uint8Array> },
): AsyncIterable<ParsedDocument[]> {
  throw new Error('not written');
}
