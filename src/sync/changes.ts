import { childPath, isWithin, lineageOf } from '../sources/paths.js';
import type { Listing, Source, SourceItem } from '../sources/source.js';
import { countRows, type LedgerRow, listFolders, readFolder } from '../store/ledger.js';
import type { Freshness } from './freshness.js';
import { errorAbout, type Job, type Outcome, skippedOutcome, warningAbout } from './job.js';

export interface Update {
  kind: 'update';
  source: Source;
  item: SourceItem;
  row: LedgerRow | undefined;
}

export interface Removal {
  kind: 'removal';
  folder: string;
  row: LedgerRow;
}

/** The fingerprint of a parent whose documents are all orphans. */
export const GONE = 'gone';

export type Change = Update | Removal;

/** What comparing one folder with the ledger found: work to do, and outcomes that take none. */
export interface Difference {
  changes: Change[];
  settled: Outcome[];
}

/** Compares a source with the ledger, a folder at a time. It reads no file and writes nothing. */
export async function* compare(job: Job, source: Source, freshness: Freshness): AsyncIterable<Difference> {
  const rowsIn = (folder: string): Promise<LedgerRow[]> =>
    job.store.read((sql) => readFolder(sql, job.pipeline, folder));
  // An indexer has one source, so what it read from any other is gone.
  const scope = job.target.indexer ? undefined : source.root;
  const unlisted = new Set(await job.store.read((sql) => listFolders(sql, job.pipeline, scope)));
  const unreadable: string[] = [];
  const isExcused = (path: string): boolean => unreadable.some((excused) => isWithin(path, excused));
  // Removals wait here, under their innermost root, for a sign that it is really there.
  const doubted = new Map([source.root, ...source.innerRoots].map((root): [string, Change[]] => [root, []]));
  const waitingListOf = (path: string): Change[] | undefined =>
    doubted.size > 0 ? doubted.get(lineageOf(path).find((above) => doubted.has(above)) ?? '') : undefined;
  let hasItems = false;
  function addRemoval(changes: Change[], folder: string, row: LedgerRow): void {
    const isKnown = row.state === 'orphan' || row.fingerprint === GONE;
    if (!isKnown || !freshness.keepsOrphans) changes.push({ kind: 'removal', folder, row });
  }

  for await (const listing of source.list()) {
    const { folder, only } = listing;
    const isWhole = only === undefined || scope === undefined;
    const known = isWhole ? unlisted.delete(folder) : !unlisted.has(source.root);
    const rows = (known ? await rowsIn(folder) : []).filter(({ name }) => isWhole || name === only);
    const { difference, missing } = compareFolder(source, listing, rows, freshness);
    for (const { id } of listing.unreadable) unreadable.push(id);
    hasItems ||= listing.items.length + listing.skipped.length > 0;
    if (listing.occupied && doubted.size > 0) {
      for (const path of [...lineageOf(folder), ...listing.items.map((item) => item.path), source.root]) {
        difference.changes = doubted.get(path)?.concat(difference.changes) ?? difference.changes;
        doubted.delete(path);
      }
    }
    for (const row of missing) {
      const path = childPath(folder, row.name);
      if (!isExcused(path)) addRemoval(waitingListOf(path) ?? difference.changes, folder, row);
    }
    yield difference;
  }

  for (const root of doubted.keys()) yield { changes: [], settled: [await explainEmptiness(job, root, unreadable)] };
  if (!hasItems && !job.target.indexer && doubted.size + unreadable.length === 0) {
    const message = 'holds no file that is not hidden, named by a .gitignore, or left out by --include or --exclude';
    yield { changes: [], settled: [{ problems: [warningAbout(source.root, message)] }] };
  }
  for (const folder of unlisted) {
    if (isExcused(folder)) continue;
    const rows = (await rowsIn(folder)).filter(({ name }) => !waitingListOf(childPath(folder, name)));
    const changes: Change[] = [];
    for (const row of rows) addRemoval(changes, folder, row);
    yield { changes, settled: [] };
  }
}

function compareFolder(
  source: Source,
  listing: Listing,
  rows: readonly LedgerRow[],
  freshness: Freshness,
): { difference: Difference; missing: Iterable<LedgerRow> } {
  const byName = new Map(rows.map((row) => [row.name, row]));
  const changes: Change[] = [];
  const settled = listing.skipped.map(({ id, message }) => skippedOutcome(id, message));
  const counts = { unchanged: 0, stale: 0 };
  for (const item of listing.items) {
    const row = byName.get(item.name);
    byName.delete(item.name);
    if (row?.fingerprint !== item.fingerprint || !freshness.canKeep(row)) {
      changes.push({ kind: 'update', source, item, row });
      continue;
    }
    if (row.skipReason) settled.push(skippedOutcome(item.path, row.skipReason));
    freshness.countKept(row, counts);
  }
  settled.push({
    counts,
    problems: listing.unreadable.map(({ id, message }) => errorAbout(id, message)),
  });
  return { difference: { changes, settled }, missing: byName.values() };
}

/** A source that had documents and now shows nothing at all is more likely unmounted than emptied. */
async function explainEmptiness(job: Job, root: string, unreadable: readonly string[]): Promise<Outcome> {
  const { indexer } = job.target;
  const { documents } = await job.store.read((sql) => countRows(sql, job.pipeline, indexer ? undefined : root));
  if (documents === 0) return unreadable.length > 0 ? {} : { problems: [warningAbout(root, 'holds no documents')] };
  const finding = unreadable.length > 0 ? 'could not be listed' : 'lists as empty, as an unmounted volume does';
  const kept = documents === 1 ? 'its document was kept' : `its ${documents} documents were kept`;
  const advice = `If it is gone for good, forget it with: gristmill remove "${root}" --index ${job.pipeline}`;
  return { problems: [errorAbout(root, `${finding}, so ${kept}${indexer ? '' : `. ${advice}`}`)] };
}
