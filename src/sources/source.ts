import type { Problem } from '../definitions/job.js';

export interface SourceItem {
  folder: string;
  name: string;
  path: string;
  size: number;
  /** Differs whenever the bytes may differ. */
  fingerprint: string;
}

export type ItemFilter = (item: SourceItem) => boolean;

/** All that a source has in one folder, not counting its subfolders. */
export interface Listing {
  folder: string;
  /** The listing speaks of this one name, and says nothing of the folder's other items. */
  only?: string;
  items: SourceItem[];
  /** Whether the folder holds anything, be it only things that the source's rules leave out. */
  occupied: boolean;
  /** Files and folders that could not be looked at. Nothing at or below them is known to be gone. */
  unreadable: Problem[];
  /** Things that are not documents, and that the user may not expect to be left out. */
  skipped: Problem[];
}

export function emptyListing(folder: string): Listing {
  return { folder, items: [], occupied: false, unreadable: [], skipped: [] };
}

export interface Source {
  /** The path that everything listed is at or below. */
  readonly root: string;
  /** Paths below the root that were named beside it. Like the root, each is not believed when it lists as empty. */
  readonly innerRoots: readonly string[];
  /** Each folder once, after its parent. Whatever a listing that runs to its end neither has nor excuses is gone. */
  list(): AsyncIterable<Listing>;
  /** Bytes no older than the item's fingerprint: all of them, or the first `limit`. */
  read(item: SourceItem, limit?: number): Promise<Uint8Array>;
}

/** Files as an indexer sees them: blobs, objects, or a folder that stands in for either. */
export interface FileSource extends Source {
  /** The `metadata_storage_*` nodes and custom metadata. Those not in `wanted` may be left out if they cost work. */
  describe(item: SourceItem, wanted: (name: string) => boolean): Promise<Record<string, unknown>>;
  /** All the bytes, piece by piece. It throws if the file changes meanwhile. */
  stream(item: SourceItem): AsyncIterable<Uint8Array>;
  close(): Promise<void>;
}

export interface SourceRecord {
  /** JSON values by column or property. A date is an ISO 8601 string. */
  values: Record<string, unknown>;
  /** The source itself says that the record is gone. `values` then has its primary key alone. */
  deleted?: boolean;
}

/** A table, view or collection. It is one item, which yields a document for each record. */
export interface RecordSource {
  /** Names it in the ledger and in messages. It holds no secret. */
  readonly root: string;
  /**
   * Given a mark from an earlier read, it yields at least all that has changed since; else everything. Memory does
   * not depend on how many there are.
   */
  read(since: string | undefined): RecordRead;
  close(): Promise<void>;
}

export interface RecordRead {
  batches: AsyncIterable<SourceRecord[]>;
  /** Once `batches` has ended: whether they held every record, and where the next read may start. */
  outcome(): { complete: boolean; mark: string | undefined };
}

/** What `@azure/identity` calls a `TokenCredential`. */
export interface AzureCredential {
  getToken(scopes: string | string[], options?: object): Promise<{ token: string; expiresOnTimestamp: number } | null>;
}

export interface SourceSettings {
  /** `--mount`: absolute folders by the name, or glob, of the container or bucket that each stands in for. */
  mounts: Readonly<Record<string, string>>;
  /** The folder that relative paths in definitions start from. */
  baseFolder: string;
  /** Canonical paths that are never documents. */
  ownPaths: readonly string[];
  /** For connections that name an identity. Default: `DefaultAzureCredential`. */
  azureCredential?: AzureCredential;
  signal: AbortSignal;
}
