// A segment is a set of named, immutable parts. Inside it, entries are numbered from 0.
import type { FieldDefinition, FieldValue, IndexDefinition } from '../../definitions/index-definition.js';
import { ByteReader, decodeNumbers, decodeText, encodeNumbers } from './bytes.js';

export const PART = {
  /** The entries' numbers in the store, as 64-bit floats. */
  entries: 'entries',
  /** JSON: a `Directory`. */
  directory: 'directory',
  lengths: (field: string): string => `lengths:${field}`,
  column: (field: string): string => `column:${field}`,
  postings: (field: string, language: string, block: number): string => `postings:${field}:${language}:${block}`,
  positions: (field: string, language: string, block: number): string => `positions:${field}:${language}:${block}`,
};

/** The first term of each block, by field and stemming language. Stems of two languages never meet. */
export type Directory = Record<string, Record<string, string[]>>;

/** A field's values, for filters: the distinct ones, and which of them each entry has. */
export interface Column {
  values: FieldValue[];
  choices: Uint32Array;
}

export function searchableFields(index: IndexDefinition): FieldDefinition[] {
  return index.fields.filter((field) => field.searchable);
}

/** The key has a column because ties break by it. */
export function columnFields(index: IndexDefinition): FieldDefinition[] {
  return index.fields.filter((field) => field.filterable || field.key);
}

export function encodeColumn(values: readonly FieldValue[]): Uint8Array {
  const distinct = new Map<string, number>();
  const choices: number[] = [];
  values.forEach((value, entry) => {
    // Chunks of one document come together and share most values.
    if (entry > 0 && value === values[entry - 1]) {
      choices.push(choices[entry - 1]);
      return;
    }
    const json = JSON.stringify(value);
    if (!distinct.has(json)) distinct.set(json, distinct.size);
    choices.push(distinct.get(json) as number);
  });
  return Buffer.concat([encodeNumbers(choices), Buffer.from(`[${[...distinct.keys()].join()}]`)]);
}

export function decodeColumn(bytes: Uint8Array, size: number): Column {
  const reader = new ByteReader(bytes);
  const choices = decodeNumbers(reader, size);
  return { choices, values: JSON.parse(decodeText(bytes, reader.at)) };
}

export function isDeleted(tombstones: Uint8Array | null, entry: number): boolean {
  return tombstones !== null && (tombstones[entry >>> 3] & (1 << (entry & 7))) !== 0;
}

export function markDeleted(tombstones: Uint8Array, entry: number): void {
  tombstones[entry >>> 3] |= 1 << (entry & 7);
}
