// A column holds one field's values in a segment, for filters. It is stored in pages, so that neither a merge nor
// a filter needs all of it in memory.
import type { FieldValue } from '../../definitions/index-definition.js';
import { lengthOf } from '../fields.js';
import { ByteReader, decodeNumbers, decodeText, encodeNumbers } from './bytes.js';

/** Azure makes every field filterable by default. A longer value is left in its entry, and is read from there. */
export const MAX_VALUE_LENGTH = 256;
/** A page ends once its distinct values take this many characters. */
const PAGE_LENGTH = 2 ** 20;
/** No value of a column is an object. */
const LEFT_IN_ENTRY = {};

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
  private values: FieldValue[] = [];
  private choices: number[] = [];
  /** Places in `values`. Lists are apart, by their JSON. */
  private readonly singles = new Map<FieldValue, number>();
  private readonly lists = new Map<FieldValue, number>();
  private length = 0;
  private previous: FieldValue | undefined;

  /** A key is kept whatever its length. */
  constructor(
    private readonly isKey: boolean,
    private readonly emit: (page: Uint8Array, size: number) => void,
  ) {}

  add(value: FieldValue): void {
    // Chunks of one document come together and share most values.
    if (value !== this.previous && this.length >= PAGE_LENGTH) this.flush();
    this.choices.push(value === this.previous ? this.choices[this.choices.length - 1] : this.choiceFor(value));
    this.previous = value;
  }

  flush(): void {
    const { choices, values } = this;
    this.emit(Buffer.concat([encodeNumbers(choices), Buffer.from(JSON.stringify(values))]), choices.length);
    [this.values, this.choices, this.length] = [[], [], 0];
    this.singles.clear();
    this.lists.clear();
  }

  private choiceFor(given: FieldValue): number {
    const isKept = this.isKey || (lengthOf(given) <= MAX_VALUE_LENGTH && !isLeftInEntry(given));
    const value = isKept ? given : LEFT_IN_ENTRY;
    const known = Array.isArray(value) ? this.lists : this.singles;
    const name = Array.isArray(value) ? JSON.stringify(value) : value;
    let choice = known.get(name);
    if (choice === undefined) {
      choice = this.values.push(value) - 1;
      known.set(name, choice);
      this.length += lengthOf(value);
    }
    return choice;
  }
}

export function decodeColumnPage(bytes: Uint8Array, size: number): ColumnPage {
  const reader = new ByteReader(bytes);
  const choices = decodeNumbers(reader, size);
  return { choices, values: JSON.parse(decodeText(bytes, reader.at)) };
}
