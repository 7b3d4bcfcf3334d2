// What folders, containers and buckets have in common as an indexer's source.
import { extname } from 'node:path';
import type { DataSourceDefinition } from '../definitions/data-source.js';
import { GristmillError } from '../definitions/errors.js';
import type { IndexerConfiguration } from '../definitions/indexer.js';
import type { ItemFilter } from './source.js';

export const MD5_NODE = 'metadata_storage_content_md5';
export const SAS_NODE = 'metadata_storage_sas_token';
export const CONTENT_TYPE_NODE = 'metadata_storage_content_type';

export interface StorageFacts {
  name: string;
  path: string;
  size: number;
  modified: Date | undefined;
  contentType?: string;
  /** In base64. */
  md5?: string;
  /** What must follow `path` in a request for the file. */
  sasToken?: string;
}

export function storageNodes(facts: StorageFacts): Record<string, unknown> {
  return {
    metadata_storage_name: facts.name,
    metadata_storage_path: facts.path,
    metadata_storage_size: facts.size,
    metadata_storage_file_extension: extname(facts.name),
    metadata_storage_last_modified: facts.modified?.toISOString() ?? null,
    [CONTENT_TYPE_NODE]: facts.contentType ?? null,
    [MD5_NODE]: facts.md5 ?? null,
    [SAS_NODE]: facts.sasToken ?? '',
  };
}

/** A blob's name as it stands in the URLs that Azure's indexers give. */
export function encodeBlobName(name: string): string {
  return encodeURI(name.toWellFormed()).replace(/[?#]/g, encodeURIComponent);
}

/** The names of the folders that `container.query` goes through. */
export function queriedFolders({ container }: DataSourceDefinition): string[] {
  const folders = (container.query ?? '').split(/[/\\]/).filter((folder) => folder !== '' && folder !== '.');
  if (!folders.includes('..')) return folders;
  const problem = `container.query "${container.query}" must name a folder within "${container.name}", without ..`;
  throw new GristmillError('invalid', problem);
}

/** Exclusion wins. An extension may be written in any case, and as `.pdf`, `pdf` or `*.pdf`. */
export function extensionFilter(configuration: IndexerConfiguration): ItemFilter {
  const [indexed, excluded] = [configuration.indexedFileNameExtensions, configuration.excludedFileNameExtensions].map(
    (list) => (list?.toLowerCase().match(/[^\s,;]+/g) ?? []).map((one) => one.replace(/^\*?\.?/, '.')),
  );
  return ({ name }) => {
    const ends = (extension: string): boolean => name.toLowerCase().endsWith(extension);
    return !excluded.some(ends) && (indexed.length === 0 || indexed.some(ends));
  };
}
