import type { FieldDefinition, FieldValue } from '../../definitions/index-definition.js';
import { insertParts, insertSegment } from '../../store/segments.js';
import { reserveIds, type Sql } from '../../store/store.js';
import { encodeNumbers } from './bytes.js';
import { ColumnWriter } from './columns.js';
import { BlockWriter } from './postings.js';
import { type Directory, PART } from './segment-format.js';

/** Collects the parts of a new segment. `save` may be called at any time to free the memory they take. */
export class SegmentWriter {
  private readonly directory: Directory = Object.create(null);
  private readonly unsaved: [string, Uint8Array][] = [];

  private constructor(
    private readonly sql: Sql,
    private readonly id: number,
  ) {}

  static async start(sql: Sql, generation: number, entries: Float64Array): Promise<SegmentWriter> {
    const writer = new SegmentWriter(sql, await reserveIds(sql, 'segment', 1));
    await insertSegment(sql, generation, writer.id, entries);
    writer.unsaved.push([PART.entries, new Uint8Array(entries.buffer)]);
    return writer;
  }

  addLengths(field: string, lengths: readonly number[]): void {
    this.unsaved.push([PART.lengths(field), encodeNumbers(lengths)]);
  }

  /** `runs` give the value of every entry, in order. */
  async addColumn({ name, key }: FieldDefinition, runs: AsyncIterable<FieldValue[]> | FieldValue[][]): Promise<void> {
    const sizes: number[] = [];
    const writer = new ColumnWriter(key === true, (page, size) => {
      this.unsaved.push([PART.column(name, sizes.push(size) - 1), page]);
    });
    for await (const values of runs) {
      for (const value of values) writer.add(value);
      if (sizes.length > 0) await this.save();
    }
    writer.flush();
    if (sizes.length > 1) this.unsaved.push([PART.pageSizes(name), Buffer.from(JSON.stringify(sizes))]);
  }

  /** The caller flushes the writer after its last term. */
  addTerms(field: string, language: string): BlockWriter {
    return new BlockWriter(({ firstTerm, postings, positions }) => {
      this.directory[field] ??= {};
      this.directory[field][language] ??= [];
      const block = this.directory[field][language].push(firstTerm) - 1;
      this.unsaved.push(
        [PART.postings(field, language, block), postings],
        [PART.positions(field, language, block), positions],
      );
    });
  }

  save(): Promise<void> {
    return insertParts(this.sql, this.id, this.unsaved.splice(0));
  }

  finish(): Promise<void> {
    this.unsaved.push([PART.directory, Buffer.from(JSON.stringify(this.directory))]);
    return this.save();
  }
}
