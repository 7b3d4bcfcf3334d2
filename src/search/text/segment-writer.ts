import type { FieldValue } from '../../definitions/index-definition.js';
import { insertParts, insertSegment } from '../../store/segments.js';
import { reserveIds, type Sql } from '../../store/store.js';
import { encodeNumbers } from './bytes.js';
import { BlockWriter } from './postings.js';
import { type Directory, encodeColumn, PART } from './segment-format.js';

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

  addColumn(field: string, values: readonly FieldValue[]): void {
    this.unsaved.push([PART.column(field), encodeColumn(values)]);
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
