import type { NumberedEntry } from '../../store/entries.js';
import type { Generation } from '../../store/generations.js';
import { listSegments, saveTombstones } from '../../store/segments.js';
import type { Sql } from '../../store/store.js';
import { lengthOf, searchableFields } from '../fields.js';
import { buildSegment } from './build-segment.js';
import { nextMerge } from './merge-policy.js';
import { mergeSegments } from './merge-segments.js';
import { markDeleted } from './segment-format.js';
import { SegmentReader } from './segment-reader.js';
import { floorIndex } from './sorted.js';

/** These bound the memory that inverting takes: entries, and characters of searchable text. */
const MAX_NEW_SEGMENT_SIZE = 10_000;
const MAX_NEW_SEGMENT_TEXT = 2 ** 24;

/** `removed` ascends. */
export async function updateSegments(
  sql: Sql,
  generation: Generation,
  removed: readonly number[],
  added: readonly NumberedEntry[],
): Promise<void> {
  await bury(sql, generation, removed);
  for (const entries of inSegments(generation, added)) await buildSegment(sql, generation, entries);
  for (;;) {
    const run = nextMerge(await listSegments(sql, generation.id));
    if (!run) return;
    await mergeSegments(sql, generation, run);
  }
}

function* inSegments({ definition }: Generation, added: readonly NumberedEntry[]): Iterable<NumberedEntry[]> {
  const searched = searchableFields(definition);
  let entries: NumberedEntry[] = [];
  let characters = 0;
  for (const entry of added) {
    for (const { valueIn } of searched) characters += lengthOf(valueIn(entry.fields));
    if (entries.push(entry) < MAX_NEW_SEGMENT_SIZE && characters < MAX_NEW_SEGMENT_TEXT) continue;
    yield entries;
    [entries, characters] = [[], 0];
  }
  if (entries.length > 0) yield entries;
}

async function bury(sql: Sql, generation: Generation, removed: readonly number[]): Promise<void> {
  for (const segment of await listSegments(sql, generation.id)) {
    const ids = removed.slice(
      floorIndex(removed, segment.firstEntry - 1) + 1,
      floorIndex(removed, segment.lastEntry) + 1,
    );
    if (ids.length === 0) continue;
    const entries = await new SegmentReader(segment.id, segment.size).entries(sql);
    const tombstones = segment.tombstones ?? new Uint8Array(Math.ceil(segment.size / 8));
    for (const id of ids) markDeleted(tombstones, floorIndex(entries, id));
    await saveTombstones(sql, segment.id, tombstones, segment.live - ids.length);
  }
}
