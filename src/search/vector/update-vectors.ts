import type { FieldDefinition } from '../../definitions/index-definition.js';
import type { NumberedEntry } from '../../store/entries.js';
import type { Generation } from '../../store/generations.js';
import type { Sql } from '../../store/store.js';
import { deleteVectors, insertVectors, readVectorBlocks, saveVectorBlock } from '../../store/vectors.js';
import { BLOCK_RANGE, encodeRecord, entryAt } from './codes.js';

/** Unlike postings, a removed entry's vector and code go at once. */
export async function updateVectors(
  sql: Sql,
  generation: Generation,
  { name: field }: FieldDefinition,
  removed: readonly number[],
  added: readonly NumberedEntry[],
): Promise<void> {
  const vectors = added.flatMap(({ id, vectors }): [number, Float32Array][] =>
    vectors[field] ? [[id, vectors[field]]] : [],
  );
  await deleteVectors(sql, field, removed);
  await insertVectors(sql, field, vectors);

  const blockOf = (entry: number): number => Math.floor(entry / BLOCK_RANGE);
  const touched = [...removed, ...vectors.map(([entry]) => entry)].map(blockOf);
  const records = new Map([...new Set(touched)].map((block): [number, Uint8Array[]] => [block, []]));
  const column = { generation: generation.id, field };
  const gone = new Set(removed);
  for (const { block, size, data } of await readVectorBlocks(sql, column, [...records.keys()])) {
    const length = data.length / size;
    for (let at = 0; at < data.length; at += length) {
      if (!gone.has(entryAt(block, data, at))) records.get(block)?.push(data.subarray(at, at + length));
    }
  }
  for (const [entry, vector] of vectors) records.get(blockOf(entry))?.push(encodeRecord(entry, vector));
  for (const [block, kept] of records) {
    const { version } = generation;
    await saveVectorBlock(sql, column, { block, version, size: kept.length, data: Buffer.concat(kept) });
  }
}
