import { extname } from 'node:path';
import { isSupportedContent, supportOf } from '../../crack/detect.js';
import { GristmillError } from '../../definitions/errors.js';
import type { Source, SourceItem } from '../../sources/source.js';

const SNIFFED_BYTES = 8192;
export const BYTES_PER_MB = 1024 * 1024;

/** Reads an item for cracking. One that cannot be cracked is refused with as little reading as possible. */
export async function readForCracking(source: Source, item: SourceItem, maxBytes: number): Promise<Uint8Array> {
  const support = supportOf(item.name);
  const supported =
    support === 'sniff' ? isSupportedContent(await source.read(item, SNIFFED_BYTES)) : support === 'supported';
  if (!supported && (support === 'unsupported' || item.size > 0)) {
    throw new GristmillError('unsupported', `unsupported file type ${extname(item.name)}`.trim());
  }
  const bytes = await readWhole(source, item, maxBytes);
  if (bytes.length === 0) throw new GristmillError('empty', 'the file is empty');
  return bytes;
}

export async function readWhole(source: Source, item: SourceItem, maxBytes: number): Promise<Uint8Array> {
  // The file may have grown since it was listed.
  const bytes = item.size <= maxBytes ? await source.read(item, maxBytes + 1) : undefined;
  if (bytes && bytes.length <= maxBytes) return bytes;
  const limit = `${maxBytes / BYTES_PER_MB} MB`;
  throw new GristmillError('tooLarge', `the file is too large: the limit is ${limit}, which --max-file-size raises`);
}
