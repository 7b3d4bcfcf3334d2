import { GristmillError } from '../../definitions/errors.js';
import { readPart } from '../../store/segments.js';
import type { Sql } from '../../store/store.js';
import { ByteReader, decodeNumbers, decodeText } from './bytes.js';
import { type ColumnPage, decodeColumnPage } from './columns.js';
import { type Postings, TermBlock } from './postings.js';
import { type Directory, PART } from './segment-format.js';
import { floorIndex } from './sorted.js';

export interface TermMatch {
  block: number;
  postings: Postings;
}

/** Reads one segment. Its parts never change, so those that cover every entry are kept once read. */
export class SegmentReader {
  keptColumnBytes = 0;
  private readonly kept = new Map<string, unknown>();

  constructor(
    readonly id: number,
    readonly size: number,
  ) {}

  entries(sql: Sql): Promise<Float64Array> {
    return this.keep(sql, PART.entries, (bytes) => new Float64Array(new Uint8Array(bytes).buffer));
  }

  directory(sql: Sql): Promise<Directory> {
    return this.keep(sql, PART.directory, (bytes) => Object.assign(Object.create(null), JSON.parse(decodeText(bytes))));
  }

  /** Zeros for a field that was added after the segment was written. */
  lengths(sql: Sql, field: string): Promise<Uint32Array> {
    const decode = (bytes: Uint8Array): Uint32Array => decodeNumbers(new ByteReader(bytes), this.size);
    return this.keep(sql, PART.lengths(field), decode, () => new Uint32Array(this.size));
  }

  /** Nulls for a field that was added after the segment was written. A page is kept if `mayKeep` says so. */
  async *columnPages(sql: Sql, field: string, mayKeep: () => boolean): AsyncIterable<ColumnPage> {
    const parse = (bytes: Uint8Array): number[] => JSON.parse(decodeText(bytes));
    for (const [page, size] of (await this.keep(sql, PART.pageSizes(field), parse, () => [this.size])).entries()) {
      const name = PART.column(field, page);
      if (this.kept.has(name)) {
        yield this.kept.get(name) as ColumnPage;
        continue;
      }
      const bytes = page === 0 ? await readPart(sql, this.id, name) : await this.part(sql, name);
      const decoded = bytes ? decodeColumnPage(bytes, size) : { values: [null], choices: new Uint32Array(size) };
      if (mayKeep()) {
        this.kept.set(name, decoded);
        this.keptColumnBytes += bytes?.length ?? 0;
      }
      yield decoded;
    }
  }

  async block(sql: Sql, field: string, language: string, block: number): Promise<TermBlock> {
    return new TermBlock(await this.part(sql, PART.postings(field, language, block)));
  }

  positions(sql: Sql, field: string, language: string, block: number): Promise<Uint8Array> {
    return this.part(sql, PART.positions(field, language, block));
  }

  async find(sql: Sql, field: string, language: string, term: string): Promise<TermMatch | undefined> {
    const block = floorIndex((await this.directory(sql))[field]?.[language] ?? [], term);
    if (block < 0) return undefined;
    const terms = await this.block(sql, field, language, block);
    const index = floorIndex(terms.terms, term);
    return terms.terms[index] === term ? { block, postings: terms.postings(index) } : undefined;
  }

  private async keep<Part>(
    sql: Sql,
    name: string,
    decode: (bytes: Uint8Array) => Part,
    absent?: () => Part,
  ): Promise<Part> {
    if (!this.kept.has(name)) {
      const bytes = await readPart(sql, this.id, name);
      this.kept.set(name, bytes ? decode(bytes) : (absent?.() ?? this.lacks(name)));
    }
    return this.kept.get(name) as Part;
  }

  private async part(sql: Sql, name: string): Promise<Uint8Array> {
    return (await readPart(sql, this.id, name)) ?? this.lacks(name);
  }

  private lacks(name: string): never {
    throw new GristmillError('corrupt', `The store is damaged: segment ${this.id} lacks its part "${name}"`);
  }
}
