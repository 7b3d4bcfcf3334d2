import { hash } from 'node:crypto';

/** File systems allow 255 bytes, and Azure Tables a key of 512 UTF-16 units. */
const MAX_FOLDER_LENGTH = 240;
const HASH_LENGTH = 24;

export const KEY_COLUMNS: readonly string[] = ['PartitionKey', 'RowKey'];

export type PlaceKind = 'table' | 'container';

export function placeOf(kind: PlaceKind, name: string): string {
  return `${kind}/${name}`;
}

export function partsOfPlace(place: string): { kind: PlaceKind; name: string } {
  const slash = place.indexOf('/');
  return { kind: place.slice(0, slash) as PlaceKind, name: place.slice(slash + 1) };
}

/** In one letter case, as some file systems and query tools know no other. */
export function shortHash(text: string): string {
  return hash('sha256', text).slice(0, HASH_LENGTH);
}

/** A key as the name of a folder or a partition: itself, unless it is too long or has other characters than a key's. */
export function folderOf(key: string): string {
  if (key.length <= MAX_FOLDER_LENGTH && /^[\w=-]+$/.test(key)) return key;
  return `${key.replace(/[^\w=-]/g, '_').slice(0, MAX_FOLDER_LENGTH - HASH_LENGTH - 1)}~${shortHash(key)}`;
}

/** Gives out the names of one row's columns. One that is taken, in any letter case, gets `_2`, `_3` and so on. */
export class ColumnNames {
  private readonly taken: Set<string>;

  constructor(reserved: readonly string[]) {
    this.taken = new Set(reserved.map((name) => name.toLowerCase()));
  }

  take(wanted: string): string {
    let name = wanted;
    for (let number = 2; this.taken.has(name.toLowerCase()); number++) name = `${wanted}_${number}`;
    this.taken.add(name.toLowerCase());
    return name;
  }
}
