import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { hasCode, messageOf } from '../../definitions/errors.js';
import { shareTurn } from '../../processes/turns.js';
import { childPath, isWithin } from '../paths.js';
import type { Listing, Source, SourceItem } from '../source.js';
import { GITIGNORE, type IgnoreRules, isIgnored, rulesAbove, withRulesOf } from './gitignore.js';
import { globMatcher } from './globs.js';
import { fingerprintOf, readSettledFile } from './read-file.js';

export interface FolderOptions {
  /** A canonical path, of a folder or of one file. */
  path: string;
  include: readonly string[];
  exclude: readonly string[];
  /** Gristmill's own folders. */
  ownFolders: readonly string[];
  /** Every path that the user has named for this index. Those are listed even if hidden or ignored. */
  ingested: ReadonlySet<string>;
}

interface PendingFolder {
  path: string;
  rules: IgnoreRules;
  /** The folder is left out, and is entered only on the way to a named path. */
  passing: boolean;
}

/** Hidden files, Office's lock files and installed packages. */
export function isNeverDocument(name: string): boolean {
  return name.startsWith('.') || name.startsWith('~$') || name === 'node_modules';
}

/** A folder tree, or a single file. It follows no link. */
export class FolderSource implements Source {
  readonly root: string;
  private readonly included: ((path: string) => boolean) | undefined;
  private readonly excluded: ((path: string) => boolean) | undefined;
  private readonly namedWithin: string[];

  constructor(private readonly options: FolderOptions) {
    this.root = options.path;
    this.included = globMatcher(options.include);
    this.excluded = globMatcher(options.exclude);
    this.namedWithin = [...options.ingested].filter((path) => path !== this.root && isWithin(path, this.root));
  }

  /** Its calls are synchronous, which is several times as fast. */
  async *list(): AsyncIterable<Listing> {
    const pending: PendingFolder[] = [];
    yield this.listRoot(pending);
    for (let folder = pending.pop(); folder; folder = pending.pop()) {
      yield this.listFolder(folder, pending);
      await shareTurn();
    }
  }

  read(item: SourceItem, limit: number = Number.POSITIVE_INFINITY): Promise<Uint8Array> {
    return readSettledFile(item, limit);
  }

  /** The root as a name in its parent, since it may be a file, or may once have been. */
  private listRoot(pending: PendingFolder[]): Listing {
    const listing = { ...emptyListing(dirname(this.root)), only: basename(this.root) };
    try {
      const stats = lstatSync(this.root);
      if (stats.isDirectory()) {
        pending.push({ path: this.root, rules: rulesAbove(this.root, this.options.ingested), passing: false });
      } else if (stats.isSymbolicLink()) {
        listing.unreadable.push({ id: this.root, message: 'is a link to something that is not there' });
      } else {
        listing.occupied = true;
        if (this.isSelected(listing.only)) addFile(listing, listing.only, stats);
      }
    } catch (error) {
      listing.unreadable.push({ id: this.root, message: causeOf(error) });
    }
    return listing;
  }

  private listFolder(folder: PendingFolder, pending: PendingFolder[]): Listing {
    const listing = emptyListing(folder.path);
    let { rules } = folder;
    let children: Dirent[];
    try {
      children = readdirSync(folder.path, { withFileTypes: true });
      if (children.some((child) => child.name === GITIGNORE && child.isFile())) rules = withRulesOf(folder.path, rules);
    } catch (error) {
      listing.unreadable.push({ id: folder.path, message: causeOf(error) });
      return listing;
    }
    const relativeStart = childPath(this.root, '').length;
    const subfolders: PendingFolder[] = [];
    for (const child of children) {
      const path = childPath(folder.path, child.name);
      const isFolder = child.isDirectory();
      if (isFolder && this.options.ownFolders.includes(path)) continue;
      const unlisted = folder.passing || isNeverDocument(child.name);
      const ignored = !unlisted && isIgnored(rules, path, isFolder);
      const leftOut = (unlisted || ignored) && !this.namedWithin.includes(path);
      const excluded = isFolder
        ? this.excluded?.(path.slice(relativeStart))
        : !this.isSelected(path.slice(relativeStart));
      if (!unlisted && (!isFolder || ignored || excluded)) listing.occupied = true;
      if (excluded) continue;
      if (!isFolder) {
        if (!leftOut) this.examine(listing, child.name, path);
      } else if (!leftOut || this.namedWithin.some((named) => isWithin(named, path))) {
        subfolders.push({ path, rules: ignored || folder.passing ? [] : rules, passing: leftOut });
      }
    }
    while (subfolders.length > 0) pending.push(subfolders.pop() as PendingFolder);
    return listing;
  }

  private isSelected(relativePath: string): boolean {
    return (this.included?.(relativePath) ?? true) && !this.excluded?.(relativePath);
  }

  private examine(listing: Listing, name: string, path: string): void {
    try {
      addFile(listing, name, lstatSync(path));
    } catch (error) {
      if (!hasCode(error, 'ENOENT')) listing.unreadable.push({ id: path, message: causeOf(error) });
      else if (name.includes('\ufffd')) listing.skipped.push({ id: path, message: 'its name is not valid UTF-8' });
    }
  }
}

function emptyListing(folder: string): Listing {
  return { folder, items: [], occupied: false, unreadable: [], skipped: [] };
}

function addFile(listing: Listing, name: string, stats: Stats): void {
  const { folder } = listing;
  const path = childPath(folder, name);
  listing.occupied = true;
  if (stats.isFile()) listing.items.push({ folder, name, path, size: stats.size, fingerprint: fingerprintOf(stats) });
  else
    listing.skipped.push({
      id: path,
      message: stats.isSymbolicLink() ? 'links are not followed' : 'not a regular file',
    });
}

function causeOf(error: unknown): string {
  return hasCode(error, 'ENOENT', 'ENOTDIR') ? 'does not exist' : `cannot be read (${messageOf(error)})`;
}
