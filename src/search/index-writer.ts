import { type Entry, isVectorField } from '../definitions/index-definition.js';
import { deleteEntriesOf, insertEntries } from '../store/entries.js';
import { type Generation, updateGeneration } from '../store/generations.js';
import { reserveIds, type Sql } from '../store/store.js';
import { updateSegments } from './text/update-segments.js';
import { updateVectors } from './vector/update-vectors.js';

/** Replaces all the entries of each ledger item with the given ones, in the entries, text and vector indexes. */
export async function replaceEntries(
  sql: Sql,
  generation: Generation,
  entriesByItem: ReadonlyMap<number, readonly Entry[]>,
): Promise<void> {
  const removed = await deleteEntriesOf(sql, generation.id, [...entriesByItem.keys()]);
  const count = [...entriesByItem.values()].reduce((sum, entries) => sum + entries.length, 0);
  if (removed.length + count === 0) return;

  let id = await reserveIds(sql, 'entry', count);
  const added = [...entriesByItem].flatMap(([item, entries]) =>
    entries.map(({ key, fields, vectors }) => ({ id: id++, item, key, fields, vectors })),
  );
  const version = await updateGeneration(sql, generation);
  await insertEntries(sql, generation.id, added);
  await updateSegments(sql, generation, removed, added);
  for (const field of generation.definition.fields.filter(isVectorField)) {
    await updateVectors(sql, { ...generation, version }, field, removed, added);
  }
}
