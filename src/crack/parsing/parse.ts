import { hasCode } from '../../definitions/errors.js';
import type { ParsingSettings } from '../../definitions/indexer.js';
import type { Cracker } from '../cracker.js';
import { asBuffer } from '../signatures.js';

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
  settings: ParsingSettings,
  file: { name: string; bytes: Uint8Array },
  cracker: Cracker,
): Promise<ParsedDocument> {
  if (settings.parsingMode === 'text' || settings.parsingMode === 'json') {
    const text = (await import('../decode.js')).decodeText(asBuffer(file.bytes));
    return { values: settings.parsingMode === 'text' ? { content: text } : JSON.parse(text) };
  }
  try {
    const { content, metadata, warnings } = await cracker.crack({ ...file, images: 'none' });
    const named = Object.entries(metadata).map(([name, value]) => [`metadata_${name}`, value]);
    return { values: { content, ...Object.fromEntries(named) }, warnings };
  } catch (error) {
    if (hasCode(error, 'empty')) return { values: { content: '' } };
    throw error;
  }
}

/** For the modes that give many. Memory does not depend on the size of the file. Batches hold about a megabyte at most. */
export async function* parseMany(
  settings: ParsingSettings,
  file: { name: string; pieces: AsyncIterable<Uint8Array> },
): AsyncIterable<ParsedDocument[]> {
  const pieces: Uint8Array[] = [];
  for await (const piece of file.pieces) pieces.push(piece);
  const text = (await import('../decode.js')).decodeText(Buffer.concat(pieces));
  let records: Record<string, unknown>[];
  if (settings.parsingMode === 'jsonArray') records = JSON.parse(text);
  else if (settings.parsingMode === 'jsonLines')
    records = text
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  else {
    const headers = settings.delimitedTextHeaders ? `${settings.delimitedTextHeaders}\n` : '';
    const options = { header: true, skipEmptyLines: true, delimiter: settings.delimitedTextDelimiter ?? ',' };
    records = (await import('papaparse')).default.parse<Record<string, unknown>>(headers + text, options).data;
  }
  const documents = records.map((values, index) => ({ values, place: `record ${index + 1}` }));
  for (let start = 0; start < documents.length; start += 1000) yield documents.slice(start, start + 1000);
}
