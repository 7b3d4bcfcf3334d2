import { type Dirent, lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, dirname } from 'node:path';
import { hasCode, messageOf } from '../../definitions/errors.js';
import { shareTurn } from '../../processes/turns.js';
import type { SourceRow } from '../../store/sources.js';
import { childPath } from '../paths.js';
import { emptyListing, type Listing, type Source, type SourceItem } from '../source.js';
import { GITIGNORE, type IgnoreRules, isIgnored, rulesAbove, rulesInside, withRulesOf } from './gitignore.js';
import { Selection } from './globs.js';
import { fingerprintOf, readSettledFile } from './read-file.js';

/** What all the folder sources of one run know. */
export interface Surroundings {
  /** Gristmill's own folders and files. */
  ownPaths: readonly string[];
  /** Every path that the user has named for this index. Those are listed even if hidden or ignored. */
  ingested: ReadonlyMap<string, SourceRow>;
  /** Those paths, and the folders above them. */
  waysToIngested: ReadonlySet<string>;
  /** No `.gitignore` applies. */
  listsIgnored?: boolean;
}

interface PendingFolder {
  path: string;
  rules: IgnoreRules;
  selection: Selection;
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

  /** The row's path is canonical. */
  constructor(
    private readonly row: SourceRow,
    private readonly surroundings: Surroundings,
    readonly innerRoots: readonly string[],
  ) {
    this.root = row.path;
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
        const { listsIgnored, ingested } = this.surroundings;
        const rules = listsIgnored ? [] : rulesAbove(this.root, ingested);
        pending.push({ path: this.root, rules, selection: new Selection(this.root, this.row), passing: false });
      } else if (stats.isSymbolicLink()) {
        listing.unreadable.push({ id: this.root, message: 'is now a link' });
      } else {
        listing.occupied = true;
        if (new Selection(listing.folder, this.row).admits(this.root, false)) addFile(listing, listing.only, stats);
      }
    } catch (error) {
      listing.unreadable.push({ id: this.root, message: causeOf(error) });
    }
    return listing;
  }

  private listFolder(folder: PendingFolder, pending: PendingFolder[]): Listing {
    const listing = emptyListing(folder.path);
    const { ownPaths, ingested, waysToIngested, listsIgnored } = this.surroundings;
    let { rules } = folder;
    let children: Dirent[];
    try {
      children = readdirSync(folder.path, { withFileTypes: true });
      if (!listsIgnored && children.some((child) => child.name === GITIGNORE && child.isFile()))
        rules = withRulesOf(folder.path, rules);
    } catch (error) {
      addProblem(listing, folder.path, error);
      return listing;
    }
    const subfolders: PendingFolder[] = [];
    for (const child of children) {
      const path = childPath(folder.path, child.name);
      if (ownPaths.includes(path)) continue;
      const isFolder = child.isDirectory();
      const named = ingested.get(path);
      const own = named && !named.inherits ? new Selection(isFolder ? path : folder.path, named) : undefined;
      const selection = own ?? folder.selection;
      const unlisted = folder.passing || isNeverDocument(child.name);
      const ignored = (!unlisted || waysToIngested.has(path)) && isIgnored(rules, path, isFolder);
      const excluded = !(own && isFolder) && !selection.admits(path, isFolder);
      const leftOut = excluded || ((unlisted || ignored) && !named);
      if (!unlisted && (!isFolder || ignored || excluded)) listing.occupied = true;
      if (!isFolder) {
        if (!leftOut) examine(listing, child.name, path);
      } else if (!leftOut || waysToIngested.has(path)) {
        subfolders.push({ path, rules: ignored ? [] : rulesInside(path, rules), selection, passing: leftOut });
      }
    }
    while (subfolders.length > 0) pending.push(subfolders.pop() as PendingFolder);
    return listing;
  }
}

function examine(listing: Listing, name: string, path: string): void {
  try {
    addFile(listing, name, lstatSync(path));
  } catch (error) {
    // A file that has just gone is no problem.
    if (!hasCode(error, 'ENOENT') || name.includes('\ufffd')) addProblem(listing, path, error);
  }
}

/** Node cannot open what has a name in another encoding. */
function addProblem(listing: Listing, path: string, error: unknown): void {
  const isMisread = hasCode(error, 'ENOENT') && basename(path).includes('\ufffd');
  if (isMisread) listing.skipped.push({ id: path, message: 'its name is not valid UTF-8' });
  else listing.unreadable.push({ id: path, message: causeOf(error) });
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
