import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { once } from '../../definitions/once.js';
import { shareTurn } from '../../processes/turns.js';
import type { FileSource, ItemFilter, Listing, SourceItem } from '../source.js';
import { CONTENT_TYPE_NODE, MD5_NODE, storageNodes } from '../storage.js';
import { FolderSource } from './folder-source.js';
import { streamSettledFile } from './read-file.js';

const loadMime = once(() => import('mime'));

export interface LocalSettings {
  /** Canonical. */
  root: string;
  ownPaths: readonly string[];
  listsIgnored?: boolean;
  admits: ItemFilter;
  /** The `metadata_storage_path` of a file. */
  addressOf(path: string): string;
}

/** A folder as an indexer's source, in its own right or in place of a container or bucket. */
export class LocalFiles extends FolderSource implements FileSource {
  constructor(private readonly settings: LocalSettings) {
    const { root, ownPaths, listsIgnored } = settings;
    const surroundings = { ownPaths, listsIgnored, ingested: new Map(), waysToIngested: new Set<string>() };
    super({ path: root, include: [], exclude: [] }, surroundings, []);
  }

  override async *list(): AsyncIterable<Listing> {
    for await (const listing of super.list()) yield { ...listing, items: listing.items.filter(this.settings.admits) };
  }

  stream(item: SourceItem): AsyncIterable<Uint8Array> {
    return streamSettledFile(item);
  }

  async describe(item: SourceItem, wanted: (name: string) => boolean): Promise<Record<string, unknown>> {
    const { size, mtime } = lstatSync(item.path);
    return storageNodes({
      name: item.name,
      path: this.settings.addressOf(item.path),
      size,
      modified: mtime,
      contentType: wanted(CONTENT_TYPE_NODE) ? await contentTypeOf(item) : undefined,
      md5: wanted(MD5_NODE) ? await md5Of(item) : undefined,
    });
  }

  async close(): Promise<void> {}
}

/** By its extension, as the tools that upload files choose it. */
async function contentTypeOf({ name }: SourceItem): Promise<string> {
  return (await loadMime()).default.getType(name) ?? 'application/octet-stream';
}

async function md5Of(item: SourceItem): Promise<string> {
  const hash = createHash('md5');
  for await (const piece of streamSettledFile(item)) {
    hash.update(piece);
    await shareTurn();
  }
  return hash.digest('base64');
}
