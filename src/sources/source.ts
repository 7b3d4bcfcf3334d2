import type { Problem } from '../definitions/job.js';

export interface SourceItem {
  folder: string;
  name: string;
  path: string;
  size: number;
  /** Differs whenever the bytes may differ. */
  fingerprint: string;
}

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
