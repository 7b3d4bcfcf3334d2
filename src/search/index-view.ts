import { keyFieldOf } from '../definitions/index-definition.js';
import type { Generation } from '../store/generations.js';
import { listSegments } from '../store/segments.js';
import type { Sql } from '../store/store.js';
import { languageOrFallback } from './analysis/languages.js';
import type { ColumnPage } from './text/columns.js';
import { isDeleted } from './text/segment-format.js';
import { SegmentReader } from './text/segment-reader.js';
import { floorIndex } from './text/sorted.js';

/** Column pages beyond this much are read again for each query. */
const MAX_KEPT_COLUMN_BYTES = 2 ** 27;

export interface ViewSegment {
  reader: SegmentReader;
  /** The slot of the segment's first entry. */
  base: number;
}

export interface FieldStatistics {
  /** In words, by slot. */
  lengths: Uint32Array;
  /** Live entries in which the field has words. */
  entryCount: number;
  averageLength: number;
}

/**
 * One version of a generation, with its segments laid end to end: a slot is an entry's place in that row.
 * Statistics count live entries only, so scores do not depend on the index's history.
 * Every `sql` passed in must see that same version.
 */
export class IndexView {
  private readonly statistics = new Map<string, FieldStatistics>();
  private languageCounts?: [string, number][];

  private constructor(
    readonly generation: Generation,
    readonly segments: readonly ViewSegment[],
    /** Entry numbers by slot. They ascend. */
    readonly ids: Float64Array,
    /** 1 for each slot whose entry is not deleted. */
    readonly live: Uint8Array,
  ) {}

  /** `previous` lends what it has read of segments that still exist. */
  static async open(sql: Sql, generation: Generation, previous?: IndexView): Promise<IndexView> {
    const rows = await listSegments(sql, generation.id);
    const known = new Map(previous?.segments.map(({ reader }) => [reader.id, reader]));
    const size = rows.reduce((sum, row) => sum + row.size, 0);
    const ids = new Float64Array(size);
    const live = new Uint8Array(size).fill(1);
    const segments: ViewSegment[] = [];
    let base = 0;
    for (const { id, size, tombstones } of rows) {
      const reader = known.get(id) ?? new SegmentReader(id, size);
      ids.set(await reader.entries(sql), base);
      for (let entry = 0; tombstones && entry < size; entry++) if (isDeleted(tombstones, entry)) live[base + entry] = 0;
      segments.push({ reader, base });
      base += size;
    }
    return new IndexView(generation, segments, ids, live);
  }

  slotOf(id: number): number {
    return floorIndex(this.ids, id);
  }

  async fieldStatistics(sql: Sql, field: string): Promise<FieldStatistics> {
    const known = this.statistics.get(field);
    if (known) return known;
    const lengths = new Uint32Array(this.ids.length);
    for (const { reader, base } of this.segments) lengths.set(await reader.lengths(sql, field), base);
    let entryCount = 0;
    let total = 0;
    for (let slot = 0; slot < lengths.length; slot++) {
      if (!this.live[slot] || lengths[slot] === 0) continue;
      entryCount++;
      total += lengths[slot];
    }
    const statistics = { lengths, entryCount, averageLength: total / entryCount };
    this.statistics.set(field, statistics);
    return statistics;
  }

  /** The pages of a filterable or key field, each with the slot of its first entry. Default: in every segment. */
  async *columnPages(
    sql: Sql,
    field: string,
    segments: readonly ViewSegment[] = this.segments,
  ): AsyncIterable<ColumnPage & { base: number }> {
    const mayKeep = (): boolean =>
      this.segments.reduce((sum, { reader }) => sum + reader.keptColumnBytes, 0) < MAX_KEPT_COLUMN_BYTES;
    for (let { reader, base } of segments) {
      for await (const page of reader.columnPages(sql, field, mayKeep)) {
        yield { ...page, base };
        base += page.choices.length;
      }
    }
  }

  /** Passes on the key at each of `slots`, which ascend. */
  async visitKeys(sql: Sql, slots: readonly number[], visit: (slot: number, key: string) => void): Promise<void> {
    const owners = this.segments.filter(({ base, reader }) => slots[floorIndex(slots, base + reader.size - 1)] >= base);
    const { name } = keyFieldOf(this.generation.definition);
    let at = 0;
    for await (const { base, values, choices } of this.columnPages(sql, name, owners)) {
      for (; slots[at] < base + choices.length; at++) visit(slots[at], values[choices[slots[at] - base]] as string);
    }
  }

  /** Each language with its number of live entries, commonest first. */
  async languages(sql: Sql): Promise<[string, number][]> {
    if (this.languageCounts) return this.languageCounts;
    const counts = new Map<string, number>();
    const { languageField = '' } = this.generation.definition;
    for await (const { base, values, choices } of this.columnPages(sql, languageField)) {
      const uses = new Uint32Array(values.length);
      for (let entry = 0; entry < choices.length; entry++) uses[choices[entry]] += this.live[base + entry];
      values.forEach((value, choice) => {
        const language = languageOrFallback(value);
        if (uses[choice] > 0) counts.set(language, (counts.get(language) ?? 0) + uses[choice]);
      });
    }
    this.languageCounts = [...counts].sort(([a, aCount], [b, bCount]) => bCount - aCount || (a < b ? -1 : 1));
    return this.languageCounts;
  }
}
