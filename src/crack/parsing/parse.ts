// A file becomes documents as an indexer's parsing mode says. Each mode is loaded on first use.
import { GristmillError } from '../../definitions/errors.js';
import type { ParsingMode, ParsingSettings } from '../../definitions/indexer.js';
import { once } from '../../definitions/once.js';
import type { Cracker } from '../cracker.js';
import { type DefaultSettings, parseDefault } from './default-mode.js';
import { batchesOf, type Scan, TextWindow } from './scan.js';

export interface ParsedDocument {
  /** The children of `/document`, but for `metadata_storage_*`, `file_data` and `AzureSearch_DocumentKey`. */
  values: Record<string, unknown>;
  /** Where it is among the documents of its file, such as `line 12`. */
  place?: string;
  warnings?: string[];
  /** This document cannot be read, while the rest of its file can. */
  error?: string;
}

export interface WholeFile {
  name: string;
  bytes: Uint8Array;
}

export interface StreamedFile {
  name: string;
  pieces: AsyncIterable<Uint8Array>;
  /** Whether the definitions read a column of this name. */
  isRead?(name: string): boolean;
}

type Scanner = (window: TextWindow, settings: ParsingSettings, file: StreamedFile) => Scan;

const loadTextModes = once(() => import('./text-modes.js'));
const loadDecoder = once(() => import('./decode-stream.js'));
const SCANNERS: Partial<Record<ParsingMode, () => Promise<Scanner>>> = {
  delimitedText: once(async () => (await import('./csv/documents.js')).csvDocuments),
  jsonArray: once(async () => (await import('./json/documents.js')).jsonArrayDocuments),
  jsonLines: once(async () => (await import('./json/documents.js')).jsonLinesDocuments),
  markdown: once(async () => (await import('./markdown.js')).markdownDocuments),
};

/** For the modes that give one document. It rejects with a `GristmillError` that gives the cause and the place. */
export async function parseOne(settings: DefaultSettings, file: WholeFile, cracker: Cracker): Promise<ParsedDocument> {
  const isDefault = (settings.parsingMode ?? 'default') === 'default' || settings.dataToExtract === 'allMetadata';
  return isDefault ? parseDefault(settings, file, cracker) : (await loadTextModes()).parseText(settings, file);
}

/** For the modes that give many. Memory does not depend on the size of the file. Batches hold about a megabyte at most. */
export async function* parseMany(settings: ParsingSettings, file: StreamedFile): AsyncIterable<ParsedDocument[]> {
  const { parsingMode = 'default', encoding } = settings;
  const scanner = await SCANNERS[parsingMode]?.();
  if (!scanner) throw new GristmillError('invalid', `the parsing mode "${parsingMode}" gives one document`);
  const window = new TextWindow();
  const { decodeStream } = await loadDecoder();
  const text = decodeStream(file.pieces, { encoding, warn: (message) => window.warnings.push(message) });
  yield* batchesOf(scanner(window, settings, file), window, text);
}
