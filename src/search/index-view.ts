import type { FieldValue } from '../definitions/index-definition.js';
import type { Generation } from '../store/generations.js';
import { listSegments } from '../store/segments.js';
import type { Sql } from '../store/store.js';
import { languageOrFallback } from './analysis/languages.js';
import { type Column, isDeleted } from './text/segment-format.js';
import { SegmentReader } from './text/segment-reader.js';
import { floorIndex } from './text/sorted.js';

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

  /** The values of a filterable or key field at some slots. */
  async valuesAt(sql: Sql, field: string, slots: readonly number[]): Promise<FieldValue[]> {
    const bases = this.segments.map((segment) => segment.base);
    const owners = slots.map((slot) => this.segments[floorIndex(bases, slot)]);
    const columns = new Map<ViewSegment, Column>();
    for (const owner of new Set(owners)) columns.set(owner, await owner.reader.column(sql, field));
    return owners.map((owner, index) => {
      const { values, choices } = columns.get(owner) as Column;
      return values[choices[slots[index] - owner.base]];
    });
  }

  /** Each language with its number of live entries, commonest first. */
  async languages(sql: Sql): Promise<[string, number][]> {
    if (this.languageCounts) return this.languageCounts;
    const counts = new Map<string, number>();
    for (const { reader, base } of this.segments) {
      const { values, choices } = await reader.column(sql, this.generation.definition.languageField ?? '');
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
