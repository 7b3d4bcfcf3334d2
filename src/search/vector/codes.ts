// A vector's code is the sign of each dimension, one bit each. A block holds the codes of a range of entry
// numbers, ascending, each behind two bytes that give its entry's place in the range.

export const BLOCK_RANGE = 512;
export const PLACE_BYTES = 2;

export function encodeRecord(entry: number, vector: Float32Array): Uint8Array {
  const record = new Uint8Array(PLACE_BYTES + Math.ceil(vector.length / 8));
  record[0] = entry % BLOCK_RANGE;
  record[1] = (entry % BLOCK_RANGE) >>> 8;
  for (let dimension = 0; dimension < vector.length; dimension++) {
    if (vector[dimension] > 0) record[PLACE_BYTES + (dimension >>> 3)] |= 1 << (dimension & 7);
  }
  return record;
}

export function entryAt(block: number, data: Uint8Array, offset: number): number {
  return block * BLOCK_RANGE + data[offset] + (data[offset + 1] << 8);
}

/**
 * For each byte of a code and each value of it, the sum of the query's dimensions whose bits are set.
 * Summed over a code, that ranks like the query's product with the signs, which beats comparing bits with bits.
 */
export function scoreTable(query: Float32Array): Int16Array {
  const table = new Int16Array(Math.ceil(query.length / 8) * 256);
  for (let at = 0; at < table.length; at++) {
    const lowestBit = at & 0xff & -(at & 0xff);
    if (lowestBit === 0) continue;
    const dimension = (at >>> 8) * 8 + 31 - Math.clz32(lowestBit);
    table[at] = table[at - lowestBit] + Math.round((query[dimension] ?? 0) * 8192);
  }
  return table;
}
