import type { FieldValue } from '../../definitions/index-definition.js';
import type { Generation } from '../../store/generations.js';
import { deleteSegments, type SegmentRow } from '../../store/segments.js';
import type { Sql } from '../../store/store.js';
import { columnFields, searchableFields } from '../fields.js';
import { ByteReader } from './bytes.js';
import type { BlockWriter, TermBlock } from './postings.js';
import { isDeleted } from './segment-format.js';
import { SegmentReader } from './segment-reader.js';
import { SegmentWriter } from './segment-writer.js';

interface MergeInput {
  reader: SegmentReader;
  /** Each entry's number in the merged segment, or -1 if it is deleted. */
  renumbered: Int32Array;
}

/** Replaces neighbouring segments with one that holds their live entries. */
export async function mergeSegments(sql: Sql, generation: Generation, rows: readonly SegmentRow[]): Promise<void> {
  let size = 0;
  const inputs = rows.map((row) => ({
    reader: new SegmentReader(row.id, row.size),
    renumbered: Int32Array.from({ length: row.size }, (_, entry) => (isDeleted(row.tombstones, entry) ? -1 : size++)),
  }));
  if (size > 0) await writeMerged(sql, generation, inputs);
  await deleteSegments(
    sql,
    rows.map((row) => row.id),
  );
}

async function writeMerged(sql: Sql, { id, definition }: Generation, inputs: readonly MergeInput[]): Promise<void> {
  async function ofLiveEntries<Value>(read: (reader: SegmentReader) => Promise<ArrayLike<Value>>): Promise<Value[]> {
    const live: Value[] = [];
    for (const { reader, renumbered } of inputs) {
      const values = await read(reader);
      for (let entry = 0; entry < values.length; entry++) if (renumbered[entry] >= 0) live.push(values[entry]);
    }
    return live;
  }

  const merged = await SegmentWriter.start(
    sql,
    id,
    Float64Array.from(await ofLiveEntries((from) => from.entries(sql))),
  );
  for (const field of columnFields(definition)) await merged.addColumn(field, liveValues(sql, inputs, field.name));
  for (const { name } of searchableFields(definition)) {
    merged.addLengths(name, await ofLiveEntries((from) => from.lengths(sql, name)));
    const cursorsByLanguage = new Map<string, TermCursor[]>();
    for (const input of inputs) {
      for (const [language, blocks] of Object.entries((await input.reader.directory(sql))[name] ?? {})) {
        const cursor = new TermCursor(input, name, language, blocks.length);
        await cursor.nextBlock(sql);
        cursorsByLanguage.set(language, [...(cursorsByLanguage.get(language) ?? []), cursor]);
      }
    }
    for (const [language, cursors] of cursorsByLanguage) {
      await mergeTerms(sql, cursors, merged, merged.addTerms(name, language));
    }
  }
  await merged.finish();
}

/** A page at a time. */
async function* liveValues(sql: Sql, inputs: readonly MergeInput[], field: string): AsyncIterable<FieldValue[]> {
  for (const { reader, renumbered } of inputs) {
    let entry = 0;
    for await (const { values, choices } of reader.columnPages(sql, field, () => false)) {
      const live: FieldValue[] = [];
      for (const choice of choices) if (renumbered[entry++] >= 0) live.push(values[choice]);
      yield live;
    }
  }
}

async function mergeTerms(sql: Sql, cursors: TermCursor[], merged: SegmentWriter, writer: BlockWriter): Promise<void> {
  for (;;) {
    let least: string | undefined;
    for (const { term } of cursors) if (term !== undefined && (least === undefined || term < least)) least = term;
    if (least === undefined) return writer.flush();
    for (const cursor of cursors) {
      if (cursor.term !== least) continue;
      cursor.copyTermTo(writer);
      if (cursor.term !== undefined) continue;
      await cursor.nextBlock(sql);
      await merged.save();
    }
    writer.endTerm(least);
  }
}

/** Walks one segment's terms of a field and language, with one block in memory. */
class TermCursor {
  /** Undefined at the end of a block. */
  term: string | undefined;
  private blockNumber = 0;
  private block!: TermBlock;
  private positions!: ByteReader;
  private index = 0;

  constructor(
    private readonly input: MergeInput,
    private readonly field: string,
    private readonly language: string,
    private readonly blockCount: number,
  ) {}

  async nextBlock(sql: Sql): Promise<void> {
    if (this.blockNumber === this.blockCount) return;
    const { reader } = this.input;
    this.block = await reader.block(sql, this.field, this.language, this.blockNumber);
    this.positions = new ByteReader(await reader.positions(sql, this.field, this.language, this.blockNumber));
    this.blockNumber++;
    this.index = 0;
    this.term = this.block.terms[0];
  }

  copyTermTo(writer: BlockWriter): void {
    const { positions } = this;
    const postings = this.block.postings(this.index);
    while (postings.next()) {
      const start = positions.at;
      positions.skipNumbers(postings.frequency);
      const entry = this.input.renumbered[postings.entry];
      if (entry < 0) continue;
      writer.addEntry(entry, postings.frequency);
      writer.positions.writeBytes(positions.bytes, start, positions.at);
    }
    this.term = this.block.terms[++this.index];
  }
}
