import type { Entry } from '../definitions/index-definition.js';
import { replaceEntries } from '../search/index-writer.js';
import { listGenerations } from '../store/generations.js';
import { deleteRows, type LedgerRow, saveRows } from '../store/ledger.js';
import { addUses, dropUses } from '../store/results.js';
import { reserveIds, type Sql } from '../store/store.js';
import type { Outcome } from './job.js';

/** All that one item's work changes, as plain data. */
export type Commit = Outcome & (ItemUpdate | { removed: number } | { untouched: true });

export interface ItemUpdate {
  folder: string;
  /** A new item has no id yet. */
  row: Omit<LedgerRow, 'id'> & { id: number | undefined };
  /** Take the place of the item's entries. Without them, those stay as they are. */
  entries?: Entry[];
  /** The cached results that the new entries use, or that a failed attempt leaves for the next. */
  resultKeys?: string[];
}

export function removalCommit({ id, state }: LedgerRow): Commit {
  return { removed: id, counts: { deleted: state === 'indexed' ? 1 : 0 } };
}

/** Writes the commits' ledger rows, entries and uses of the cache. */
export async function applyCommits(sql: Sql, pipeline: string, commits: readonly Commit[]): Promise<void> {
  const removed = commits.flatMap((commit) => ('removed' in commit ? [commit.removed] : []));
  const updates = commits.filter((commit) => 'row' in commit);
  let nextId = await reserveIds(sql, 'item', updates.filter(({ row }) => row.id === undefined).length);
  const numbered = updates.map((update) => ({ ...update, row: { ...update.row, id: update.row.id ?? nextId++ } }));
  const rebuilt = numbered.filter(({ entries }) => entries);

  await deleteRows(sql, removed);
  await saveRows(
    sql,
    pipeline,
    numbered.map(({ folder, row }) => [folder, row]),
  );
  await dropUses(sql, pipeline, [...removed, ...rebuilt.map(({ row }) => row.id)]);
  await addUses(
    sql,
    numbered.flatMap(({ row, resultKeys = [] }) => resultKeys.map((key): [number, string] => [row.id, key])),
  );

  for (const generation of await listGenerations(sql, pipeline)) {
    // New entries go to one generation. What has none any more leaves them all.
    const entriesByItem = new Map<number, Entry[]>(removed.map((id) => [id, []]));
    for (const { row, entries = [] } of rebuilt) {
      if (row.generation === generation.id || entries.length === 0) entriesByItem.set(row.id, entries);
    }
    await replaceEntries(sql, generation, entriesByItem);
  }
}
