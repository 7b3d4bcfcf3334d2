import { hash } from 'node:crypto';
import { parse } from 'node:path';
import type { Cracker } from '../../crack/cracker.js';
import { digestOf } from '../../definitions/digest.js';
import type { CrackedDocument } from '../../definitions/document.js';
import { hasCode, messageOf } from '../../definitions/errors.js';
import type { SourceItem } from '../../sources/source.js';
import { readForCracking } from './file-bytes.js';
import type { SingleReader, Skip, SourceDocument } from './reader.js';

/** The parsing mode `structured`. A document depends on its path and bytes alone, so a touched file needs no work. */
export function structuredReader(cracker: Cracker, maxFileBytes: number): SingleReader {
  return {
    open: (source, item) =>
      readForCracking(source, item, maxFileBytes).then(
        (bytes) => ({
          content: digestOf(bytes),
          parse: (isLate) =>
            cracker
              .crack({ name: item.name, bytes, images: isLate ? 'forOcr' : 'none' })
              .then((cracked) => (cracked.needsOcr && !isLate ? undefined : documentOf(item, cracked)), skipIfSound),
        }),
        skipIfSound,
      ),
  };
}

function skipIfSound(error: unknown): Skip {
  if (hasCode(error, 'unsupported', 'empty')) return { skipReason: messageOf(error) };
  throw error;
}

function documentOf(item: SourceItem, cracked: CrackedDocument): SourceDocument {
  const { name: stem, ext: extension } = parse(item.name);
  const values: Record<string, unknown> = {
    key: hash('sha256', item.path).slice(0, 20),
    content: cracked.content,
    title: cracked.title ?? stem,
    language: cracked.language,
    language_runs: cracked.languageRuns,
    page_starts: cracked.pages,
    headings: cracked.headings,
    normalized_images: cracked.images,
    metadata_storage_path: item.path,
    metadata_storage_folder: item.folder,
    metadata_storage_name: item.name,
    metadata_storage_file_extension: extension.toLowerCase(),
  };
  for (const [name, value] of Object.entries(cracked.metadata)) values[`metadata_${name}`] = value;
  return { values, warnings: cracked.warnings, characters: cracked.content.length };
}
