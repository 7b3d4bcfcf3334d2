import type { Entry } from '../definitions/index-definition.js';
import type { Parameter, Sql } from './store.js';

/** An entry with its number in the store, and the ledger item that wrote it. Numbers rise and are never reused. */
export interface NumberedEntry extends Entry {
  id: number;
  item: number;
}

export type StoredEntry = Pick<Entry, 'key' | 'fields'>;

export function insertEntries(sql: Sql, generation: number, entries: readonly NumberedEntry[]): Promise<void> {
  function* rows(): Iterable<Parameter[]> {
    for (const { id, item, key, fields } of entries) yield [id, generation, item, key, JSON.stringify(fields)];
  }
  return sql.runEach('INSERT INTO entries (id, generation, item, key, fields) VALUES (?, ?, ?, ?, ?)', rows());
}

/** Returns the numbers of the entries that went, ascending. */
export async function deleteEntriesOf(sql: Sql, generation: number, items: readonly number[]): Promise<number[]> {
  const rows = await sql.all<{ id: number }>(
    'DELETE FROM entries WHERE generation = ? AND item IN (?*) RETURNING id',
    generation,
    items,
  );
  return rows.map((row) => row.id).sort((a, b) => a - b);
}

export async function readEntries(sql: Sql, ids: readonly number[]): Promise<Map<number, StoredEntry>> {
  const rows = await sql.all<{ id: number; key: string; fields: string }>(
    'SELECT id, key, fields FROM entries WHERE id IN (?*)',
    ids,
  );
  return new Map(rows.map(({ id, key, fields }) => [id, { key, fields: JSON.parse(fields) }]));
}
