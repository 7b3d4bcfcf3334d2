// Containers and buckets. What differs between them is in an `ObjectStore`.
import { GristmillError } from '../../definitions/errors.js';
import type { Problem } from '../../definitions/job.js';
import { causeOf } from '../remote-errors.js';
import { emptyListing, type FileSource, type ItemFilter, type Listing, type SourceItem } from '../source.js';
import { type StorageFacts, storageNodes } from '../storage.js';

const FOLDERS_AT_ONCE = 8;
/** Each is a request of its own, so that no connection idles while slow skills work through a large file. */
const RANGE_BYTES = 8 * 1024 * 1024;
const PIECE_BYTES = 256 * 1024;

export interface StoredObject {
  key: string;
  size: number;
  etag: string;
  modified: Date | undefined;
  /** Where a listing gives them. */
  details?: Omit<ObjectDetails, 'path' | 'modified'>;
}

export interface ObjectPage {
  objects: StoredObject[];
  /** Each ends in a slash. */
  prefixes: string[];
}

export interface ObjectDetails extends Omit<StorageFacts, 'name' | 'size'> {
  metadata?: Record<string, string>;
}

export interface ObjectRange {
  bytes: Uint8Array;
  etag: string | undefined;
  /** An HTTP `Content-Range`. */
  range: string | undefined;
}

export interface ObjectStore {
  /** Of the container or bucket. It holds no secret, and does not end in a slash. */
  readonly url: string;
  /** What starts with `prefix`, as far as the next slash, in order. */
  pages(prefix: string): AsyncIterable<ObjectPage>;
  details(object: StoredObject, wanted: (name: string) => boolean): Promise<ObjectDetails>;
  /** The range may reach past the object's end. */
  download(key: string, offset: number, count: number): Promise<ObjectRange>;
  /** Whether the error says that one object does not exist. */
  isGone(error: unknown): boolean;
  close(): void;
}

export class ObjectSource implements FileSource {
  readonly root: string;
  readonly innerRoots: readonly string[] = [];
  private readonly listed = new WeakMap<SourceItem, StoredObject>();

  constructor(
    private readonly store: ObjectStore,
    private readonly folders: readonly string[],
    private readonly admits: ItemFilter,
  ) {
    this.root = [store.url, ...folders].join('/');
  }

  async *list(): AsyncIterable<Listing> {
    const waiting = [this.folders.map((folder) => `${folder}/`).join('')];
    const underWay: Promise<Listing>[] = [];
    while (waiting.length + underWay.length > 0) {
      for (const prefix of waiting.splice(Math.max(0, waiting.length - (FOLDERS_AT_ONCE - underWay.length))))
        underWay.push(this.listFolder(prefix, waiting));
      yield await (underWay.shift() as Promise<Listing>);
    }
  }

  /** The root as a name in its parent, since it may be one object. Undefined for a whole container. */
  async listRoot(): Promise<Listing | undefined> {
    const only = this.folders.at(-1);
    if (only === undefined) return undefined;
    const key = this.folders.join('/');
    const listing = { ...emptyListing(this.root.slice(0, -only.length - 1)), only };
    try {
      for await (const { objects } of this.store.pages(key)) {
        // Of the keys that start with it, it comes first.
        if (objects[0]?.key === key) this.add(listing, only, objects[0]);
        if (objects.length > 0) break;
      }
      listing.occupied = listing.items.length > 0;
    } catch (error) {
      listing.unreadable.push(unlistable(this.root, error));
    }
    return listing;
  }

  private async listFolder(prefix: string, waiting: string[]): Promise<Listing> {
    const listing = emptyListing(`${this.store.url}/${prefix}`.slice(0, -1));
    try {
      for await (const { objects, prefixes } of this.store.pages(prefix)) {
        for (const below of prefixes) waiting.push(below);
        // An object without a name marks a folder.
        for (const object of objects)
          if (object.key !== prefix) this.add(listing, object.key.slice(prefix.length), object);
      }
      // Unlike a disk, a service that answers is there.
      listing.occupied = true;
    } catch (error) {
      listing.unreadable.push(unlistable(listing.folder, error));
    }
    return listing;
  }

  private add({ folder, items }: Listing, name: string, object: StoredObject): void {
    const { size, etag, modified } = object;
    // S3 keeps an ETag through a change of metadata.
    const item = { folder, name, path: `${folder}/${name}`, size, fingerprint: `${etag} ${modified?.getTime()}` };
    if (!this.admits(item)) return;
    items.push(item);
    this.listed.set(item, object);
  }

  async read(item: SourceItem, limit: number = Number.POSITIVE_INFINITY): Promise<Uint8Array> {
    const pieces: Uint8Array[] = [];
    for await (const bytes of this.ranges(item, limit)) pieces.push(bytes);
    return Buffer.concat(pieces);
  }

  async *stream(item: SourceItem): AsyncIterable<Uint8Array> {
    for await (const bytes of this.ranges(item, Number.POSITIVE_INFINITY)) {
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) yield bytes.subarray(at, at + PIECE_BYTES);
    }
  }

  private async *ranges(item: SourceItem, limit: number): AsyncIterable<Uint8Array> {
    let firstEtag: string | undefined;
    for (let offset = 0, end = Math.min(item.size, limit); offset < end; ) {
      const count = Math.min(RANGE_BYTES, limit - offset);
      const { bytes, etag, range } = await this.ask(item, ({ key }) => this.store.download(key, offset, count));
      firstEtag ??= etag;
      if (etag !== firstEtag) throw new GristmillError('unavailable', 'the file changed while it was read');
      // It may have been replaced since it was listed.
      end = Math.min(Number(range?.split('/')[1] ?? bytes.length), limit);
      if (bytes.length < Math.min(count, end - offset))
        throw new GristmillError('unavailable', 'cannot be read (the download broke off)');
      yield bytes.subarray(0, end - offset);
      offset += bytes.length;
    }
  }

  async describe(item: SourceItem, wanted: (name: string) => boolean): Promise<Record<string, unknown>> {
    const { metadata, ...details } = await this.ask(item, (object) => this.store.details(object, wanted));
    return { ...metadata, ...storageNodes({ name: item.name, size: item.size, ...details }) };
  }

  private async ask<Answer>(item: SourceItem, request: (object: StoredObject) => Promise<Answer>): Promise<Answer> {
    try {
      return await request(this.listed.get(item) as StoredObject);
    } catch (cause) {
      if (this.store.isGone(cause)) throw Object.assign(new Error(`${item.path} no longer exists`), { code: 'ENOENT' });
      throw new GristmillError('unavailable', `cannot be read (${causeOf(cause)})`, { cause });
    }
  }

  async close(): Promise<void> {
    this.store.close();
  }
}

function unlistable(folder: string, error: unknown): Problem {
  return { id: folder, message: `cannot be listed (${causeOf(error)})` };
}
