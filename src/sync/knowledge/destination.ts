import type { PlaceKind } from './names.js';

/** Where a row or blob is within its table or container. */
export interface Address {
  folder: string;
  name: string;
}

export interface Parcel extends Address {
  content: string;
}

/** For what concerns one parcel. A failure that concerns them all is thrown. */
export interface Remarks {
  /** It was not written. */
  refuse(parcel: Parcel, reason: string): void;
  warn(parcel: Parcel, message: string): void;
}

/** The tables, or the containers, of a knowledge store. Every change may be repeated, and is durable once it resolves. */
export interface Places {
  stateOf(place: string): Promise<'absent' | 'empty' | 'filled'>;
  create(place: string): Promise<void>;
  drop(place: string): Promise<void>;
  write(place: string, parcels: readonly Parcel[], remarks: Remarks): Promise<void>;
  remove(place: string, addresses: readonly Address[]): Promise<void>;
  /** Removes any trace of earlier contents, and provides the columns that joins need. */
  tidy?(place: string, keyNames: readonly string[]): Promise<void>;
  /** Where it is cheap to see that single rows or blobs are gone. */
  census?: { count(place: string): Promise<number>; holds(place: string, address: Address): boolean };
  close?(): void;
}

export type Destination = Record<PlaceKind, Places>;

/** Shows no secret. */
export interface Location {
  /** What the outbox knows it by. */
  id: string;
  /** For people: a folder, or an endpoint. */
  shown: string;
  isLocal: boolean;
  open(): Promise<Destination>;
}

export function blobOf({ name, content }: Parcel): { bytes: Buffer; type: string } {
  return name.endsWith('.json')
    ? { bytes: Buffer.from(content), type: 'application/json' }
    : { bytes: Buffer.from(content, 'base64'), type: 'image/jpeg' };
}
