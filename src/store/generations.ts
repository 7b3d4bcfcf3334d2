import type { IndexDefinition } from '../definitions/index-definition.js';
import type { Sql } from './store.js';

/** One physical copy of an index. Searches use the active one, while another may be building. */
export interface Generation {
  id: number;
  state: 'active' | 'building';
  definition: IndexDefinition;
  /** Rises with every change, so that readers know when what they hold is out of date. */
  version: number;
}

/** The generations of one index, or of all, by name and with the active one first. */
export async function listGenerations(sql: Sql, index?: string): Promise<Generation[]> {
  const rows = await sql.all<Omit<Generation, 'definition'> & { definition: string }>(
    `SELECT id, state, definition, version FROM generations
     WHERE index_name = coalesce(?, index_name) ORDER BY index_name, state`,
    index ?? null,
  );
  return rows.map((row) => ({ ...row, definition: JSON.parse(row.definition) }));
}

export async function createGeneration(
  sql: Sql,
  definition: IndexDefinition,
  state: Generation['state'],
): Promise<Generation> {
  const [{ id }] = await sql.all<{ id: number }>(
    'INSERT INTO generations (index_name, state, definition) VALUES (?, ?, ?) RETURNING id',
    definition.name,
    state,
    JSON.stringify(definition),
  );
  return { id, state, definition, version: 0 };
}

/** Saves the state and the definition, and returns the new version. */
export async function updateGeneration(sql: Sql, { id, state, definition }: Generation): Promise<number> {
  const [{ version }] = await sql.all<{ version: number }>(
    'UPDATE generations SET state = ?, definition = ?, version = version + 1 WHERE id = ? RETURNING version',
    state,
    JSON.stringify(definition),
    id,
  );
  return version;
}

export async function dropGeneration(sql: Sql, id: number): Promise<void> {
  await sql.run('DELETE FROM vectors WHERE entry IN (SELECT id FROM entries WHERE generation = ?)', id);
  await sql.run('DELETE FROM segment_parts WHERE segment IN (SELECT id FROM segments WHERE generation = ?)', id);
  for (const table of ['entries', 'claims', 'segments', 'vector_blocks']) {
    await sql.run(`DELETE FROM ${table} WHERE generation = ?`, id);
  }
  await sql.run('DELETE FROM generations WHERE id = ?', id);
}

/** Live entries, and how many vectors they have between them. */
export async function countEntries(sql: Sql, id: number): Promise<{ entries: number; vectors: number }> {
  const [counts] = await sql.all<{ entries: number; vectors: number }>(
    `SELECT (SELECT coalesce(sum(live), 0) FROM segments WHERE generation = ?) AS entries,
       (SELECT coalesce(sum(size), 0) FROM vector_blocks WHERE generation = ?) AS vectors`,
    id,
    id,
  );
  return counts;
}
