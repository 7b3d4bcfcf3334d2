import { type Entry, isVectorField } from '../definitions/index-definition.js';
import { type Claim, demoteClaimsOf, dropClaimsOf } from '../store/claims.js';
import { deleteEntriesOf, insertEntries } from '../store/entries.js';
import { type Generation, updateGeneration } from '../store/generations.js';
import { reserveIds, type Sql } from '../store/store.js';
import { type Contest, settleKeys } from './contested-keys.js';
import { updateSegments } from './text/update-segments.js';
import { updateVectors } from './vector/update-vectors.js';

/**
 * Replaces all the entries of each ledger item with the given ones, in the entries, text and vector indexes.
 * `orphaned` items keep theirs, but yield any key that another writes too.
 */
export async function replaceEntries(
  sql: Sql,
  generation: Generation,
  entriesByItem: ReadonlyMap<number, readonly Entry[]>,
  orphaned: readonly number[] = [],
): Promise<Contest[]> {
  const items = [...entriesByItem.keys()];
  const replaced = await deleteEntriesOf(sql, generation.id, items);
  const reopened = [
    ...(await dropClaimsOf(sql, generation.id, items)),
    ...(await demoteClaimsOf(sql, generation.id, orphaned)),
  ];
  const claims: Claim[] = [];
  for (const [item, entries] of entriesByItem) for (const entry of entries) claims.push({ item, entry });
  const { winners, displaced, contests } = await settleKeys(sql, generation, claims, reopened);
  const removed = [...replaced, ...displaced].sort((a, b) => a - b);
  if (removed.length + winners.length === 0) return contests;

  let id = await reserveIds(sql, 'entry', winners.length);
  const added = winners.map(({ item, entry: { key, fields, vectors } }) => ({ id: id++, item, key, fields, vectors }));
  const version = await updateGeneration(sql, generation);
  await insertEntries(sql, generation.id, added);
  await updateSegments(sql, generation, removed, added);
  for (const field of generation.definition.fields.filter(isVectorField)) {
    await updateVectors(sql, { ...generation, version }, field, removed, added);
  }
  return contests;
}
