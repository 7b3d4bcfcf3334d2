import type { Sql } from './store.js';

/** A vector field of one generation. */
export interface VectorColumn {
  generation: number;
  field: string;
}

/** The short codes of a range of entries. `version` is the generation's, as of the block's last change. */
export interface VectorBlock {
  block: number;
  version: number;
  size: number;
  data: Uint8Array;
}

export function insertVectors(sql: Sql, field: string, vectors: readonly [number, Float32Array][]): Promise<void> {
  return sql.runEach(
    'INSERT INTO vectors (entry, field, data) VALUES (?, ?, ?)',
    vectors.map(([entry, vector]) => [
      entry,
      field,
      new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength),
    ]),
  );
}

export async function deleteVectors(sql: Sql, field: string, entries: readonly number[]): Promise<void> {
  await sql.run('DELETE FROM vectors WHERE field = ? AND entry IN (?*)', field, entries);
}

/** Each vector as little-endian 32-bit floats. */
export function readVectors(
  sql: Sql,
  field: string,
  entries: readonly number[],
): Promise<{ entry: number; data: Uint8Array }[]> {
  return sql.all('SELECT entry, data FROM vectors WHERE field = ? AND entry IN (?*)', field, entries);
}

export function listVectorBlocks(sql: Sql, { generation, field }: VectorColumn): Promise<Omit<VectorBlock, 'data'>[]> {
  return sql.all(
    'SELECT block, version, size FROM vector_blocks WHERE generation = ? AND field = ? ORDER BY block',
    generation,
    field,
  );
}

export function readVectorBlocks(sql: Sql, column: VectorColumn, blocks: readonly number[]): Promise<VectorBlock[]> {
  return sql.all(
    'SELECT block, version, size, data FROM vector_blocks WHERE generation = ? AND field = ? AND block IN (?*)',
    column.generation,
    column.field,
    blocks,
  );
}

/** An empty block is deleted. */
export async function saveVectorBlock(sql: Sql, column: VectorColumn, saved: VectorBlock): Promise<void> {
  const key = [column.generation, column.field, saved.block];
  await sql.run('DELETE FROM vector_blocks WHERE generation = ? AND field = ? AND block = ?', ...key);
  if (saved.size === 0) return;
  await sql.run(
    'INSERT INTO vector_blocks (generation, field, block, version, size, data) VALUES (?, ?, ?, ?, ?, ?)',
    ...key,
    saved.version,
    saved.size,
    saved.data,
  );
}
