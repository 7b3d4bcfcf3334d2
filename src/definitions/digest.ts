import { createHash, type Hash } from 'node:crypto';

/** A 132-bit name for a value made of JSON and typed arrays. The order of an object's keys does not matter. */
export function digestOf(value: unknown): string {
  const hash = createHash('sha256');
  feed(hash, value);
  return hash.digest('base64url').slice(0, 22);
}

function feed(hash: Hash, value: unknown): void {
  if (typeof value === 'string') {
    hash.update(`s${value.length}:`).update(value);
  } else if (ArrayBuffer.isView(value)) {
    hash.update(`b${value.byteLength}:`).update(value as Uint8Array);
  } else if (Array.isArray(value)) {
    hash.update(`a${value.length}:`);
    for (const element of value) feed(hash, element);
  } else if (typeof value === 'object' && value !== null) {
    const members = Object.entries(value).filter(([, member]) => member !== undefined);
    hash.update('o');
    feed(
      hash,
      members.sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  } else {
    hash.update(`${value ?? null};`);
  }
}
