import type { Entry } from '../definitions/index-definition.js';
import type { Contest } from '../search/contested-keys.js';
import { replaceEntries } from '../search/index-writer.js';
import { childPath } from '../sources/paths.js';
import { listGenerations } from '../store/generations.js';
import { addProblems, indexerOf } from '../store/jobs.js';
import { deleteRows, generationsIn, type LedgerRow, readOrigins, saveRows } from '../store/ledger.js';
import { addUses, dropUses } from '../store/results.js';
import { reserveIds, type Sql } from '../store/store.js';
import { type Job, type Outcome, warningAbout } from './job.js';
import { replaceProjections } from './knowledge/outbox.js';
import type { Projected } from './knowledge/projector.js';

const CONTESTS_NAMED = 20;
const CHARACTERS_PER_LOAD = 2000;

/** All that one document's work changes, as plain data. */
export type Commit = Outcome & (RowUpdate | { removed: number } | { untouched: true });

export interface RowUpdate {
  folder: string;
  /** A new document has no id yet. */
  row: Omit<LedgerRow, 'id'> & { id: number | undefined };
  /** Takes the place of what the document had. Without it, that stays as it is. */
  built?: Built;
  /** The cached results that the new version uses, or that a failed attempt leaves for the next. */
  resultKeys?: string[];
  /** Of the document that it was built from. */
  characters?: number;
}

export interface Built {
  /** For each of the row's generations. */
  entries: Entry[][];
  projections: Projected[];
}

export type JobNames = Pick<Job, 'id' | 'pipeline' | 'name'>;

export const NOTHING_BUILT: Built = { entries: [], projections: [] };

export function isInIndex(row: Pick<LedgerRow, 'state'> | undefined): boolean {
  return row?.state === 'indexed' || row?.state === 'orphan';
}

export function countEntriesOf({ entries }: Built): number {
  return entries.reduce((sum, { length }) => sum + length, 0);
}

/** How much of a transaction it fills. */
export function loadOf(commit: Commit): number {
  if (!('built' in commit && commit.built)) return 1;
  const { built, characters = 0 } = commit;
  return Math.max(1, countEntriesOf(built) + built.projections.length, characters / CHARACTERS_PER_LOAD);
}

/** Without what only the job's record needs, so that there is less to copy to another thread. */
export function writesOf(commit: Commit): Commit {
  if (!('row' in commit)) return commit;
  const { folder, row, built, resultKeys } = commit;
  return resultKeys?.length ? { folder, row, built, resultKeys } : { folder, row, built };
}

export function removalCommit(row: LedgerRow): Commit {
  return { removed: row.id, counts: { deleted: isInIndex(row) ? 1 : 0 } };
}

/** For a document that is gone from a source without a deletion policy. */
export function orphanCommit(folder: string, row: LedgerRow): Commit {
  if (!isInIndex(row)) return removalCommit(row);
  return {
    folder,
    row: { ...row, state: 'orphan', fingerprint: '', content: '', error: null },
    counts: { orphans: 1 },
  };
}

/** Writes the commits' ledger rows, entries, projections and uses of the cache. */
export async function applyCommits(sql: Sql, job: JobNames, commits: readonly Commit[]): Promise<void> {
  const { pipeline } = job;
  const removed = commits.flatMap((commit) => ('removed' in commit ? [commit.removed] : []));
  const updates = commits.filter((commit) => 'row' in commit);
  const known = updates.flatMap(({ row, built }) => (built && row.id !== undefined ? [row.id] : []));
  let nextId = await reserveIds(sql, 'item', updates.filter(({ row }) => row.id === undefined).length);
  for (const { row } of updates) row.id ??= nextId++;
  const rows = updates.map(({ folder, row }): [string, LedgerRow] => [folder, row as LedgerRow]);
  const built = updates.flatMap(({ built }, at): [LedgerRow, Built][] => (built ? [[rows[at][1], built]] : []));

  await saveRows(sql, pipeline, rows);
  await deleteRows(sql, removed);
  await dropUses(sql, pipeline, [...removed, ...known]);
  await addUses(
    sql,
    updates.flatMap(({ resultKeys = [] }, at) => resultKeys.map((key): [number, string] => [rows[at][1].id, key])),
  );
  const projected = built.flatMap(([{ id }, { projections }]): [number, Projected[]][] =>
    projections.length > 0 ? [[id, projections]] : [],
  );
  await replaceProjections(sql, pipeline, [...removed, ...known], new Map(projected));

  const orphaned = rows.flatMap(([, { id, state }]) => (state === 'orphan' ? [id] : []));
  const generationLists = [...new Set(built.map(([row]) => row.generations))];
  for (const generation of await listGenerations(sql)) {
    // New entries go to the row's own generations. What has none any more leaves them all.
    const entriesByItem = new Map<number, Entry[]>(removed.map((id) => [id, []]));
    const positions = new Map(generationLists.map((list) => [list, generationsIn(list).indexOf(generation.id)]));
    for (const [{ id, generations }, { entries }] of built) {
      const position = positions.get(generations) as number;
      if (position >= 0 || entries.length === 0) entriesByItem.set(id, entries[position] ?? []);
    }
    if (entriesByItem.size + orphaned.length === 0) continue;
    await warnOf(await replaceEntries(sql, generation, entriesByItem, orphaned), sql, job);
  }
}

async function warnOf(contests: readonly Contest[], sql: Sql, job: JobNames): Promise<void> {
  const problems = [];
  for (const { key, items } of contests.slice(0, CONTESTS_NAMED)) {
    const origins = await readOrigins(sql, items);
    const [winner, loser] = items.map((item) => origins.find(({ id }) => id === item));
    if (!winner || !loser || loser.state === 'orphan') continue;
    const [winnerPath, loserPath] = [winner, loser].map(({ folder, name }) => childPath(folder, name));
    let kept = winnerPath === loserPath ? 'the last of them' : `the one from ${winnerPath}`;
    if (winner.pipeline !== loser.pipeline)
      kept = `the one of indexer "${indexerOf(winner.pipeline)}", from ${winnerPath}`;
    problems.push(warningAbout(loserPath, `several documents have the key "${key}", and the index has ${kept}`));
  }
  const more = contests.length - CONTESTS_NAMED;
  if (more > 0) problems.push(warningAbout(job.name, `${more} more keys belong to several documents`));
  await addProblems(sql, job.id, problems);
}
