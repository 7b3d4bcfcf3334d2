// A column holds one field's values in a segment, for filters. It is stored in pages, so that neither a merge nor
// a filter needs all of it in memory.
import type { FieldValue } from '../../definitions/index-definition.js';
import { ByteReader, decodeNumbers, decodeText, encodeNumbers } from './bytes.js';

/** Azure makes every field filterable by default. A longer value is left in its entry, and is read from there. */
export const MAX_VALUE_LENGTH = 256;
/** A page ends once its distinct values take this many characters. */
const PAGE_LENGTH = 2 ** 20;
/** No value of a column is an object. */
const LEFT_IN_ENTRY = '{}';

/** For a run of entries: the distinct values, and which of them each entry has. */
export interface ColumnPage {
  values: FieldValue[];
  choices: Uint32Array;
}

export function isLeftInEntry(value: FieldValue): boolean {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Takes each entry's value in order. */
export class ColumnWriter {
  private readonly distinct = new Map<string, number>();
  private choices: number[] = [];
  private length = 0;
  private previous: FieldValue | undefined;

  /** A key is kept whatever its length. */
  constructor(
    private readonly isKey: boolean,
    private readonly emit: (page: Uint8Array, size: number) => void,
  ) {}

  add(value: FieldValue): void {
    // Chunks of one document come together and share most values.
    if (value === this.previous) return void this.choices.push(this.choices[this.choices.length - 1]);
    if (this.length >= PAGE_LENGTH) this.flush();
    this.previous = value;
    const json = this.jsonOf(value);
    let choice = this.distinct.get(json);
    if (choice === undefined) {
      choice = this.distinct.size;
      this.distinct.set(json, choice);
      this.length += json.length;
    }
    this.choices.push(choice);
  }

  flush(): void {
    const values = Buffer.from(`[${[...this.distinct.keys()].join()}]`);
    this.emit(Buffer.concat([encodeNumbers(this.choices), values]), this.choices.length);
    this.distinct.clear();
    this.choices = [];
    this.length = 0;
  }

  private jsonOf(value: FieldValue): string {
    if (typeof value === 'string' && value.length > MAX_VALUE_LENGTH && !this.isKey) return LEFT_IN_ENTRY;
    const json = JSON.stringify(value);
    return Array.isArray(value) && json.length > MAX_VALUE_LENGTH ? LEFT_IN_ENTRY : json;
  }
}

export function decodeColumnPage(bytes: Uint8Array, size: number): ColumnPage {
  const reader = new ByteReader(bytes);
  const choices = decodeNumbers(reader, size);
  return { choices, values: JSON.parse(decodeText(bytes, reader.at)) };
}
