import type { Sql } from './store.js';

/** A segment covers a range of entry numbers that no other segment of its generation overlaps. */
export interface SegmentRow {
  id: number;
  firstEntry: number;
  lastEntry: number;
  size: number;
  live: number;
  /** One bit per entry, set once it is deleted. The only thing in a segment that ever changes. */
  tombstones: Uint8Array | null;
}

/** In the order of their entries. */
export function listSegments(sql: Sql, generation: number): Promise<SegmentRow[]> {
  return sql.all(
    `SELECT id, first_entry AS "firstEntry", last_entry AS "lastEntry", size, live, tombstones
     FROM segments WHERE generation = ? ORDER BY first_entry`,
    generation,
  );
}

export async function insertSegment(sql: Sql, generation: number, id: number, entries: Float64Array): Promise<void> {
  await sql.run(
    'INSERT INTO segments (id, generation, first_entry, last_entry, size, live) VALUES (?, ?, ?, ?, ?, ?)',
    id,
    generation,
    entries[0],
    entries[entries.length - 1],
    entries.length,
    entries.length,
  );
}

export async function saveTombstones(sql: Sql, id: number, tombstones: Uint8Array, live: number): Promise<void> {
  await sql.run('UPDATE segments SET tombstones = ?, live = ? WHERE id = ?', tombstones, live, id);
}

export async function deleteSegments(sql: Sql, ids: readonly number[]): Promise<void> {
  await sql.run('DELETE FROM segment_parts WHERE segment IN (?*)', ids);
  await sql.run('DELETE FROM segments WHERE id IN (?*)', ids);
}

export function insertParts(sql: Sql, segment: number, parts: readonly [string, Uint8Array][]): Promise<void> {
  return sql.runEach(
    'INSERT INTO segment_parts (segment, name, data) VALUES (?, ?, ?)',
    parts.map(([name, data]) => [segment, name, data]),
  );
}

export async function readPart(sql: Sql, segment: number, name: string): Promise<Uint8Array | undefined> {
  const [row] = await sql.all<{ data: Uint8Array }>(
    'SELECT data FROM segment_parts WHERE segment = ? AND name = ?',
    segment,
    name,
  );
  return row?.data;
}
