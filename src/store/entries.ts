import type { Entry } from '../definitions/index-definition.js';
import type { Parameter, Sql } from './store.js';

/** An entry with its number in the store, and the ledger item that wrote it. Numbers rise and are never reused. */
export interface NumberedEntry extends Entry {
  id: number;
  item: number;
}

export type StoredEntry = Pick<NumberedEntry, 'item' | 'key' | 'fields'>;

export function insertEntries(sql: Sql, generation: number, entries: readonly NumberedEntry[]): Promise<void> {
  function* rows(): Iterable<Parameter[]> {
    for (const { id, item, key, fields } of entries) yield [id, generation, item, key, JSON.stringify(fields)];
  }
  return sql.runEach('INSERT INTO entries (id, generation, item, key, fields) VALUES (?, ?, ?, ?, ?)', rows());
}

/** Returns the numbers of the entries that went. */
export async function deleteEntriesOf(sql: Sql, generation: number, items: readonly number[]): Promise<number[]> {
  const rows = await sql.all<{ id: number }>(
    'DELETE FROM entries WHERE generation = ? AND item IN (?*) RETURNING id',
    generation,
    items,
  );
  return rows.map((row) => row.id);
}

export async function deleteEntries(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.run('DELETE FROM entries WHERE id IN (?*)', ids);
}

export function findKeys(
  sql: Sql,
  generation: number,
  keys: readonly string[],
): Promise<Pick<NumberedEntry, 'id' | 'item' | 'key'>[]> {
  return sql.all('SELECT id, item, key FROM entries WHERE key IN (?*) AND +generation = ?', keys, generation);
}

/** The ledger ids of the documents that have entries. */
export async function listOwners(sql: Sql, generation: number): Promise<number[]> {
  const rows = await sql.all<{ item: number }>('SELECT DISTINCT item FROM entries WHERE generation = ?', generation);
  return rows.map(({ item }) => item);
}

export async function readEntries(sql: Sql, ids: readonly number[]): Promise<Map<number, StoredEntry>> {
  const rows = await sql.all<{ id: number; item: number; key: string; fields: string }>(
    'SELECT id, item, key, fields FROM entries WHERE id IN (?*)',
    ids,
  );
  return new Map(rows.map(({ id, item, key, fields }) => [id, { item, key, fields: JSON.parse(fields) }]));
}

/** The indexes, other than these, in which a pipeline has entries. */
export async function findIndexesOf(sql: Sql, pipeline: string, except: readonly string[]): Promise<string[]> {
  const rows = await sql.all<{ name: string }>(
    `SELECT DISTINCT index_name AS name FROM generations WHERE index_name NOT IN (?*) AND EXISTS (
       SELECT 1 FROM items CROSS JOIN entries ON entries.generation = generations.id AND entries.item = items.id
       WHERE items.pipeline = ?)`,
    except,
    pipeline,
  );
  return rows.map(({ name }) => name);
}
