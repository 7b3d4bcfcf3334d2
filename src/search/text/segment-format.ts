// A segment is a set of named, immutable parts. Inside it, entries are numbered from 0.

export const PART = {
  /** The entries' numbers in the store, as 64-bit floats. */
  entries: 'entries',
  /** JSON: a `Directory`. */
  directory: 'directory',
  lengths: (field: string): string => `lengths:${field}`,
  column: (field: string, page: number): string => (page === 0 ? `column:${field}` : `column:${field}:${page}`),
  /** JSON: how many entries each page of a column has. Absent where it has one page. */
  pageSizes: (field: string): string => `pages:${field}`,
  postings: (field: string, language: string, block: number): string => `postings:${field}:${language}:${block}`,
  positions: (field: string, language: string, block: number): string => `positions:${field}:${language}:${block}`,
};

/** The first term of each block, by field and stemming language. Stems of two languages never meet. */
export type Directory = Record<string, Record<string, string[]>>;

export function isDeleted(tombstones: Uint8Array | null, entry: number): boolean {
  return tombstones !== null && (tombstones[entry >>> 3] & (1 << (entry & 7))) !== 0;
}

export function markDeleted(tombstones: Uint8Array, entry: number): void {
  tombstones[entry >>> 3] |= 1 << (entry & 7);
}
